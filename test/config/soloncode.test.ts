import { expect, test } from 'vitest';
import { FINISH, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { list } from './support.ts';

const CONFIG = `solon.logging.appender:
  console: { enable: false }
host: llm.example
soloncode.loop: { stagnationThreshold: 4 }
soloncode:
  maxTurns: 30
  maxSteps: 5
  summaryWindowToken: 60_000
  thinkPrinted: yes
  tools: "read, write"
  models:
    - &base
      model: qwen2.5
      apiUrl: https://\${host}/v1
      description: \${.model} in \${REGION:\${ZONE:east}}
      timeout: PT1M30S
      defaultOptions: { temperature: 1.0, max_tokens: 8_000 }
    - <<: *base
      name: "0123"
      model: 4.10
  mcpServers.notes.command: notes-mcp
  mcpServers:
    notes: { transport: local, timeout: 2m }
  skillPools:
    "@team": \${user.home}/skills
  restApis: {}
solon.env: dev
---
solon.env.on: pro
soloncode.apiRetries: 8
---
solon.env.on: dev | test
soloncode.mcpRetries: 7
`;

const SETTINGS = {
  $schema: 'https://solon.noear.org/soloncode/settings.schema.json',
  general: { sessionWindowSize: 5, activeSkin: 'dark', maxTurns: null },
  loop: { budgetWarningPercent: 60, maxConsecutiveErrors: 2 },
  mountPools: { '@docs': { type: 2, path: './docs/', scope: 'workspace' }, '@bots': { type: 'agents', path: 'b' } },
  lspServers: { go: { command: ['gopls'], enabled: false } },
};

const project = () =>
  sandbox({
    '.soloncode/config.yml': CONFIG,
    '.soloncode/settings.json': SETTINGS,
    '~/.soloncode/settings.json': { lspServers: { go: { command: ['my-gopls'] } } },
  });

test("a SolonCode project's files give their values, and stay as they are", async () => {
  const box = project();
  expect((await list(box)).values).toMatchObject({
    'mcpServers.notes': null,
    'models.qwen2.5': null,
    'mountPools.@team': null,
  });
  await box.cli(['trust']);
  const { values, problems } = await list(box, { env: { ZONE: 'west' } });
  expect(values).toMatchObject({
    'loop.stagnationThreshold': 4,
    'loop.maxConsecutiveErrors': 2,
    'general.maxTurns': 30,
    'general.sessionWindowSize': 5,
    'general.summaryWindowToken': 60_000,
    'general.cliThinkPrinted': true,
    'general.mcpRetries': 7,
    'permission.tools': ['read', 'write'],
    'mcpServers.notes': { type: 'stdio', command: 'notes-mcp', timeout: 120_000 },
    'mountPools.@team': { type: 'SKILLS', path: `${box.home}/skills` },
    'mountPools.@docs': { type: 'FILES', writeable: false },
    'mountPools.@bots': { type: 'AGENTS' },
    'lspServers.go': { command: ['my-gopls'] },
  });
  expect(values['general.apiRetries']).toBe(3);
  expect(problems.filter(({ code }) => code !== 'untrusted')).toMatchObject([
    { line: 26, fix: 'Did you mean "apiServers"?' },
    { code: 'unusable-entry', message: '"lspServers.go" cannot work yet: it has no "extensions".' },
  ]);
  expect(values['models.qwen2.5']).toMatchObject({
    ...{ apiUrl: 'https://llm.example/v1', description: 'qwen2.5 in west', timeout: 90_000 },
    defaultOptions: { temperature: 1, max_tokens: 8000 },
  });
  expect(values['models.0123']).toMatchObject({ model: '4.10', description: '4.10 in west' });
  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
});

test('its untrusted servers and unused keys neither block nor clutter a loop', async () => {
  const box = project();
  expect((await box.json(['context'])).diagnostics).toEqual([]);
  expect(await runLoop(box, [FINISH])).toMatchObject({ state: 'done', diagnostics: [] });
});

test('one bad entry names its cause and leaves the others', async () => {
  const box = sandbox({
    '~/.soloncode/config.yml': `soloncode:
  maxTurns: many
  userAgent: \${UNSET}
  noProxy: \${.proxyHost}
  proxyHost: \${.noProxy}
  mcpServers:
    lspServers:
      go: { command: [gopls] }
    slow: { url: "http://127.0.0.1/", timeout: soon }
    fine: { command: x, arg: y }
`,
  });
  const { values, problems } = await list(box);
  expect(values['mcpServers.fine'].command).toBe('x');
  expect(problems.map(({ line, message, fix }) => `${line} ${message} ${fix}`)).toEqual(
    expect.arrayContaining(
      [
        /^2 .*expected number/,
        /^3 .*UNSET} is not set/,
        /^4 .*without end/,
        /^7 .*Indent "lspServers"/,
        /^9 .*timeout: .*90s/,
        /^10 .*fine.args/,
      ].map((pattern) => expect.stringMatching(pattern)),
    ),
  );
});
