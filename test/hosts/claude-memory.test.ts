import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { notOnceIn, numberedLines, outboxFiles } from './claude/built.ts';
import { claude } from './support/claude.ts';
import { bash, call, filling, inTurn } from './support/model.ts';

const rule = (name, text = `Rule of ${name}.`) => ({
  [`.solobot/rules/${name}.md`]: `---\npaths: ${name}/**\n---\n${text}\n`,
  [`${name}/a.txt`]: 'old\n',
});

/** Enough of a conversation to be worth compacting, and then a full window. */
const untilCompaction = [bash('echo 1'), bash('echo 2'), filling(bash('echo 3'))];

test('29,000 characters of memory arrive whole at the start, in a subagent and after compaction', async () => {
  const [user, project] = [numberedLines('user', 12_000), numberedLines('project', 17_000)];
  const box = sandbox({ '~/.hcode/HAWA.md': user.join('\n'), 'SOLOBOT.md': project.join('\n') });
  const delegate = call('Agent', { description: 'Look', prompt: 'SUBTASK: look', run_in_background: false });
  const main = inTurn(delegate, ...untilCompaction);
  const inSubagent = (request) => request.all.includes('SUBTASK');
  const { requests } = await claude(box, 'Hello', (request) => (inSubagent(request) ? 'Looked.' : main(request)));

  for (const request of [requests[0], requests.find(inSubagent), requests.find(({ compacted }) => compacted)]) {
    expect(notOnceIn(request.all, [...user, ...project])).toEqual([]);
  }
  expect(outboxFiles(box)).toEqual([]);
});

test("a subagent's compaction brings the memory back to the subagent alone", async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Indent with two spaces.' });
  const delegate = call('Agent', { description: 'Look', prompt: 'Look', run_in_background: false });
  const { requests } = await claude(box, 'Hello', inTurn(delegate, ...untilCompaction, 'Looked.', bash('echo 4')));

  expect(requests.map(({ compacted }) => compacted)).toEqual([false, false, false, false, true, false, false]);
  for (const { all } of requests) expect(notOnceIn(all, ['Indent with two spaces.'])).toEqual([]);
});

test('a session that is continued has its memory once, even if it began with a command', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Indent with two spaces.' });
  await claude(box, '/solobot:status');
  const { requests } = await claude(box, 'Hello', undefined, { args: ['--continue'] });
  expect(notOnceIn(requests[0].all, ['Indent with two spaces.'])).toEqual([]);
});

test("a new file's rule arrives before the file exists", async () => {
  const box = sandbox(rule('api'));
  const write = call('Write', { file_path: box.path('api/new.txt'), content: 'new\n' });
  const seen = {};
  const again = ({ fresh }) => Object.assign(seen, { fresh, existed: box.exists('api/new.txt') }) && write;
  await claude(box, 'Add a file', inTurn(write, again));

  expect(seen).toEqual({ fresh: expect.stringContaining('Rule of api.'), existed: false });
  expect(box.read('api/new.txt')).toBe('new\n');
});

test('a rule arrives once with whatever first touches its files', async () => {
  const box = sandbox();
  const touches = {
    read: call('Read', { file_path: box.path('read/a.txt') }),
    edit: call('Edit', { file_path: box.path('edit/a.txt'), old_string: 'old', new_string: 'new' }),
    sed: bash("sed -i 's/old/new/' sed/a.txt"),
    redirect: bash('echo new > redirect/b.txt'),
    pipe: bash('cat pipe/a.txt | wc -l'),
    cd: bash('cd cd && cat a.txt'),
  };
  const names = Object.keys(touches);
  for (const name of names) box.write(rule(name));
  const { requests } = await claude(box, 'Look around', inTurn(...Object.values(touches), bash('cat ../pipe/a.txt')));

  const arrived = requests.map(({ fresh }) => names.filter((name) => fresh.includes(`Rule of ${name}.`)));
  expect(arrived).toEqual([[], ...names.map((name) => [name]), []]);
});

test.each([15_000, 29_000])('%i characters of rules arrive whole, and again after compaction', async (length) => {
  const lines = numberedLines('rule', length);
  const box = sandbox(rule('api', lines.join('\n')));
  const read = bash('cat api/a.txt');
  const { requests } = await claude(box, 'Look', inTurn(read, ...untilCompaction, read));

  expect(notOnceIn(requests[1].all, lines)).toEqual([]);
  expect(requests.at(-2).compacted).toBe(true);
  expect(notOnceIn(requests.at(-1).all, lines)).toEqual([]);
});

test.each(['default', 'dontAsk'])("SoloBot's tools need no permission in %s mode", async (mode) => {
  const box = sandbox(rule('api'));
  const own = (name, input) => call(`mcp__plugin_solobot_solobot__${name}`, input);
  const script = inTurn(
    call('ToolSearch', { query: 'solobot', max_results: 10 }),
    own('context', { path: 'api/a.txt' }),
    own('log', { text: 'Chose tabs' }),
    own('status', {}),
  );
  const { requests, denied } = await claude(box, 'Look', script, { permissions: ['--permission-mode', mode] });

  expect(denied).toEqual([]);
  expect(requests[0].all + requests[0].tools).not.toContain('solobot__hook');
  expect(requests[2].fresh).toContain('Rule of api.');
  expect(box.read('.solobot/planmem/decisions-log.md')).toContain('Chose tabs');
  expect(requests[4].fresh).toContain('/solobot');
});
