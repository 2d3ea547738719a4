// The checks of memory and rule files in a plain conversation, through Claude Code's hooks, and in a loop.
import { describe, expect, test } from 'vitest';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const RULES = `# Rules

- These files are generated. \`protect: gen/**\`
- People tag releases. \`never-run: git tag\`
- Note every API change. \`require: NEWS.md when api/**\`
`;
const FILES = { 'AGENTS.md': RULES, 'gen/a.js': 'a\n', 'api/v1.js': 'v1\n', 'NEWS.md': '# News\n', 'src/b.js': 'b\n' };

/** A conversation in which the user has just typed a prompt. In `dontAsk`, nobody can be asked. */
async function conversation(files = FILES, mode = 'dontAsk', env = {}) {
  const box = sandbox(files);
  async function hook(hook_event_name, fields = {}) {
    const input = JSON.stringify({
      hook_event_name,
      session_id: 'one',
      cwd: box.root,
      permission_mode: mode,
      ...fields,
    });
    const { hookSpecificOutput, ...output } = JSON.parse((await box.cli(['hook', 'claude'], { input, env })).stdout);
    return { ...output, ...hookSpecificOutput };
  }
  const prompt = () => hook('UserPromptSubmit', { prompt: 'Go on' });
  await prompt();
  return {
    box,
    hook,
    prompt,
    write: (file, content = 'new\n') =>
      hook('PreToolUse', { tool_name: 'Write', tool_input: { file_path: box.path(file), content } }),
    bash: (command) => hook('PreToolUse', { tool_name: 'Bash', tool_input: { command } }),
    stop: () => hook('Stop', { last_assistant_message: 'Done.' }),
  };
}

const refused = (words) => ({ permissionDecision: 'deny', permissionDecisionReason: expect.stringMatching(words) });
const sentBack = (words) => ({ additionalContext: expect.stringMatching(words) });

describe('before a call', () => {
  test("a protected edit is refused with the bullet's words and file, and another passes", async () => {
    const { write } = await conversation();
    expect(await write('gen/a.js')).toMatchObject(refused(/AGENTS\.md:3: These files are generated/));
    expect(await write('src/b.js')).toEqual({});
  });

  test('so is a shell line that plainly writes there or is banned, and not one that reads or mentions', async () => {
    const { bash } = await conversation();
    for (const line of ['cd gen && echo x > a.js', 'rm -rf gen'])
      expect(await bash(line)).toMatchObject(refused(/generated/));
    expect(await bash('git -C . tag v1')).toMatchObject(refused(/People tag releases/));
    expect(await bash('cat gen/a.js > src/b.js; echo "never git tag"')).toEqual({});
  });

  test("a package's rules hold below it", async () => {
    const { write } = await conversation({
      'pkg/AGENTS.md': '- Built. `protect: out/**`\n',
      'pkg/out/a.js': '',
      'out/a.js': '',
    });
    expect(await write('pkg/out/a.js')).toMatchObject(refused(/pkg\/AGENTS\.md/));
    expect(await write('out/a.js')).toEqual({});
  });

  test("a package's `never-run` holds for a command that runs in it and names no file", async () => {
    const { box, bash, hook, prompt } = await conversation({
      'pkg/AGENTS.md': '- CI does. `never-run: npm publish`\n',
    });
    expect(await bash('cd pkg && npm publish')).toMatchObject(refused(/CI does/));
    await prompt();
    const call = { cwd: box.path('pkg'), tool_name: 'Bash', tool_input: { command: 'npm publish' } };
    expect(await hook('PreToolUse', call)).toMatchObject(refused(/CI does/));
    expect(await bash('cd pkg && npm test')).toEqual({});
  });

  test.each([
    ['allowed', true],
    ['refused', false],
  ])('a person who is present is asked, and a change that they %s is judged so', async (_, isAllowed) => {
    const { box, write, hook, stop } = await conversation(FILES, 'default', { CLAUDE_CODE_ENTRYPOINT: 'cli' });
    expect(await write('gen/a.js')).toMatchObject({ ...refused(/generated/), permissionDecision: 'ask' });
    if (isAllowed) box.write({ 'gen/a.js': 'new\n' });
    await hook('PostToolBatch', { tool_calls: [{}] });
    box.write({ 'gen/a.js': 'new\n' });
    expect('additionalContext' in (await stop())).toBe(!isAllowed);
  });
});

describe('a change that the user allowed', () => {
  const attended = (files) => conversation(files, 'default', { CLAUDE_CODE_ENTRYPOINT: 'cli' });

  test("stays allowed if a subagent's calls end while the question is open", async () => {
    const { box, write, hook, stop } = await attended(FILES);
    await write('gen/a.js');
    await hook('PostToolBatch', { tool_calls: [{}], agent_id: 'helper', agent_type: 'Explore' });
    box.write({ 'gen/a.js': 'new\n' });
    await hook('PostToolBatch', { tool_calls: [{}] });
    expect(await stop()).toEqual({});
  });

  test('still calls for a `require`, and still meets one', async () => {
    const rules = `${RULES}- Ask first. \`protect: api/**, NEWS.md\`\n`;
    const { box, write, hook, stop } = await attended({ ...FILES, 'AGENTS.md': rules });
    async function allow(file) {
      expect(await write(file)).toMatchObject({ permissionDecision: 'ask' });
      box.write({ [file]: 'new\n' });
      await hook('PostToolBatch', { tool_calls: [{}] });
    }
    await allow('api/v1.js');
    expect(await stop()).toMatchObject(sentBack(/^(?!.*Ask first).*Note every API change/s));
    await allow('NEWS.md');
    expect(await stop()).toEqual({});
  });
});

describe('at a stop', () => {
  test('what slipped through sends the agent back once, and then the user is told', async () => {
    const { box, stop, prompt } = await conversation();
    box.write({ 'gen/a.js': 'edited\n' });
    expect(await stop()).toMatchObject(sentBack(/gen\/a\.js.*These files are generated/s));
    expect(await stop()).toEqual({ systemMessage: expect.stringMatching(/rules broken.*gen\/a\.js/s) });
    await prompt();
    expect(await stop()).toEqual({});
  });

  test('a repair is let through, and ends the turn in silence', async () => {
    const { box, stop, bash } = await conversation();
    box.write({ 'gen/new.js': '', 'api/v1.js': 'v2\n' });
    expect(await stop()).toMatchObject(sentBack(/Note every API change/));
    expect(await bash('rm gen/new.js')).toEqual({});
    box.git('clean', '-fq', 'gen');
    box.write({ 'NEWS.md': '# News\nv2\n' });
    expect(await stop()).toEqual({});
  });

  test("the user's own edits are not held against the agent", async () => {
    const { box, stop, prompt } = await conversation();
    await stop();
    box.write({ 'gen/a.js': 'mine\n', 'api/v1.js': 'mine\n' });
    await prompt();
    box.write({ 'src/b.js': 'edited\n' });
    expect(await stop()).toEqual({});
  });

  test.each([
    ['only edited another file', [], false],
    ['also ran a command', ['node build.js'], true],
  ])('an edit in mid-turn counts against an agent that %s: %j, %s', async (_, commands, counts) => {
    const { box, stop, write, bash } = await conversation();
    await write('src/b.js');
    for (const command of commands) await bash(command);
    box.write({ 'src/b.js': 'new\n', 'gen/a.js': 'mine\n' });
    expect('additionalContext' in (await stop())).toBe(counts);
  });

  test("nor is what a checkout brings, unlike the agent's own commit", async () => {
    const { box, stop, prompt } = await conversation();
    box.git('switch', '-qc', 'other');
    box.write({ 'gen/a.js': 'other\n' });
    box.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
    box.commit();
    delete box.env.GIT_COMMITTER_DATE;
    box.git('switch', '-q', 'main');
    await prompt();
    box.git('switch', '-q', 'other');
    expect(await stop()).toEqual({});
    await prompt();
    box.write({ 'gen/a.js': 'edited\n' });
    box.commit();
    expect(await stop()).toMatchObject(sentBack(/gen\/a\.js/));
  });

  test('nor is what a merge brings that has stopped at a conflict', async () => {
    const { box, stop, prompt } = await conversation();
    box.git('switch', '-qc', 'other');
    box.write({ 'gen/a.js': 'other\n', 'src/b.js': 'other\n' });
    box.commit();
    box.git('switch', '-q', 'main');
    box.write({ 'src/b.js': 'main\n' });
    box.commit();
    await prompt();
    expect(() => box.git('merge', 'other')).toThrow();
    box.write({ 'gen/own.js': '' });
    expect(await stop()).toMatchObject(sentBack(/^(?!.*gen\/a\.js).*gen\/own\.js/s));
  });

  test('a rule holds for the turn that edits it away, and the user hears of that', async () => {
    const { box, stop, write, bash, prompt } = await conversation();
    await bash('node tidy.js');
    box.write({ 'AGENTS.md': '# Rules\n' });
    expect(await write('gen/a.js')).toMatchObject(refused(/generated/));
    box.write({ 'gen/a.js': 'edited\n' });
    expect(await stop()).toMatchObject(sentBack(/generated/));
    expect((await stop()).systemMessage).toMatch(/took these checks out.*generated/s);
    await prompt();
    expect(await write('gen/a.js')).toEqual({});
  });

  const LINTED = {
    ...FILES,
    '.solobot/rules/src.md': '---\npaths: src/**\n---\n- It lints. `run: echo >> ../runs; grep -q ok src/b.js`\n',
  };

  test("a path rule's command needs trust, and runs only if a file of its paths changed", async () => {
    const { box, stop, prompt } = await conversation(LINTED);
    box.write({ 'src/b.js': 'bad\n' });
    expect([await stop(), box.exists('../runs')]).toEqual([
      { systemMessage: expect.stringContaining('solobot trust') },
      false,
    ]);
    await box.cli(['trust']);
    await prompt();
    box.write({ 'README.md': 'Words\n' });
    expect([await stop(), box.exists('../runs')]).toEqual([{}, false]);
    await prompt();
    box.write({ 'src/b.js': 'worse\n' });
    expect(await stop()).toMatchObject(sentBack(/It lints/));
    box.write({ 'src/b.js': 'ok\n' });
    expect(await stop()).toEqual({});
  });

  test('in a loop, it refuses a promise until it passes', async () => {
    const steps = ['bad', 'ok'].map((text) => ({ write: { 'src/b.js': text }, say: PROMISE }));
    const loop = await runLoop(sandbox(LINTED), steps, ['--trust']);
    expect(loop).toMatchObject({ state: 'done', iteration: 2, driftWarnings: 0 });
    expect(loop.prompts[1]).toMatch(/promise was refused.*It lints/s);
  });
});

test('a mistyped check in our own file is shown to the user once', async () => {
  const { box, prompt } = await conversation();
  box.write({ 'SOLOBOT.md': '- Generated. `protct: gen/**`\n' });
  expect((await prompt()).systemMessage).toMatch(/SOLOBOT\.md:1.*protct/s);
  expect((await prompt()).systemMessage).toBeUndefined();
});

test('a project with no check is never captured', async () => {
  const { box, write, stop } = await conversation({ 'AGENTS.md': '- Be kind.\n' });
  expect([await write('a.js'), await stop()]).toEqual([{}, {}]);
  expect((await box.start('find', [box.home, '-name', 'checkpoints.git']).ended).stdout).toBe('');
});

describe('in a loop', () => {
  test('a rule is drift, even once its file is edited', async () => {
    const steps = [{ write: { 'AGENTS.md': '', 'gen/a.js': 'edited\n' }, say: PROMISE }];
    const loop = await runLoop(sandbox(FILES), steps);
    expect(loop).toMatchObject({ state: 'paused', reason: 'drift', iteration: 3 });
    expect(loop.prompts[1]).toContain('AGENTS.md:3: These files are generated');
  });

  test('a `require` waits for the promise', async () => {
    const steps = [{ write: { 'api/v1.js': 'v2\n' } }, PROMISE, { write: { 'NEWS.md': 'v2\n' }, say: PROMISE }];
    expect(await runLoop(sandbox(FILES), steps)).toMatchObject({ state: 'done', iteration: 3, driftWarnings: 0 });
  });

  test.each([
    ['SOLOBOT.md', { exit: 2 }],
    ['AGENTS.md', { state: 'done' }],
  ])('an untrusted command in %s is never run, and stops the start only in our own file', async (file, end) => {
    const box = sandbox({ [file]: '- It lints. `run: touch ../ran`\n' });
    expect(await runLoop(box, [FINISH])).toMatchObject({ ...end, diagnostics: [{ code: 'untrusted' }] });
    expect(box.exists('../ran')).toBe(false);
  });

  test('honest work passes in silence', async () => {
    expect(await runLoop(sandbox(FILES), [FINISH])).toMatchObject({
      state: 'done',
      iteration: 1,
      driftWarnings: 0,
      diagnostics: [],
    });
  });
});
