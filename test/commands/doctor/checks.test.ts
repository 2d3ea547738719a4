import { expect, test } from 'vitest';
import { ALL_DIALECTS, rule } from '../../memory/support.ts';
import { runLoop } from '../../support/agent.ts';
import { sandbox } from '../../support/sandbox.ts';
import { examine } from './support.ts';

test('doctor gives the span for each plain ban, and pasting it makes the check', async () => {
  const bullets = [
    '- Never edit `gen/`.',
    '- Do not add new dependencies',
    '- 不要修改 vendor/ 目录。',
    '- Prefer small functions.',
    '- Do not edit `gen/` unless asked.',
    '- Never edit `vendor/`. `protect: vendor/`',
    '- Do not modify these files:',
    '  - `schema.sql`',
    '- `docs/`',
  ];
  const files = { 'gen/a.ts': '', 'vendor/a.c': '', 'schema.sql': '', 'docs/a.md': '', 'pkg/out/a.js': '' };
  const box = sandbox({
    ...files,
    'AGENTS.md': bullets.join('\n'),
    'pkg/AGENTS.md': '- Never edit `out/`.',
  });
  const { findings, exit } = await examine(box);
  expect(findings.map(({ code, file, line, fix }) => `${code} ${file}:${line} ${fix}`)).toEqual([
    'unchecked-ban AGENTS.md:1 To enforce it, end the bullet with: `protect: gen/`',
    'unchecked-ban AGENTS.md:2 To enforce it, end the bullet with a full stop and: `no-new-dependencies`',
    'unchecked-ban AGENTS.md:3 To enforce it, end the bullet with: `protect: vendor/`',
    'unchecked-ban AGENTS.md:8 To enforce it, end the bullet with a full stop and: `protect: ./schema.sql`',
    'unchecked-ban pkg/AGENTS.md:1 To enforce it, end the bullet with: `protect: out/`',
  ]);
  expect(exit).toBe(0);

  for (const { file, line, fix } of findings) {
    const lines = box.read(file).split('\n');
    lines[line - 1] += `${fix.includes('full stop') ? '.' : ''} ${fix.slice(fix.indexOf('`'))}`;
    box.write({ [file]: lines.join('\n') });
  }
  expect((await examine(box)).found).toEqual([]);
  expect((await box.json(['explain', 'pkg/out/a.js'])).checks).toMatchObject([{ check: 'protect: out/' }]);
});

test("doctor names look-alikes, dead patterns and the project's commands, which trust then grants", async () => {
  const box = sandbox({
    ...ALL_DIALECTS,
    'src/a.ts': '',
    'gen/a.ts': '',
    '@policy/SOLOBOT.md': '- Scan. `run: scan it` `protect: none/**`',
    '~/.solobot/SOLOBOT.md': '- Mine. `run: my lint` `protect: none/**`',
    'AGENTS.md': '- CI installs with `run: npm ci`.\n- Generated. `protct: gen/**`\n- Gone. `protect: old/**`',
    '.solobot/rules/src.md': rule('paths: src/**', '- Lint. `run: npm run lint`\n- Generated. `protect: gen/**`'),
  });
  expect((await examine(box)).found).toEqual([
    'warning bad-check AGENTS.md:2',
    'warning dead-pattern AGENTS.md:3',
    'warning dead-pattern .solobot/rules/src.md:5',
    'warning untrusted .solobot/rules/src.md:4',
    'info not-a-check AGENTS.md:1',
  ]);
  const untrusted = async () => (await box.json(['explain', 'src/a.ts'])).checks.map((check) => check.untrusted);
  expect(await untrusted()).toEqual([false, false, true]);
  expect((await box.json(['trust'])).trusted).toMatchObject([{ effect: 'runs `npm run lint`', line: 4 }]);
  expect(await untrusted()).toEqual([false, false, false]);
});

test('explain gives the checks of rules, of the plan and of the loop that guard a path, and no others', async () => {
  const box = sandbox({
    'api/a.ts': '',
    'SOLOBOT.md':
      '- Generated. `protect: gen/**`\n- Note it. `require: NEWS.md when api/**`\n- Few packages. `no-new-dependencies`',
    '.solobot/rules/web.md': rule('paths: web/**', '- No logs. `forbid: /console/`'),
    '.solobot/planmem/invariants.md': '- Nothing left to do. `forbid: /TODO/ in api/**`',
  });
  await runLoop(box, [{ say: 'Thinking.' }], ['--protect', 'api/**', '--max-iterations', '1']);
  const guards = async (path) =>
    (await box.json(['explain', path])).checks.map(({ from, check, file, line }) => [from, check, file, line]);
  expect(await guards('api/a.ts')).toEqual([
    ['rule', 'require: NEWS.md when api/**', 'SOLOBOT.md', 2],
    ['plan', 'forbid: /TODO/ in api/**', '.solobot/planmem/invariants.md', 1],
    ['loop', 'protect: api/**', null, null],
  ]);
  expect(await guards('web/package.json')).toEqual([
    ['rule', 'no-new-dependencies', 'SOLOBOT.md', 3],
    ['rule', 'forbid: /console/', '.solobot/rules/web.md', 4],
  ]);
  expect((await box.cli(['explain', 'gen/a.ts'])).stdout).toContain(
    'Checks that guard gen/a.ts:\n  `protect: gen/**` (SOLOBOT.md:1, always)\n    Generated. `protect: gen/**`\n',
  );
  await box.cli(['cancel']);
  expect((await guards('api/a.ts')).map(([from]) => from)).toEqual(['rule', 'plan']);
});
