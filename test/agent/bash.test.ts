import { expect, test } from 'vitest';
import { BIN, isRunning, until } from '../support/sandbox.ts';
import { call, saying, UNASKED, useTools, withAgent } from './support.ts';

const bash = (command, more) => call('bash', { command, ...more });
const flags = ['--allow', 'bash'];
test('a command runs in the start folder with no input, and its output is plain and bounded', async () => {
  const commands = ['pwd; cd ..', 'pwd', 'cat', "printf '\\033[31m错\\033[0m' >&2; exit 3", 'seq 100000'];
  const { told, box } = await useTools(
    commands.map((command) => bash(command)),
    { flags, files: { 'sub/a': '' }, cwd: 'sub' },
  );
  expect(told).toEqual(
    saying(
      box.path('sub'),
      box.path('sub'),
      '(no output)',
      '错\n[Exit code 3]',
      /^1\n2\n.*left out.*\n100000\n.*redirect it/s,
    ),
  );
  expect(told[4].length).toBeLessThan(31_000);
});

test('with nobody to ask, a command is refused, and the user is told of the flag', async () => {
  const { told, box, stderr } = await useTools([bash('touch made')]);
  expect([told, box.exists('made')]).toEqual([saying(UNASKED), false]);
  expect(stderr).toContain('--allow bash');
});

test('a line runs unasked only if a rule covers each of its commands and redirections', async () => {
  const allowed = [
    'echo',
    'echo "a; touch made" 2>&1 | cat >/dev/null',
    '(echo $HOME && echo "$(echo a)") || echo b # ; touch made',
    "cat <<'END'\n$(touch made)\nEND",
    'echo a >out.log',
  ];
  const refused = [
    ...[';', '&&', '|', '&', '\n'].map((joint) => `echo a ${joint} touch made`),
    ...['$(touch made)', '"`touch made`"', '<(touch made)', '{a,$(touch made)}', '[$(touch made)]'].map(
      (word) => `echo ${word}`,
    ),
    ...['> made', '>> made', '&> made', '>& made', '<> made', '> out.log > made'].map(
      (redirect) => `echo a ${redirect}`,
    ),
    '{ echo a; } > made',
    'cat <<END\n$(touch made)\nEND',
    'cat <<< $(touch made)',
    'PATH=. echo a',
    'PATH=.; echo a',
    'for PATH in .; do echo a; done',
    "echo 'a[$(touch made)]'; echo $((_))",
    'echo "unclosed',
    'echoes',
  ];
  const settings = { permission: { allow: ['bash(echo *)', 'bash(cat *)', 'bash(> out.log)'] } };
  const lines = [...allowed, ...refused];
  const { told, box } = await useTools(
    lines.map((line) => bash(line)),
    { settings },
  );
  expect(lines.filter((_, index) => !UNASKED.test(told[index]))).toEqual(allowed);
  expect([box.exists('made'), box.read('out.log')]).toEqual([false, 'a\n']);
});

test('no child outlives its call, whether it ends or times out', async () => {
  const daemon = `node -e "const c = child_process.spawn('sleep', ['300'], { detached: true, stdio: 'ignore' }); c.unref(); console.log(c.pid)"`;
  const calls = [bash('sleep 300 & echo $!'), bash(daemon), bash('echo $$; exec sleep 300', { timeout: 1 })];
  const { told } = await useTools(calls, { flags });
  expect(told).toEqual(saying(/^\d+$/, /^\d+$/, /^\d+\n\[Stopped after 1 s/));
  expect(told.map((text) => text.split('\n')[0]).filter(isRunning)).toEqual([]);
});

test.each(['SIGINT', 'SIGKILL'])('no child outlives an agent that gets %s', async (signal) => {
  const { box } = await withAgent([bash('sleep 300 & echo $! > pid; wait')]);
  const { child, ended } = box.start(process.execPath, [BIN, 'cli', '-p', 'Work', ...flags]);
  await until(() => box.exists('pid') && box.read('pid'), 'the command');
  expect(isRunning(box.read('pid'))).toBe(true);
  child.kill(signal);
  await ended;
  await until(() => !isRunning(box.read('pid')), 'the child to end');
});

test("the shell is marked as the session's", async () => {
  const { told, box } = await useTools([bash('echo $SOLOBOT_SESSION')], { flags });
  expect(told).toEqual((await box.json(['sessions'])).sessions.map(({ id }) => id));
});

test('a user who asks for a system sandbox is told that there is none', async () => {
  const { ask } = await withAgent([], { settings: { general: { sandboxSystemRestrict: true } } });
  expect((await ask()).stderr).toContain('all your rights, despite "general.sandboxSystemRestrict"');
});

test("a command gets no variable that holds a model's key", async () => {
  const entry = {
    apiKey: 'sk-of-the-model',
    headers: { Authorization: 'Bearer of-the-gateway', 'x-stage': 'production' },
  };
  const { box, results } = await withAgent([bash('echo "$A|$B|$C|$D"')], { entry });
  const env = { A: 'sk-of-the-model', B: 'of-the-gateway', C: 'production', D: 'sk-of-the-project' };
  await box.cli(['cli', '-p', 'Work', ...flags], { env });
  expect(results()).toEqual(['||production|sk-of-the-project']);
});
