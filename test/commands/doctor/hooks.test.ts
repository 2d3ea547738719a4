import { expect, test } from 'vitest';
import { recordHookActivity } from '../../../src/engine/context.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { sandbox } from '../../support/sandbox.ts';
import { examine } from './support.ts';

const ID = 'solobot@solobot-marketplace';
const REGISTRY = '~/.claude/plugins/installed_plugins.json';

/** What `claude plugin install` leaves behind. */
const installed = (folder = '~/.claude', install = { scope: 'user' }) => ({
  [`${folder}/plugins/installed_plugins.json`]: { version: 2, plugins: { [ID]: [install] } },
  [`${folder}/settings.json`]: { enabledPlugins: { [ID]: true } },
});

test('hooks that are installed are reported until one fires', async () => {
  const box = sandbox(installed());
  expect(await examine(box)).toMatchObject({ exit: 1, found: [`warning hooks-silent ${REGISTRY}`] });
  recordHookActivity({ workspace: openWorkspace(box.system), session: { id: 'a', host: 'claude' } });
  expect(await examine(box)).toMatchObject({ exit: 0, found: [] });
});

test.each([
  [{ enabledPlugins: { [ID]: false } }, `claude plugin enable ${ID} --scope local`],
  [{ disableAllHooks: true }, 'Remove that key'],
])('the setting %j is named as the cause', async (settings, fix) => {
  const file = '.claude/settings.local.json';
  const { findings } = await examine(sandbox({ ...installed(), [file]: settings }));
  expect(findings).toMatchObject([{ code: 'hooks-disabled', file, fix: expect.stringContaining(fix) }]);
});

test("the client's folder may be elsewhere", async () => {
  const box = sandbox(installed('~/work'));
  const { findings } = await examine(box, { env: { CLAUDE_CONFIG_DIR: box.path('~/work') } });
  expect(findings).toMatchObject([{ code: 'hooks-silent' }]);
});

test.each([
  ['for another project', installed('~/.claude', { scope: 'project', projectPath: '/srv/other' })],
  ['by a broken file', { [REGISTRY]: '{"plugins": [' }],
])('an installation recorded %s is none', async (_, files) => {
  expect((await examine(sandbox(files))).findings).toEqual([]);
});
