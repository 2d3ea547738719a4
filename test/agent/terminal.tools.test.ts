import { expect, test } from 'vitest';
import { isAlive, markProcess } from '../../src/process/alive.ts';
import { sandbox, until } from '../support/sandbox.ts';
import { never, openChat, READY, withChat } from './chat.ts';
import { call, failing, serve, thinking, withAgent } from './support.ts';

const edit = (path, old_string, new_string) => call('edit', { path, old_string, new_string });

test('without a terminal, it points to -p', async () => {
  const { code, stderr } = await sandbox().cli(['cli']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('solobot cli -p PROMPT')]);
});

test('Markdown is drawn as it arrives, and Esc stops it and keeps what was said', async () => {
  const url = await serve((_, response) => {
    const delta = { content: '# 标题\n\nSome **bold** words' };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`);
  });
  const settings = { models: { slow: { apiUrl: url } } };
  const { chat, requests } = await withChat(['Second.'], { settings, args: ['--model', 'slow'] });
  await chat.type('Go');
  await chat.shows('● 标题');
  expect(chat.screen()).toMatch(/Some bold words[\s\S]*Esc stops/);
  await chat.type('typed meanwhile');
  chat.press('Escape');
  await chat.shows('Stopped.');
  await chat.shows('❯ typed meanwhile', 2);

  chat.press('C-c');
  await chat.say('/model scripted', 'Using scripted');
  await chat.say('Again', 'Second.');
  expect(requests[0].all).toMatch(/Go\n# 标题\n\nSome \*\*bold\*\* words\nAgain$/);
  chat.press('C-d');
  expect(await chat.exitCode()).toBe(0);
  expect(chat.bytes()).not.toContain('Warning');
});

test('Chinese text, typed and pasted lines make one prompt', async () => {
  const { chat, requests } = await withChat(['好的。']);
  chat.press('-l', '你好吗');
  chat.press('BSpace', 'C-j');
  await chat.shows('❯ 你好');
  chat.tmux('set-buffer', '第二行\nthird ', ';', 'paste-buffer', '-p');
  await chat.say('line', '好的。');
  expect(requests.map(({ fresh }) => fresh)).toEqual([expect.stringMatching(/\n你好\n第二行\nthird line$/)]);
});

test('commands are completed, and none that is mistyped reaches the model', async () => {
  const { chat, requests } = await withChat(['Reviewed.'], {
    files: { '.solobot/commands/review.md': 'Review $ARGUMENTS closely' },
  });
  await chat.say('/rewnd', 'Did you mean /rewind?');
  await chat.say('／help', 'Ctrl+J');
  chat.press('-l', '/rev');
  await chat.shows('→ /review');
  chat.press('Tab');
  await chat.say('a.js', 'Reviewed.');
  expect(requests.map(({ fresh }) => fresh)).toEqual([expect.stringMatching(/Review a\.js closely$/)]);
});

test('diffs and the task list are shown, and a fault of the model ends only the turn', async () => {
  const tasks = call('todo', { list: '- [x] Read\n- [/] 修复\n- [ ] Test' });
  const { chat } = await withChat([tasks, edit('a.js', '-', '+'), failing(401), 'Fixed.'], {
    files: { 'a.js': 'a - b\n' },
  });
  await chat.say('Fix it', 'answered 401');
  await chat.say('Go on', 'Fixed.');
  expect(chat.screen()).toMatch(/edit a\.js\s+@@.*\s+-a - b\s+\+a \+ b/);
  expect(chat.screen()).toMatch(/Tasks: 1 of 3 done\s+✓ Read\s+▸ 修复\s+○ Test/);
});

test('a call that would break a rule is asked about each time, whatever is allowed', async () => {
  const tag = (name) => call('bash', { command: `git tag ${name}` });
  const { box, chat, results } = await withChat(
    [call('bash', { command: 'git status' }), tag('v1'), tag('v2'), 'Over.'],
    {
      files: { 'AGENTS.md': '- People tag releases. `never-run: git tag`\n' },
      args: ['--skip-permissions'],
    },
  );
  await chat.type('Go');
  await chat.shows('People tag releases');
  expect(chat.screen()).not.toContain('every call');
  await chat.choose('Allow bash?', 'Yes');
  await chat.shows('git tag v2', 2);
  await chat.choose('Allow bash?', 'No');
  await chat.shows('Over.');
  expect(box.git('tag')).toBe('v1');
  expect(results()[2]).toContain('People tag releases');
});

test('a command runs only with leave, which can hold for the same command', async () => {
  const [count, other] = [call('bash', { command: 'echo x >> count' }), call('bash', { command: 'touch other' })];
  const { box, chat } = await withChat([count, count, other, 'Over.']);
  await chat.type('Go');
  await chat.choose('Allow bash?', 'Yes, and whenever');
  await chat.choose('touch other', 'No');
  await chat.shows('Over.');
  expect([box.read('count'), box.exists('other')]).toEqual(['x\nx\n', false]);
});

test('an edit that needs leave is shown before it is made, and Esc refuses it', async () => {
  const options = { files: { 'a.js': 'old\n' }, settings: { general: { hitlEnabled: true } } };
  const { box, chat } = await withChat([edit('a.js', 'old', 'new')], options);
  await chat.type('Go');
  await chat.shows('Allow edit?');
  expect(chat.screen()).toMatch(/-old\s+\+new/);
  chat.press('Escape');
  await chat.shows('Stopped.');
  expect(box.read('a.js')).toBe('old\n');
});

test('no escape from a model, a tool, a file or a library reaches the terminal', async () => {
  const ESCAPES = ['\x1b]0;title\x07', '\x1b[41m', '\x1bP1$q\x1b\\', '\x9b42m', '\x1b[?1049h', '\b', '\x0e'];
  const bad = `a${ESCAPES.join('')}z`;
  const replies = [
    [thinking(bad), bad, '\x1b', '[41m', ` [link](http://x/${bad})`, call(bad), call('grep', { pattern: 'z' })],
    [call('write', { path: 'new', content: bad }), call('todo', { list: `- [ ] ${bad}` }), call('read', { path: bad })],
    call('bash', { command: `cat file # ${bad}` }),
    failing(400, bad),
  ];
  const files = { file: bad, '.solobot/commands/zed.md': `---\ndescription: ${JSON.stringify(bad)}\n---\nHello` };
  const { box } = await withAgent(replies, { files, settings: { general: { cliThinkPrinted: true } } });
  box.write({ '~/library.cjs': `process.on('SIGUSR2', () => console.warn(${JSON.stringify(`logged ${bad}`)}))` });
  const chat = openChat(box, [], { env: { NODE_OPTIONS: `--require ${box.path('~/library.cjs')}` } });
  await chat.shows(READY);
  process.kill(chat.pid, 'SIGUSR2');
  await chat.shows('logged a');
  await chat.type('Go');
  await chat.choose('cat file # a\\u001b]0;title', 'Yes');
  await chat.shows('answered 400');
  chat.press('-l', '/ze');
  await chat.shows('→ /zed');
  chat.press('C-c', 'C-d');
  await chat.exitCode();
  const replayed = openChat(box);
  await replayed.shows(READY);
  await until(() => replayed.bytes().includes(READY), 'the bytes');
  const sent = chat.bytes() + replayed.bytes();
  expect(sent).toContain('∴');
  expect([...ESCAPES, '\x1bP', '\x9b', '\x1b]8;;http'].filter((escaped) => sent.includes(escaped))).toEqual([]);
});

test('a narrow window holds a wide reply', async () => {
  const reply = `| 列一 | ${'宽'.repeat(40)} |\n|-|-|\n| a | b |\n\n\`\`\`\n${'x'.repeat(200)}\n\`\`\`\n\nEnd.`;
  const { chat } = await withChat([reply]);
  chat.tmux('resize-window', '-x', '24');
  await chat.type('Go');
  await chat.shows('End.');
  chat.press('C-d');
  expect(await chat.exitCode()).toBe(0);
});

test('a loop runs in the conversation: Esc pauses it, and /resume takes it to its proof', async () => {
  const replies = [
    'Looking.',
    never,
    call('write', { path: 'made', content: 'x' }),
    '<promise>TASK_COMPLETE</promise>',
  ];
  const { box, chat, requests } = await withChat(replies);
  await chat.type('/solobot Make it --verify "test -f made"');
  await until(() => requests.length === 2, 'the second iteration');
  await chat.type('/status');
  await chat.shows('1 of 50', 2);
  chat.press('Escape');
  await chat.shows('loop paused at 1/50');
  await chat.hides('Esc stops');
  await chat.say('/resume', 'done (verified)');
  expect(await box.json(['status'])).toMatchObject({ state: 'done', verified: true, iteration: 2 });
  await chat.say('/rewind 0', 'Rewound');
  expect(box.exists('made')).toBe(false);
});

test('/cancel stops the agent with the loop', async () => {
  const { box, chat, requests } = await withChat([never]);
  await chat.type('/solobot Make it');
  await until(() => requests.length === 1, 'the request');
  await chat.say('/cancel', 'Stopped.');
  expect((await box.json(['status'])).state).toBe('cancelled');
});

test("a project's entries are offered for trust, and stay inactive without it", async () => {
  const files = { '.solobot/settings.json': { permission: { allow: ['bash'] } } };
  const touch = call('bash', { command: 'touch ran' });
  const { box } = await withAgent([touch, touch, 'Over.'], { files });
  const wary = openChat(box);
  await wary.choose('permission.allow', 'No');
  await wary.shows(READY);
  await wary.type('Go');
  await wary.shows('Allow bash?');
  wary.press('C-d');
  await wary.exitCode();
  expect(box.exists('ran')).toBe(false);

  const trusting = openChat(box);
  await trusting.choose('permission.allow', 'Yes');
  await trusting.shows(READY);
  await trusting.say('Again', 'Over.');
  expect(box.exists('ran')).toBe(true);
});

test('Esc goes on without a server that never starts, and that does not outlive the exit', async () => {
  const mute = { command: 'sh', args: ['-c', 'echo $$ > pid.new; mv pid.new pid; exec sleep 600'], timeout: '10m' };
  const { box } = await withAgent(['Hello.'], { settings: { mcpServers: { mute } } });
  const chat = openChat(box);
  await until(() => box.exists('pid'), 'the server');
  const server = markProcess(Number(box.read('pid')));
  chat.press('Escape');
  await chat.shows(READY);
  await chat.say('Hi', 'Hello.');
  chat.press('C-d');
  expect(await chat.exitCode()).toBe(0);
  await until(() => !isAlive(server), 'the server to end');
});

test('closing the terminal ends the command and pauses the loop', async () => {
  const command = 'echo $$ > pid.new; mv pid.new pid; exec sleep 600';
  const { box, chat } = await withChat([call('bash', { command })], { args: ['--allow', 'bash'] });
  const agent = markProcess(chat.pid);
  await chat.type('/solobot Make it');
  await until(() => box.exists('pid'), 'the command');
  const running = markProcess(Number(box.read('pid')));
  chat.tmux('new-window', ';', 'kill-pane', '-t', '%0');
  await until(() => !isAlive(agent) && !isAlive(running), 'both to end');
  expect(await box.json(['status'])).toMatchObject({ state: 'paused', reason: 'interrupted' });
});
