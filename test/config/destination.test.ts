import { expect, test } from 'vitest';
import { unsetKey } from '../../src/config/change.ts';
import { editableEntries } from '../../src/web/api/forms.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';
import { SETTINGS, set, YAML } from './support.ts';

const forty = 'solobot:\n  loop.maxIterations: 40\n';
const eighty = { loop: { maxIterations: 80 } };

test.each([
  ['workspace', SETTINGS, { [YAML]: forty, [`~/${SETTINGS}`]: eighty }],
  ['workspace', SETTINGS, { [YAML]: 'solobot:\n', '.soloncode/config.yml': forty }],
  ['user', `~/${SETTINGS}`, { [YAML]: 'solobot:\n', [`~/${YAML}`]: forty }],
  ['workspace', YAML, { [YAML]: forty, [`~/${YAML}`]: forty, [`~/${SETTINGS}`]: { loop: { stallAfter: 3 } } }],
  ['user', `~/${YAML}`, { [`~/${YAML}`]: forty }],
])('a value of the %s goes to %s, where it applies', async (scope, file, files) => {
  const box = sandbox(files);
  const expected = { value: 25, source: file, files: [file], diagnostics: [] };
  expect(await set(box, 'loop.maxIterations', '25', scope)).toMatchObject(expected);
});

test('a deny list and one field of an entry are changed where they stand', async () => {
  const box = sandbox({
    [YAML]: 'solobot:\n  disallowedTools: [bash]\n  models.m.model: a\n',
    [`~/${SETTINGS}`]: { disallowedTools: ['edit'], models: { m: { model: 'b' } } },
  });
  expect(await set(box, 'disallowedTools', 'bash,write')).toMatchObject({ files: [YAML], diagnostics: [] });
  expect(await set(box, 'models.m.model', 'c')).toMatchObject({
    files: [YAML],
    diagnostics: [{ code: 'unusable-entry' }, { code: 'shadowed', fix: `Move the whole entry to ${SETTINGS}.` }],
  });
});

test('an entry is removed only in the version that was shown', async () => {
  const box = sandbox({ [SETTINGS]: { models: { m: { model: 'a' } } }, [YAML]: 'solobot.models.m.model: b\n' });
  const workspace = openWorkspace(box.system);
  const [{ version }] = editableEntries(workspace);
  const remove = () => unsetKey(workspace, 'workspace', ['models', 'm'], version);
  expect(await remove()).toEqual([box.path(SETTINGS)]);
  await expect(remove()).rejects.toThrow('has changed meanwhile');
  expect(box.read(YAML)).toBe('solobot.models.m.model: b\n');
});
