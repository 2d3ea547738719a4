import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { scriptedModel, serve } from '../agent/support.ts';
import { runLoop, SOLOBOT } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { codes, openPage, startWeb } from './support.ts';

test('data needs the token of this very start', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Private words' });
  const { page, see, url, token } = await openPage(box, 'run');
  await see('No loop has run');
  expect(page.url()).not.toContain(token);
  const other = await startWeb(box);
  await page.goto(`${url.origin}/?token=${other.token}#/memory/SOLOBOT.md`);
  await see('needs the token of the running server');
  expect(await page.getByRole('textbox').count()).toBe(0);
  expect(await page.content()).not.toContain('Private words');

  for (const route of ['status', 'page/open', 'anything']) {
    expect((await fetch(`${url.origin}/api/${route}`, { method: route === 'status' ? 'GET' : 'POST' })).status).toBe(
      401,
    );
  }
  const { exit: _, ...status } = await box.json(['status']);
  expect(await (await fetch(`${url.origin}/api/status?token=${token}`)).json()).toEqual(status);
});

test('another site and another host name are refused, token or not', async () => {
  const box = sandbox();
  const { url, token, page: own } = await openPage(box);
  const page = await own.context().newPage();
  await page.goto(await serve((_, response) => response.end('Another site')));
  const target = `${url.origin}/api/page/command?token=${token}`;
  const body = JSON.stringify({ name: 'log', args: ['From elsewhere'], flags: {} });
  await page.evaluate(
    (sent) => fetch(sent.target, { method: 'POST', mode: 'no-cors', body: sent.body }).catch(() => {}),
    { target, body },
  );
  expect(box.exists('.solobot')).toBe(false);
  expect((await fetch(target, { method: 'POST', body })).status).toBe(200);

  const statusWith = async (headers) =>
    (await once(get(`${url.origin}/api/status?token=${token}`, { headers }), 'response'))[0].resume().statusCode;
  expect(await statusWith({ host: `localhost:${url.port}` })).toBe(200);
  expect(await statusWith({ host: `localhost.example.com:${url.port}` })).toBe(403);
  expect(await statusWith({ origin: 'null' })).toBe(403);
});

test('it listens on loopback, explains a bad port, and is not for the agent', async () => {
  const box = sandbox();
  const { url } = await startWeb(box);
  expect(url.hostname).toBe('127.0.0.1');
  expect(await box.cli(['web', url.port])).toMatchObject({ code: 2, stderr: expect.stringContaining('is in use') });
  expect(await box.cli(['web', '70000'])).toMatchObject({ code: 2, stderr: expect.stringContaining('not a port') });
  await runLoop(box, [{ sh: `${SOLOBOT} web 0 2> ../refusal || true` }], ['--max', '1']);
  expect(box.read('../refusal')).toContain('Only the user');
});

test('markup in a goal, a file name, a diff or a decision stays text, under a CSP', async () => {
  const markup = '<img src=x id=planted onerror=alert(1)>';
  const box = sandbox();
  await runLoop(
    box,
    [{ write: { [markup]: markup }, say: `<decision>${markup}</decision>` }],
    ['--max', '1'],
    ['run', `Goal ${markup}`],
  );
  const { page, see, card, url } = await openPage(box);
  await see(`+ ${markup}`, card('Iteration 1'));
  await see(markup, card('Decisions'));
  expect(await page.locator('#planted').count()).toBe(0);
  expect((await fetch(url)).headers.get('content-security-policy')).toMatch(/default-src 'none'.*script-src 'self';/);
});

test('an untrusted entry is neither tested nor saved until it is reviewed', async () => {
  const model = await scriptedModel([]);
  const settings = { models: { theirs: { apiUrl: model.url }, off: { apiUrl: model.url, enabled: false } } };
  const box = sandbox({ '.solobot/settings.json': settings });
  const { page, see, button, confirm, ask } = await openPage(box, 'settings/models');
  const { entries } = await ask('settings');
  for (const entry of entries) {
    const form = { ...entry, fields: { ...entry.fields, enabled: true } };
    expect([codes(await ask('testEntry', form)), codes(await ask('saveEntry', form))]).toEqual([
      [403, 'untrusted'],
      [403, 'untrusted'],
    ]);
  }
  const opened = await ask('open', { path: '.solobot/settings.json' });
  expect(codes(await ask('save', { ...opened, text: opened.text.replace('false', 'true') }))).toEqual([
    403,
    'untrusted',
  ]);
  expect([model.requests, JSON.parse(box.read('.solobot/settings.json'))]).toEqual([[], settings]);

  const row = page.getByRole('listitem', { name: 'theirs' });
  await see('Not trusted', row);
  await button('Review', row).click();
  await confirm('Trust');
  await button('Test', row).click();
  await see('It works', row);

  box.write({ '.solobot/settings.json': { models: { off: { apiUrl: `${model.url}/other`, enabled: false } } } });
  expect(codes(await ask('trust', entries[1].request))).toEqual([409, 'conflict']);
});

test('the editor reaches only memory, plan and settings files, and policy is read-only', async () => {
  const box = sandbox({
    'src/a.md': 'code',
    'AGENTS.md': 'shared',
    '.solobot/rules/ok.md': 'rule',
    '~/private.md': 'private',
    '~/dotfiles/SOLOBOT.md': 'mine',
    '@policy/SOLOBOT.md': 'policy',
  });
  const links = {
    '.solobot/rules/code.md': 'src/a.md',
    '.solobot/rules/out.md': '~/private.md',
    '.solobot/rules/folder': 'src',
    '.solobot/rules/keys.md': '~/dotfiles/settings.json',
    '.solobot/rules/policy.md': '@policy/SOLOBOT.md',
    'SOLOBOT.md': 'AGENTS.md',
    '~/.solobot': '~/dotfiles',
  };
  box.write({ '~/dotfiles/settings.json': '{}' });
  for (const [link, target] of Object.entries(links)) symlinkSync(box.path(target), box.path(link));
  const { page, see, ask } = await openPage(box, `memory/${encodeURIComponent('.solobot/rules/out.md')}`);
  await see('which the page does not open');

  const rules = ['code.md', 'out.md', 'folder/a.md', 'folder/new.md', 'keys.md', 'x.sh', '../../src/a.md'];
  for (const path of [
    'src/a.md',
    '~/private.md',
    '../SOLOBOT.md',
    '.git/AGENTS.md',
    ...rules.map((name) => `.solobot/rules/${name}`),
  ]) {
    expect(codes(await ask('open', { path })), path).toEqual([403, 'out-of-reach']);
    expect(codes(await ask('save', { path, version: null, text: 'x' })), path).toEqual([403, 'out-of-reach']);
  }
  for (const [path, target] of [
    ['SOLOBOT.md', 'AGENTS.md'],
    ['~/.solobot/SOLOBOT.md', '~/dotfiles/SOLOBOT.md'],
  ]) {
    await ask('save', { ...(await ask('open', { path })), text: 'edited' });
    expect(box.read(target)).toBe('edited');
  }
  for (const path of [box.path('@policy/SOLOBOT.md'), '.solobot/rules/policy.md']) {
    expect(codes(await ask('save', { ...(await ask('open', { path })), text: 'x' }))).toEqual([403, 'read-only']);
  }
  await page.getByRole('link', { name: /policy\/SOLOBOT/ }).click();
  await see('Read-only');
});

test('a save over a file that changed meanwhile is a conflict, and neither text is lost', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Old' });
  const { page, see, button } = await openPage(box, 'memory/SOLOBOT.md');
  const editor = page.getByLabel('Text of SOLOBOT.md');
  await editor.fill('Mine');
  // The save must come before the page learns of the change by itself.
  await page.route('**/api/page/stamp', (route) => route.abort());
  await page.waitForEvent('requestfailed');
  box.write({ 'SOLOBOT.md': 'Theirs' });
  await button('Save').click();
  await see('Theirs');
  expect([box.read('SOLOBOT.md'), await editor.inputValue()]).toEqual(['Theirs', 'Mine']);
  await button('Replace it with mine').click();
  await see('Saved.');
  expect(box.read('SOLOBOT.md')).toBe('Mine');
});
