import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PLUGIN } from '../plugin/built.ts';
import { REPO, sandbox } from '../support/sandbox.ts';
import { claude, claudePlugin } from './support/claude.ts';
import { serveGit } from './support/git-server.ts';
import { inTurn } from './support/model.ts';
import { brokenProject, FIX, PROMISE, status } from './support/project.ts';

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
