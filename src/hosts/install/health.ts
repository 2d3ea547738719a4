// What `doctor` finds in the installed hooks and MCP entries: those that cannot start, and those of an older SoloBot.

import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { readHostFile } from '../../config/host-files.ts';
import { type Diagnostic, error, warning } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { findProgram } from '../../process/find.ts';
import { runProgram } from '../../process/run.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import { readText } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Addition, Host, Setup } from '../host.ts';
import { launchLine } from '../shared/hook-output.ts';
import { startsSoloBot, withoutInstallPaths } from './formats.ts';
import { wasInstalledHere } from './install.ts';
import { isInProject, launcherFolder } from './launcher.ts';

const PLACEHOLDER = ['/node', '/solobot.cjs'];
const START_LIMIT_MS = 20_000;

const Program = z.object({ command: z.string(), args: z.array(z.string()).default([]) });
const Hooks = z.object({ hooks: z.record(z.string(), z.unknown()) });

/** A word as `launchLine` quotes it, for either shell. */
const QUOTED = /'((?:[^']|'\\''|'')*)'/g;

/** The Node.js and the script of each entry that starts SoloBot, anywhere in a host's settings. */
function launchersIn(value: unknown): string[][] {
  if (typeof value !== 'object' || !value) return [];
  const program = Program.safeParse(value).data;
  if (!program) return Object.values(value).flatMap(launchersIn);
  const quoted = [...program.command.matchAll(QUOTED)].map(([, word = '']) => word.replace(/'\\''|''/g, "'"));
  const [node = '', script = ''] = program.args.length > 0 ? [program.command, ...program.args] : quoted;
  return script.endsWith('solobot.cjs') ? [[node, script]] : [];
}

function launchersOf(file: string): string[][] {
  if (!file.endsWith('.js')) return launchersIn(readHostFile(file, z.unknown()));
  const [, command, script] = /^const LAUNCHER = \["(.*)", ?"(.*)"\];/m.exec(readText(file) ?? '') ?? [];
  const unescaped = (word = '') => word.replace(/\\(.)/g, '$1');
  return launchersIn({ command: unescaped(command), args: [unescaped(script)] });
}

/** The events that these additions wire and the file does not. */
function missingEvents(file: string, additions: Addition[]): string[] {
  const wanted = additions.flatMap((each) => {
    if (each.kind === 'json') return each.path[0] === 'hooks' ? each.path.slice(1) : [];
    return each.kind === 'file' && file.endsWith('hooks.json') ? Object.keys(JSON.parse(each.text).hooks) : [];
  });
  const present = readHostFile(file, Hooks)?.hooks ?? {};
  const missing = wanted.filter((event) => !JSON.stringify(present[event] ?? '').includes('solobot'));
  // With no hook at all, the user has only the MCP server.
  return missing.length < wanted.length ? missing : [];
}

const isOlder = (version: string, than: string): boolean => version.localeCompare(than, 'en', { numeric: true }) < 0;

interface Fault {
  /** It starts, but is an older SoloBot or Node.js. */
  outdated?: boolean;
  cause: string;
}

/** Starts it only if `mayRun`, and never from the project. */
async function faultOf(workspace: Workspace, launcher: string[], mayRun: boolean): Promise<Fault | undefined> {
  const { env, home, platform } = workspace.system;
  const [program = '', script = ''] = launcher;
  // Even a look at a network path makes Windows send the user's credentials there.
  if (!mayRun && launcher.some((path) => /^[\\/]{2}/.test(path))) return undefined;
  const node = program === 'node' ? findProgram(program, env, platform) : program;
  if (!node) return { cause: 'there is no `node` on the PATH' };
  if (![node, script].every(isAbsolute)) return undefined;
  const gone = [node, script].find((path) => !existsSync(path));
  if (gone) return { cause: `${oneLine(gone, 300)} is gone` };
  if (!mayRun || [node, script].some((path) => isInProject(workspace, path))) return undefined;

  const options = { cwd: home, env, platform, timeoutMs: START_LIMIT_MS };
  const { exitCode, output } = await runProgram(node, [script, '--version'], options);
  const said = oneLine(output.trim().split('\n')[0] ?? '', 300).replace(/^error: |\.$/g, '');
  if (exitCode !== 0) return { cause: said || `${node} fails` };
  const [version = manifest.version] = /^\d+\.\d+\.\d+/m.exec(output) ?? [];
  if (isOlder(version, manifest.version)) return { outdated: true, cause: `they run SoloBot ${version}` };

  // No upgrade of Node.js, and so no security fix, reaches the one that `install` has kept.
  if (!within(launcherFolder(workspace.system), node)) return undefined;
  const [kept] = /\d+\.\d+\.\d+/.exec((await runProgram(node, ['--version'], options)).stdout) ?? [];
  const cause = `they run Node.js ${kept}, and you now have ${process.versions.node}`;
  return kept && isOlder(kept, process.versions.node) ? { outdated: true, cause } : undefined;
}

/** As the user must type it to get this SoloBot, which need not be the one on the PATH. */
function ownCommand(workspace: Workspace): string {
  const { env, platform, launcher } = workspace.system;
  const found = findProgram('solobot', env, platform);
  // npx puts its folder on the PATH for one command only.
  const isThis = found && !found.includes('node_modules') && resolveLinks(found) === launcher?.[1];
  return !launcher || isThis ? 'solobot' : launchLine({ workspace, scope: 'user', launcher });
}

function report(host: Host, file: string, { outdated, cause }: Fault, command: string): Diagnostic {
  const details = { file, fix: `Run: ${command}` };
  return outdated
    ? warning('hooks-outdated', `SoloBot's hooks in ${host.title} are out of date: ${cause}.`, details)
    : error('hooks-broken', `${host.title} cannot start SoloBot: ${cause}.`, details);
}

const lacking = (events: string[]): Fault | undefined =>
  events.length > 0 ? { outdated: true, cause: `they lack ${events.join(', ')}` } : undefined;

/** One command mends a whole scope, so only its first fault is named. */
async function checkScope(name: string, host: Host, setup: Setup): Promise<Diagnostic[]> {
  const { workspace, scope } = setup;
  const additions = host.additions(setup).filter((each) => startsSoloBot(JSON.stringify(each)));
  const files = [...new Set(additions.map(({ file }) => file))];
  const command = `${ownCommand(workspace)} install ${name}${scope === 'user' ? '' : ' --scope workspace'}`;
  const tried = new Set<string>();
  const faults: [string, Fault | undefined][] = [];
  for (const file of files) {
    const launchers = launchersOf(file);
    if (launchers.length === 0) continue;
    for (const launcher of launchers) {
      if (tried.has(launcher.join('\n'))) continue;
      tried.add(launcher.join('\n'));
      const isUsers = scope === 'user' && !isInProject(workspace, file);
      const mayRun =
        isUsers || wasInstalledHere(name, setup, file, (part) => launchersIn(part).join() === launcher.join());
      faults.push([file, await faultOf(workspace, launcher, mayRun)]);
    }
    const own = additions.filter((each) => each.file === file);
    const [first] = own;
    // A plugin that is a program names no events that could be compared.
    const differs =
      first?.kind === 'file' &&
      file.endsWith('.js') &&
      withoutInstallPaths(first.text) !== withoutInstallPaths(readText(file) ?? '');
    const changed = { outdated: true, cause: 'this is not the plugin that this SoloBot writes' };
    faults.push([file, differs ? changed : lacking(missingEvents(file, own))]);
  }
  const [file, fault] = faults.find(([, each]) => each && !each.outdated) ?? faults.find(([, each]) => each) ?? [];
  return file && fault ? [report(host, file, fault, command)] : [];
}

/** A plugin from the host's marketplace brings its own SoloBot, and takes `node` from the PATH. */
async function checkPlugins(name: string, host: Host, setup: Setup): Promise<Diagnostic[]> {
  const { workspace } = setup;
  const wanted = host.additions(setup).filter(({ file }) => file.endsWith('hooks.json'));
  const found = (host.marketplacePlugins?.(workspace) ?? []).map(async ({ folder, update, remove }) => {
    const file = join(folder, 'hooks', 'hooks.json');
    if (launchersOf(file).length === 0) return [];
    const started = await faultOf(workspace, ['node', join(folder, 'dist', 'solobot.cjs')], true);
    const fault = started ?? lacking(missingEvents(file, wanted));
    if (!fault) return [];
    return report(host, file, fault, fault.outdated ? update : `${ownCommand(workspace)} install ${name}; ${remove}`);
  });
  return (await Promise.all(found)).flat();
}

export async function checkHooks(name: string, host: Host, workspace: Workspace): Promise<Diagnostic[]> {
  const setup = (scope: Setup['scope']): Setup => ({ workspace, scope, launcher: PLACEHOLDER });
  const [mine, projects] = [setup('user'), setup('workspace')].map((each) => host.additions(each)[0]?.file);
  const found = await Promise.all([
    checkScope(name, host, setup('user')),
    // In the home, the two scopes are the same files.
    mine === projects ? [] : checkScope(name, host, setup('workspace')),
    checkPlugins(name, host, setup('user')),
  ]);
  return found.flat();
}
