import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { REPO } from '../support/sandbox.ts';

const exec = async (program, args, cwd, env) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

/**
 * Installs the working tree in each way that the README gives, from a scratch repository that is then removed.
 * npm keeps the user's configuration, for its registry and cache, but never the machine's global folder.
 */
async function installAll() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'solobot-package-')));
  const [source, fromGit, fromTarball, consumer] = ['source', 'from git', '打包', 'consumer'].map((name) => {
    mkdirSync(join(base, name));
    return join(base, name);
  });
  const npm = (prefix, cwd, ...args) =>
    exec('npm', [...args, '--prefer-offline'], cwd, { ...process.env, npm_config_prefix: prefix });
  const git = (...args) => exec('git', args, source, { PATH: process.env.PATH, HOME: base });

  const listed = await exec('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], REPO);
  for (const file of listed.split('\0').filter((name) => name && existsSync(join(REPO, name)))) {
    cpSync(join(REPO, file), join(source, file));
  }
  await git('init', '-q');
  await git('add', '-A');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'All');

  const url = `git+${pathToFileURL(source)}`;
  const withoutFlag = await npm(fromGit, base, 'install', '-g', url).catch(({ stderr }) => stderr);
  const [, packed] = await Promise.all([
    npm(fromGit, base, 'install', '-g', '--install-links', url),
    npm(fromTarball, source, 'pack', '--silent', '--pack-destination', base),
  ]);
  const tarball = join(base, packed.trim());
  await npm(fromTarball, base, 'install', '-g', tarball);
  writeFileSync(join(consumer, 'package.json'), '{}\n');
  await npm(fromTarball, consumer, 'install', tarball);
  rmSync(source, { recursive: true });
  return { fromGit, fromTarball, consumer, withoutFlag, remove: () => rmSync(base, { recursive: true, force: true }) };
}

/** Vitest's global set-up, so that all the files of this folder share one installation. */
export default async function setup({ provide }) {
  const { remove, ...installed } = await installAll();
  provide('installed', installed);
  return remove;
}
