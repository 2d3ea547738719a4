import { cpSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, REPO, sandbox } from '../support/sandbox.ts';
import { PLUGIN } from './claude/built.ts';
import { claude, claudePlugin, driver } from './support/claude.ts';
import { serveGit } from './support/git-server.ts';
import { inTurn } from './support/model.ts';
import { brokenProject, FIX, finish, PROMISE, status } from './support/project.ts';

/** A repository laid out like SoloBot's, under its ignore rules, with the plugin as just built. */
function published() {
  const repository = sandbox();
  for (const file of ['.claude-plugin', '.gitignore', '.gitattributes', 'package.json', 'package-lock.json']) {
    cpSync(join(REPO, file), repository.path(file), { recursive: true });
  }
  cpSync(PLUGIN, repository.path('plugin'), { recursive: true });
  repository.commit();
  return repository;
}

test.each(['.', 'plugin'])('the client finds %s valid', async (folder) => {
  const { code, stdout } = await claudePlugin(published(), 'validate', '--strict', folder);
  expect(stdout).toContain('Validation passed');
  expect(code).toBe(0);
});

test('installed from a git URL, with no build, the plugin runs a loop', async () => {
  const repository = published();
  const box = brokenProject();
  const url = await serveGit(repository);

  expect(await claudePlugin(box, 'marketplace', 'add', url)).toMatchObject({ code: 0 });
  expect(await claudePlugin(box, 'install', 'solobot@solobot-marketplace')).toMatchObject({ code: 0 });
  rmSync(repository.root, { recursive: true });

  await claude(box, '/solobot Fix all failing tests --max 30', inTurn(PROMISE, FIX, PROMISE), { plugin: null });
  expect(await status(box)).toMatchObject({ state: 'done', verified: true, iteration: 2 });
});

const MEMORY = { 'SOLOBOT.md': 'tabs-everywhere' };
const timesSent = async (box) =>
  (await claude(box, 'Hello', undefined, { plugin: null })).requests[0].all.split('tabs-everywhere').length - 1;

test('`solobot install` for one project works once it is trusted, from a path with spaces, until `uninstall`', async () => {
  const box = sandbox(MEMORY);
  const moved = box.path("~/Ann's 工具 $HOME/dist");
  cpSync(dirname(BIN), moved, { recursive: true });
  const solobot = (verb) =>
    box.start(process.execPath, [join(moved, 'solobot.cjs'), verb, 'claude', '--scope', 'workspace']).ended;

  expect((await solobot('install')).stdout).toContain('trust it');
  expect(await claudePlugin(box, 'validate', '--strict', '.claude/skills/solobot')).toMatchObject({ code: 0 });
  expect(await timesSent(box)).toBe(0);
  box.write({ '~/.claude.json': { projects: { [box.root]: { hasTrustDialogAccepted: true } } } });
  expect(await timesSent(box)).toBe(1);
  await solobot('uninstall');
  expect(await timesSent(box)).toBe(0);
});

test('installed in both scopes and from a marketplace, each hook still fires once', async () => {
  const box = sandbox(MEMORY);
  box.write({ '~/.claude.json': { projects: { [box.root]: { hasTrustDialogAccepted: true } } } });
  await claudePlugin(box, 'marketplace', 'add', published().root);
  await claudePlugin(box, 'install', 'solobot@solobot-marketplace');
  const { steps } = await box.json(['install', 'claude', '--scope', 'workspace']);

  async function loop() {
    await driver.converse(box, { command: 'run', args: 'Work --no-verify' }, inTurn('Nearly.', finish(box)));
    expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
  }
  await loop();
  const [, advised] = /run: claude plugin (.*)/.exec(steps[0]);
  expect(await claudePlugin(box, ...advised.split(' '))).toMatchObject({ code: 0 });
  await loop();
});

test('doctor agrees with the client on whether the installed plugin is on', async () => {
  const box = sandbox(MEMORY);
  const hookFindings = async () => (await box.json(['doctor'])).findings.filter(({ code }) => /^hooks-/.test(code));
  await box.cli(['install', 'claude']);
  await claudePlugin(box, 'disable', 'solobot@skills-dir');
  expect(await timesSent(box)).toBe(0);
  const [{ fix }] = await hookFindings();
  await claudePlugin(box, ...fix.replace('Run: claude plugin ', '').split(' '));
  expect(await hookFindings()).toMatchObject([{ code: 'hooks-silent' }]);
  expect(await timesSent(box)).toBe(1);
  expect(await hookFindings()).toEqual([]);
});
