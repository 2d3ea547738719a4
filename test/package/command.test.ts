import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { call, withAgent } from '../agent/support.ts';
import { REPO, sandbox, until } from '../support/sandbox.ts';

test('from git, the form that npm gets wrong is refused, with the one that works', () => {
  expect(inject('installed').withoutFlag).toContain('add --install-links');
});

describe.each(['fromGit', 'fromTarball'])('%s', (way) => {
  const prefix = inject('installed')[way];
  const [bin, folder] = [join(prefix, 'bin/solobot'), join(prefix, 'lib/node_modules/solobot')];

  test("runs the demo's loop to a proven end", async () => {
    const box = sandbox();
    cpSync(join(REPO, 'examples/shopping-cart'), box.root, { recursive: true });
    const agent = `node "${join(REPO, 'examples/scripted-agent.mjs')}"`;
    const { stdout } = await box.start(bin, ['run', 'Add percentage discounts', '--agent-cmd', agent, '--json']).ended;
    expect(JSON.parse(stdout)).toMatchObject({ state: 'done', verified: true, iteration: 2 });
  });

  test('serves the web page, its files and its data', async () => {
    const { output } = sandbox().start(bin, ['web', '0']);
    await until(() => output.stdout.includes('\n') || output.stderr, 'the address');
    const url = new URL(output.stdout.split('\n')[0] || output.stderr);
    const html = await (await fetch(url)).text();
    const files = [...html.matchAll(/(?:src|href)="\/(.+?)"/g)].map(([, name]) => name);
    expect(files).toContain('main.js');
    for (const name of files) {
      const served = await (await fetch(`${url.origin}/${name}`)).text();
      expect(served).toBe(readFileSync(join(folder, 'dist/page', name), 'utf8'));
    }
    const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
    const answer = await fetch(`${url.origin}/api/page/pulse`, { method: 'POST', headers, body: '{}' });
    expect(await answer.json()).toMatchObject({ project: 'project', runs: [] });
  });

  test('runs the built-in agent', async () => {
    const { box } = await withAgent([call('write', { path: 'made.txt', content: 'Made.' }), 'Written.']);
    expect(await box.start(bin, ['cli', '-p', 'Write']).ended).toMatchObject({ code: 0, stdout: 'Written.\n' });
    expect(box.read('made.txt')).toBe('Made.');
  });

  test('installs hooks in Claude Code that start this copy and bring the memory', async () => {
    const box = sandbox({ 'SOLOBOT.md': 'Prices are whole cents.\n' });
    expect(await box.start(bin, ['install', 'claude']).ended).toMatchObject({ code: 0 });
    const { hooks } = JSON.parse(box.read('~/.claude/skills/solobot/hooks/hooks.json'));
    const { command, args } = hooks.SessionStart[0].hooks[0];
    expect(args[0]).toBe(join(folder, 'dist/solobot.cjs'));
    const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'one', cwd: box.root });
    expect((await box.start(command, args, { input }).ended).stdout).toContain('Prices are whole cents.');
  });

  test('brings no other package and no source, but the licences of what each bundle holds', () => {
    expect(readdirSync(folder).filter((name) => ['node_modules', 'src', 'test'].includes(name))).toEqual([]);
    const notices = readFileSync(join(folder, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    const bundled = ['commander', 'ai', '@earendil-works/pi-tui', 'hono', 'preact', '@modelcontextprotocol/client'];
    for (const name of bundled) expect(notices).toMatch(new RegExp(`^${name} [\\d.]+ \\(.+\\)\n\n.*\\w`, 'm'));
  });
});
