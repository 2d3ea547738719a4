import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

const [USER, USER_YAML] = ['~/.solobot/settings.json', '~/.solobot/config.yml'];
const [PROJECT, PROJECT_YAML] = ['.solobot/settings.json', '.solobot/config.yml'];
const limit = (maxIterations) => ({ loop: { maxIterations } });
const stored = (box, file) => JSON.parse(box.read(file));

async function open(files, route = 'settings') {
  const box = sandbox(files);
  const opened = await openPage(box, route);
  const { page, dialog, button } = opened;
  const row = (name) => page.getByRole('listitem', { name, exact: true });
  return {
    ...{ ...opened, box, row },
    edit: (name) => button('Edit', row(name)).click(),
    listed: () => dialog.getByRole('listitem').allTextContents(),
    withLine: async (name, line) => ({ [name]: `${await dialog.locator(`[name=${name}]`).inputValue()}\n${line}` }),
  };
}

test('Remove changes only the file that it names, for every kind of entry', async () => {
  const entries = {
    models: { apiKey: 'key' },
    providers: { apiKey: 'key' },
    mcpServers: { command: 'x' },
    apiServers: { docUrl: 'x.json' },
    lspServers: { command: ['x'], extensions: ['.x'] },
    mountPools: { path: 'x' },
  };
  const settings = Object.fromEntries(Object.entries(entries).map(([kind, m]) => [kind, { m }]));
  const yaml = `solobot: ${JSON.stringify(settings)}\n`;
  const { box, page, url, dialog, row, see, button, confirm } = await open({ [USER]: settings, [USER_YAML]: yaml });
  for (const kind of Object.keys(entries)) {
    await page.goto(`${url}#/settings/${kind}`);
    await see(USER, row('m'));
    await button('Remove', row('m')).click();
    await see(`m goes from ${USER}`, dialog);
    await confirm('Remove');
    await see(USER_YAML, row('m'));
    expect([stored(box, USER)[kind], box.read(USER_YAML)]).toEqual([{}, yaml]);
  }
});

test('a line added to a list or a map leaves its comments and other items as they were', async () => {
  const json = `{
  "guard.verify": [
    "cd a\\nmake" // two lines
    // "npm run e2e"
  ],
  "models": {
    "m": {
      "description": "mine",
      "headers": {
        // billing
        "X-Team": "a"
      }
    }
  }
}`;
  const yaml = 'solobot:\n  disallowedTools:\n    - bash # never\n    # - write\n';
  const { box, page, edit, withLine, confirm } = await open({ [USER]: json, [USER_YAML]: yaml });
  await edit('guard.verify');
  await confirm('Save', await withLine('text', 'lint'));
  await edit('permission.disallowedTools');
  await confirm('Save', await withLine('text', 'edit'));
  await page.getByRole('link', { name: 'Models' }).click();
  await edit('m');
  await confirm('Save', await withLine('headers', 'X-New: b'));
  expect(box.read(USER)).toBe(
    json.replace(' // two lines', ', // two lines\n    "lint"').replace('"a"', '"a",\n        "X-New": "b"'),
  );
  expect(box.read(USER_YAML)).toBe(yaml.replace('never', 'never\n    - edit'));
});

test('changing the scope keeps what was typed, and the dialog says what that replaces', async () => {
  const { box, dialog, edit, listed, confirm } = await open({ [USER]: limit(80), [PROJECT]: limit(40) });
  await edit('loop.maxIterations');
  await dialog.getByLabel('Value').fill('25');
  await dialog.getByLabel('Scope').selectOption('user');
  await expect.poll(listed).toEqual([`${USER}: 80 → 25`]);
  await confirm('Save');
  expect([stored(box, USER), stored(box, PROJECT)]).toEqual([limit(25), limit(40)]);
});

test('a workspace value goes where it wins, and an empty one lists each file that loses the key', async () => {
  const yaml = 'solobot:\n  loop.maxIterations: 40\n';
  const { box, dialog, row, see, edit, listed, confirm } = await open({ [USER]: limit(80), [PROJECT_YAML]: yaml });
  await edit('loop.maxIterations');
  await dialog.getByLabel('Scope').selectOption('workspace');
  await dialog.getByLabel('Value').fill('25');
  await expect.poll(listed).toEqual([`${PROJECT}: — → 25`]);
  await confirm('Save');
  await see(`shadows 80 in ${USER}`, row('loop.maxIterations'));
  expect([stored(box, PROJECT), box.read(PROJECT_YAML)]).toEqual([limit(25), yaml]);

  await edit('loop.maxIterations');
  await dialog.getByLabel('Value').fill('');
  await expect.poll(listed).toEqual([`${PROJECT}: 25 → —`, `${PROJECT_YAML}: 40 → —`]);
  await confirm('Save');
  expect(await box.json(['config', 'get', 'loop.maxIterations'])).toMatchObject({ value: 80, shadowed: [] });
});

test('Add does not replace an invalid entry, which the page does not list', async () => {
  const m = { apiKey: 'only-copy', timeout: 'soon' };
  const { box, dialog, see, button, confirm } = await open({ [USER]: { models: { m } } }, 'settings/models');
  await button('Add').click();
  await see(USER, dialog);
  await dialog.getByLabel('Name').fill('m');
  await dialog.getByLabel('Model id').fill('x');
  await button('Save', dialog).click();
  await see('There is already an entry "m", which is not valid', dialog);
  await confirm('Save', { name: 'n' });
  expect(stored(box, USER)).toEqual({ models: { m, n: { model: 'x' } } });
});

test('Edit leaves alone the line breaks of a field that was not touched', async () => {
  const pool = (path) => ({ mountPools: { p: { path, description: 'one\ntwo' } } });
  const { box, edit, confirm } = await open({ [USER]: pool('a') }, 'settings/mountPools');
  await edit('p');
  await confirm('Save', { path: 'b' });
  expect(stored(box, USER)).toEqual(pool('b'));
});
