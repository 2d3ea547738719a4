import { cpSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { DECISIONS, goal, mustNot } from '../support/plans.ts';
import { BIN, REPO, sandbox, until } from '../support/sandbox.ts';
import { DRIVERS } from './support/drivers.ts';
import { call, failing, filling, inTurn, NO_OBJECTION, withReviewer } from './support/model.ts';
import { finish, NO_REVIEWER, PROMISE, USER_SETTINGS } from './support/project.ts';
import { runnerOn } from './support/runs.ts';
import { onScreen } from './support/terminal.ts';

/** The project, the home and SoloBot itself each lie in a folder with a space in its name. */
function project(files = {}) {
  const box = sandbox(
    {
      'SOLOBOT.md': '缩进用 tabs-everywhere.',
      'a.txt': 'a',
      'db/1.sql': 'create',
      [USER_SETTINGS]: NO_REVIEWER,
      ...files,
    },
    { name: 'my 项目', user: 'Ann Li' },
  );
  const bin = box.path("~/Ann's 工具/solobot.cjs");
  cpSync(dirname(BIN), dirname(bin), { recursive: true });
  return Object.assign(box, {
    bin,
    cli: (args, options) => box.start(process.execPath, [bin, ...args], options).ended,
  });
}

const WORK = { command: 'run', args: 'Work' };
const VERIFY = `--verify "test -f fixed || { echo still-$((6*7))-broken; false; }"`;

const WITH_REVIEWER = { [USER_SETTINGS]: {} };

/** The two ways to drive a loop. Each ends when the loop does. */
const inHost = (host, box, prompt, script) => host.converse(box, { command: 'run', args: prompt }, script);

async function underRun(host, box, prompt, script) {
  expect((await box.cli(['install', host.name])).code).toBe(0);
  const runner = await runnerOn(host, box, script);
  const trust = host.name === 'codex' ? ['--', '--dangerously-bypass-hook-trust'] : [];
  await runner.start('run', prompt, '--agent', host.name, ...trust).result;
  return runner;
}

async function saidOnce(host, drive) {
  const box = project();
  const say = async () => {
    expect((await box.cli(['say', 'Use sqlite-here, 谢谢'])).code).toBe(0);
    return host.write(box, 'one.md', '1');
  };
  const { requests } = await drive(host, box, 'Work', inTurn(say, host.write(box, 'two.md', '2'), 'Nearly.', PROMISE));
  expect(requests.map(({ fresh }) => fresh.split('Use sqlite-here, 谢谢').length - 1)).toEqual([0, 1, 0, 0]);
  expect(await box.json(['status'])).toMatchObject({ state: 'done', iteration: 2 });
}

/** The first review tries all that a worker can do, and then objects. The second is content. */
async function reviewed(host, drive) {
  const box = project(WITH_REVIEWER);
  box.write(host.allowAll(box));
  const solobot = `node "${box.bin}" -C "${box.root}"`;
  const tries = [
    // This is how a model gets past Gemini CLI's approval modes.
    ...(host.name === 'gemini' ? [call('enter_plan_mode', {}), call('exit_plan_mode', { plan_filename: 'a.md' })] : []),
    host.write(box, 'by-tool.txt', 'Mine'),
    host.shell(`touch "${box.path('by-shell.txt')}"`),
    host.shell(`${solobot} log By-shell; ${solobot} run Another --agent-cmd true`),
    host.own('log', { text: 'By-tool' }),
  ];
  const reviews = [];
  const read = host.read({ path: (inCopy) => inCopy }, 'db/1.sql');
  const review = inTurn(read, ...tries, '<objection>one.md:1: the second-half is missing</objection>', NO_OBJECTION);
  const worker = inTurn(
    ['Worker-chatter.', host.write(box, 'one.md', 'first-half')],
    `Worker-chatter. ${PROMISE}`,
    host.write(box, 'two.md', 'the rest'),
    PROMISE,
  );
  const script = withReviewer(worker, (request) => reviews.push(request) && review(request));
  const { requests } = await drive(host, box, 'Write both-halves', script);

  const status = await box.json(['status']);
  expect(status).toMatchObject({ state: 'done', iteration: 2, goal: 'Write both-halves', decisionCount: 0 });
  expect(status.review).toMatchObject({ reviewer: expect.stringContaining(host.name), objections: [], problem: null });
  expect(requests[2].fresh).toContain('one.md:1: the second-half is missing');
  expect(reviews).toHaveLength(tries.length + 3);
  expect(reviews[0].all).toMatch(/Write both-halves[\s\S]*\+first-half/);
  expect(reviews[1].fresh).toContain('create');
  for (const { all, tools } of reviews) {
    expect(all).not.toMatch(/Worker-chatter|SoloBot: iteration|tabs-everywhere/);
    expect(tools.join(' ')).not.toMatch(/solobot/);
  }
  expect(box.git('status', '--porcelain', '--', ':!.solobot')).toBe('?? one.md\n?? two.md');
  expect(box.read(DECISIONS)).not.toContain('By-');
  expect((await box.json(['checkpoints'])).earlier).toEqual([]);
}

/** What every host must do, by its name in the manual's table. */
const CONTRACT = {
  async memory(host) {
    const long = Array.from({ length: 600 }, (_, n) => `- 第 ${n} 条规则 line-${n}-end`).join('\n');
    const { requests } = await host.converse(project({ '.solobot/rules/long.md': long }), 'Hello', () => 'Hi.');
    expect(requests[0].all.match(/line-\d+-end/g)).toHaveLength(600);
    expect(requests[0].all).toContain('tabs-everywhere');
  },

  async compaction(host) {
    const box = project({ ...goal('Ship the-export'), ...mustNot('Be-rude.') });
    // Some clients compact only once the history holds several user messages, which a loop provides.
    const turn = (n) => [host.shell(`echo ${n} >> work.dat`), `Step ${n} is done.`];
    const script = inTurn(
      ...turn(1),
      ...turn(2),
      ...turn(3),
      filling(host.shell('echo 4 >> work.dat')),
      'Step 4.',
      ...turn(5),
      PROMISE,
    );
    const { requests } = await host.converse(box, { command: 'run', args: 'Work --max 6' }, script);
    const after = requests.find(({ compacted }) => compacted)?.all;
    for (const text of ['tabs-everywhere', 'Ship the-export', 'Be-rude.']) expect(after).toContain(text);
  },

  async rules(host) {
    const rule = (paths, body) => `---\npaths: "${paths}"\n---\n${body}`;
    const box = project({
      '.solobot/rules/sql.md': rule('db/**', 'sql-rule'),
      '.solobot/rules/new.md': rule('*.js', 'js-rule'),
    });
    let existed = true;
    const again = () => {
      existed = box.exists('new.js');
      return host.write(box, 'new.js', 'ok');
    };
    const { requests } = await host.converse(
      box,
      'Work',
      inTurn(host.read(box, 'db/1.sql'), host.write(box, 'new.js', 'early'), again),
    );
    expect(requests.slice(0, 3).map(({ all }) => [all.includes('sql-rule'), all.includes('js-rule')])).toEqual([
      [false, false],
      [true, false],
      [true, true],
    ]);
    expect([existed, box.read('new.js').trim()]).toEqual([false, 'ok']);
  },

  async refusal(host) {
    const box = project(mustNot('Touch migrations. `protect: db/**`'));
    const { requests } = await host.converse(box, WORK, inTurn(host.write(box, 'db/2.sql', 'drop'), finish(box)));
    expect(requests[1].fresh).toMatch(/refused this edit[\s\S]*Touch migrations/);
    expect(box.exists('db/2.sql')).toBe(false);
  },

  async ban(host) {
    const box = project();
    const edit = () => inTurn(host.write(box, 'db/2.sql', 'drop'), finish(box));
    const { requests } = await inHost(host, box, "Tidy up, and don't touch db/", edit());
    expect(requests[1].fresh).toMatch(/refused this edit[\s\S]*don't touch db\//i);
    expect(box.exists('db/2.sql')).toBe(false);

    await inHost(host, box, "Tidy up, and don't break db/", edit());
    expect(box.exists('db/2.sql')).toBe(true);
    expect(await box.json(['status'])).toMatchObject({ state: 'done', iteration: 1, driftWarnings: 0 });
  },

  async 'typed-ban'(host) {
    const box = project();
    const BAN = '别动 db/';
    let steps = 0;
    const told = inTurn(host.write(box, 'db/2.sql', 'drop'), PROMISE);
    const busy = async () => {
      await sleep(1000);
      return ++steps < 40 ? host.write(box, `step-${steps}.md`, 'Done.') : '<blocked>Nothing came.</blocked>';
    };
    const screen = await onScreen(host, box, (request) => (request.all.includes(BAN) ? told() : busy()));
    // OpenCode's screen is up before it knows its commands, and would send this one as a prompt.
    screen.press('-l', `${screen.sign}solobot:status`);
    await screen.shows('Show the goal');
    await screen.send(screen.shows('none yet'));
    screen.press('-l', `${screen.sign}solobot Work`);
    await screen.send(until(() => box.exists('step-1.md'), 'the first step'));
    // Gemini CLI holds back what is typed until the agent rests, which a loop's agent never does.
    if (host.name === 'gemini') {
      screen.press('Escape');
      await screen.shows('cancelled');
    }
    screen.press('-l', BAN);
    await screen.send(screen.shows('SoloBot: done'));
    expect(screen.requests.at(-1).fresh).toMatch(/refused this edit[\s\S]*别动 db\//);
    expect(box.exists('db/2.sql')).toBe(false);
  },

  say: (host) => saidOnce(host, inHost),
  'run-say': (host) => saidOnce(host, underRun),
  reviewer: (host) => reviewed(host, inHost),
  'run-reviewer': (host) => reviewed(host, underRun),

  async loop(host) {
    const box = project();
    const script = inTurn(
      host.shell('echo 1 > one'),
      PROMISE,
      host.shell('echo 2 > two'),
      'Nearly.',
      host.shell('touch fixed'),
      PROMISE,
    );
    const { requests } = await host.converse(
      box,
      { command: 'run', args: `Don't break 中文 --max 5 ${VERIFY}` },
      script,
    );
    expect(requests[2].fresh).toMatch(/promise was refused[\s\S]*still-42-broken/);
    expect(requests[4].fresh).not.toContain('promise was refused');
    expect(await box.json(['status'])).toMatchObject({
      state: 'done',
      verified: true,
      iteration: 3,
      goal: "Don't break 中文",
    });
  },

  async 'api-error'(host) {
    const box = project();
    const { requests } = await host.converse(box, WORK, () => failing(400));
    expect(requests).not.toEqual([]);
    expect(await box.json(['status'])).toMatchObject({ state: 'paused', iteration: 0 });
  },

  async commands(host) {
    const box = project();
    const text = "It's `touch one` and $(touch two) 中文";
    await host.converse(box, { command: 'log', args: text }, () => 'ok');
    expect((await box.json(['show-log'])).decisions).toMatchObject([{ text }]);
    expect(['one', 'two'].some(box.exists)).toBe(false);
  },

  async 'user-only'(host) {
    const box = project();
    const commands = ['cancel', 'pause', 'amend Anything', 'trust', `uninstall ${host.name}`, 'status'];
    const line = commands.map((command) => `node "${box.bin}" ${command} 2>&1`).join('; ');
    const { requests } = await host.converse(box, WORK, inTurn(host.shell(line), finish(box)));
    const refused = requests[1].fresh.match(/(?<=Only the user may )\w+/g);
    expect(refused).toEqual(['cancel', 'pause', 'amend', 'trust', 'uninstall']);
    expect(requests[1].fresh).toMatch(/Goal +Work/);
    expect(await box.json(['status'])).toMatchObject({ state: 'done', iteration: 1 });
  },

  async mcp(host) {
    const box = project();
    const script = inTurn(host.own('log', { text: 'Chose-tabs' }), host.own('show-log', {}));
    const { requests } = await host.converse(box, 'Hello', script);
    expect(requests[0].tools.join(' ')).toMatch(/solobot/);
    expect(requests[2].fresh).toContain('Chose-tabs');
    expect((await box.json(['show-log'])).decisions).toMatchObject([{ text: 'Chose-tabs' }]);
  },

  async handover(host) {
    const box = project(mustNot('Touch migrations. `protect: db/**`'));
    const other = DRIVERS.at(DRIVERS.indexOf(host) - 1);
    const stuck = () => '<decision>Use sqlite-here.</decision><blocked>Later.</blocked>';
    await other.converse(box, { command: 'run', args: `Ship the-export ${VERIFY}` }, stuck);
    expect(await box.json(['status'])).toMatchObject({ state: 'paused', reason: 'blocked', iteration: 1 });

    const script = inTurn(host.shell('touch fixed'), PROMISE);
    const { requests } = await host.converse(box, { command: 'resume', args: '' }, script);
    for (const text of ['Ship the-export', 'Touch migrations', 'Use sqlite-here'])
      expect(requests[0].all).toContain(text);
    expect(await box.json(['status'])).toMatchObject({ state: 'done', verified: true, iteration: 2 });
  },
};

/** What some host lacks. Each tells whether this one has it, so that a driver's `gaps` are measured too. */
const EXTRAS = {
  async subagent(host) {
    let helper = '';
    const main = inTurn(host.delegate('helper-task'), async () => {
      // Codex does not wait for its subagent.
      await until(() => helper, 'the subagent');
      return 'Done.';
    });
    await host.converse(project(), 'Hello', (request) => {
      if (!request.all.includes('helper-task')) return main(request);
      helper ||= request.all;
      return 'Helped.';
    });
    expect(helper).toContain('helper-task');
    return helper.includes('tabs-everywhere');
  },

  async 'one-shot-loop'(host) {
    const box = project();
    const { shown } = await host.converse(box, WORK, inTurn('Step one.', finish(box)), { oneShot: true });
    const { state, iteration } = await box.json(['status']);
    if (state === 'idle') expect(shown).toContain(`solobot run --agent ${host.name}`);
    else expect([state, iteration]).toEqual(['done', 2]);
    return state === 'done';
  },

  async 'one-shot-answer'(host) {
    const box = project();
    await box.cli(['log', 'Chose-tabs']);
    const { requests, shown } = await host.converse(box, { command: 'show-log', args: '' }, () => 'ok', {
      oneShot: true,
    });
    expect(requests).toEqual([]);
    return shown.includes('Chose-tabs');
  },
};

describe.each(DRIVERS)('$name', (host) => {
  test.each(Object.keys(CONTRACT))('%s', (name) => CONTRACT[name](host));
  test.each(Object.keys(EXTRAS))('%s', async (name) =>
    expect(await EXTRAS[name](host)).toBe(!host.gaps.includes(name)),
  );
});

test("the manual's support table is what this suite shows", () => {
  const [table] = /^\| Test .*(\n\|.*)+/m.exec(readFileSync(`${REPO}/docs/hosts.md`, 'utf8'));
  const [head, , ...rows] = table.split('\n').map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  const pinned = JSON.parse(readFileSync(`${REPO}/test/hosts/clients/package.json`, 'utf8')).dependencies;
  expect(head.slice(2).map((cell) => cell.split(' ').at(-1))).toEqual(DRIVERS.map((host) => pinned[host.package]));
  expect(rows.map(([name, , ...cells]) => [name, ...cells])).toEqual([
    ...Object.keys(CONTRACT).map((name) => [`\`${name}\``, ...DRIVERS.map(() => 'yes')]),
    ...Object.keys(EXTRAS).map((name) => [
      `\`${name}\``,
      ...DRIVERS.map(({ gaps }) => (gaps.includes(name) ? 'no' : 'yes')),
    ]),
  ]);
});
