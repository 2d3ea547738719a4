import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { goal, mustNot } from '../support/plans.ts';
import { REPO, sandbox } from '../support/sandbox.ts';
import { DRIVERS } from './support/drivers.ts';
import { filling, inTurn } from './support/model.ts';
import { PROMISE } from './support/project.ts';

const project = (files = {}) =>
  sandbox(
    { 'SOLOBOT.md': '缩进用 tabs-everywhere.', 'a.txt': 'a', 'db/1.sql': 'create', ...files },
    { name: 'my 项目' },
  );

const VERIFY = `--verify "test -f fixed || { echo still-$((6*7))-broken; false; }"`;

/** What every host must do, by the name that the manual's table and a driver's `gaps` use. */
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
    const turn = (n) => [host.shell(`echo ${n} >> work.log`), `Step ${n} is done.`];
    const script = inTurn(
      ...turn(1),
      ...turn(2),
      ...turn(3),
      filling(host.shell('echo 4 >> work.log')),
      'Step 4.',
      ...turn(5),
      PROMISE,
    );
    const input = host.gaps.loop ? 'Work' : { command: 'run', args: 'Work --max 6' };
    const alone = inTurn(host.shell('true'), filling(host.shell('echo 1')), host.shell('echo 2'));
    const { requests } = await host.converse(box, input, host.gaps.loop ? alone : script);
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
    const { requests } = await host.converse(
      box,
      { command: 'run', args: 'Work' },
      inTurn(host.write(box, 'db/2.sql', 'drop'), PROMISE),
    );
    expect(requests[1].fresh).toMatch(/refused this edit[\s\S]*Touch migrations/);
    expect(box.exists('db/2.sql')).toBe(false);
  },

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

  async commands(host) {
    const box = project();
    const text = "It's `touch one` and $(touch two) 中文";
    await host.converse(box, { command: 'log', args: text }, () => 'ok');
    expect((await box.json(['show-log'])).decisions).toMatchObject([{ text }]);
    expect(['one', 'two'].some(box.exists)).toBe(false);
  },

  async mcp(host) {
    const { requests } = await host.converse(project(), 'Hello', () => 'Hi.');
    expect(requests[0].tools.join(' ')).toMatch(/solobot/);
  },

  async handover(host) {
    const box = project();
    await runLoop(
      box,
      ['<decision>Use sqlite-here.</decision><blocked>Later.</blocked>'],
      ['--verify', 'test -f fixed'],
    );
    const { requests } = await host.converse(
      box,
      { command: 'resume', args: '' },
      inTurn(host.shell('touch fixed'), PROMISE),
    );
    expect(requests[0].all).toMatch(/Use sqlite-here[\s\S]*Do the task/);
    expect(await box.json(['status'])).toMatchObject({ state: 'done', verified: true, iteration: 2 });
  },
};

describe.each(DRIVERS)('$name', (host) => {
  test.each(Object.keys(CONTRACT).filter((name) => !host.gaps[name]))('%s', (name) => CONTRACT[name](host));
});

test("the manual's support table is what this suite shows", () => {
  const rows = readFileSync(`${REPO}/docs/hosts.md`, 'utf8')
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .filter(([, name]) => Object.hasOwn(CONTRACT, name?.replaceAll('`', '')));
  const told = rows.map(([, name, , ...cells]) => [
    name.replaceAll('`', ''),
    ...cells.slice(0, -1).map((cell) => cell.startsWith('yes')),
  ]);
  expect(told).toEqual(Object.keys(CONTRACT).map((name) => [name, ...DRIVERS.map(({ gaps }) => !gaps[name])]));
});
