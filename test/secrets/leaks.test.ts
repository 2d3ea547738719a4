import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/config/redact.ts';
import { maskTokens } from '../../src/config/secrets.ts';
import { maskByLine } from '../../src/engine/masking.ts';
import { PROMISE, runLoop, scriptedAgent } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { REPO, sandbox } from '../support/sandbox.ts';

// Made up.
const SECRET = 'Jq4Nf8Tz2Vc6Yb9Lm3';

test("a password in the project's .env reaches no prompt, decision, report or commit", async () => {
  const box = sandbox({ '.gitignore': '.env\n', '.env': `DB_PASSWORD=${SECRET}\n` });
  const write = { 'db.js': `connect("app", "${SECRET}")\n`, 'a.js': 'connect("app")\n' };
  const steps = [{ write, say: `<decision>Logged in with ${SECRET}</decision> ${PROMISE}` }];
  const verify = '. ./.env; echo "401 for $DB_PASSWORD"; test ! -f a.js';
  const { prompts } = await runLoop(box, steps, ['--commit', '--max', '2', '--verify', verify]);
  expect(prompts[1]).toContain('401 for ****');
  expect(box.git('ls-files')).toContain('a.js');
  const { stdout } = await box.cli(['report', '--markdown']);
  const log = box.read('.solobot/planmem/decisions-log.md');
  expect([...prompts, stdout, log, box.git('log', '-p')].join()).not.toContain(SECRET);
});

test.each([
  ['.env.local', `export DB_PASSWORD="${SECRET}" # prod\r\n`, SECRET],
  ['apps/api/.env', `DB_PASSWORD = ${SECRET}&(x\n`, `${SECRET}&(x`],
  ['.env', `DATABASE_URL=postgres://app:${SECRET}%21@db/app\n`, `${SECRET}!`],
])('a value in an untracked %s is known', async (file, text, secret) => {
  const box = sandbox({ '.env.test': '' });
  box.write({ [file]: text });
  expect((await box.json(['log', `Used ${secret} there`])).decision.text).toBe('Used **** there');
});

test('samples, committed files, plain values and other variables are left alone', async () => {
  const box = sandbox({ '.env.test': 'DB_PASSWORD=committed1pass2\n' });
  box.write({ '.env.example': 'API_KEY=sample1value2here\n', '.env': 'DB_PASSWORD=postgres\nMODEL=claude-3-5-sonnet' });
  const text = 'committed1pass2 sample1value2here postgres claude-3-5-sonnet';
  expect(await box.json(['log', text])).toMatchObject({ decision: { text }, diagnostics: [] });
});

test('a stored task is masked before it is cut short', async () => {
  const box = sandbox();
  await runLoop(box, ['Working.'], ['--max', '1'], ['run', `${'word '.repeat(18)}${SECRET} and more`]);
  const { command } = scriptedAgent(box, ['Working.']);
  const { stderr } = await box.cli(['resume', '--max', '2', '--agent-cmd', command], { env: { A_TOKEN: SECRET } });
  expect(stderr).toMatch(/^Task: (word ){18}\*{4}/m);
  expect(stderr).not.toContain('Jq4N');
});

test.each([
  'psql --password X -h db',
  'curl -s -u admin:X https://host/',
  'mysql -u root -pX shop',
  'mysqldump -pX',
  'The password is X.',
  '密钥：X，请勿外传',
  '密码是 X',
])('a password is known by its place: %s', (form) => {
  expect(maskTokens(form.replace('X', SECRET))).toBe(form.replace('X', '****'));
});

test.each([
  'psql --password $DB_PASSWORD_2024 --password-file secrets/db1.txt',
  'curl -u admin:changeme; docker run -u node:group1234567890',
  'mysql -p shop_2024_archive; mkdir -p build2024/output',
  'The password is base64-encoded, and the token is invalid.',
  '密钥：config/rsa2048v2.pem',
])('and this is none: %s', (text) => expect(maskTokens(text)).toBe(text));

test("this repository's source and docs pass unchanged", () => {
  const box = sandbox();
  const files = ['src', 'docs'].flatMap((folder) =>
    readdirSync(join(REPO, folder), { recursive: true }).map((path) => join(REPO, folder, path)),
  );
  const texts = files.filter((file) => /\.(tsx?|md)$/.test(file)).map((file) => readFileSync(file, 'utf8'));
  expect(texts.length).toBeGreaterThan(100);
  const whole = texts.join('\n');
  const kept = new Set(maskSecrets(box, whole).split('\n'));
  expect(whole.split('\n').filter((line) => !kept.has(line))).toEqual([]);
});

test("the agent's live output is masked, and its last line is not lost", async () => {
  const agent = 'printf "plain\\nusing Jq4Nf8"; sleep 0.1; printf "Tz2Vc6Yb9Lm3\\nlast $A_TOKEN"';
  const box = sandbox({ '~/agent.sh': agent });
  const args = ['run', 'Fix it', '--max', '1', '--agent-cmd', 'sh ~/agent.sh'];
  const { stderr } = await box.cli(args, { env: { A_TOKEN: SECRET } });
  expect(stderr).toContain('  │ plain\n  │ using ****\n  │ last ****\n');
});

test('so is a private key, which spans lines', () => {
  const shown = [];
  const around = (body) => `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----\ndone\n`;
  maskByLine(maskTokens, (line) => shown.push(line)).add(around(`${'a9Zk'.repeat(16)}\nAb3=`));
  expect(shown.join('')).toBe(around('****\n****'));
});

test.each(['app.db', '*.db', 'data/**', 'data'])('check says that it cannot see the ignored %s', async (pattern) => {
  const box = sandbox({ '.gitignore': '*.db\ndata/\n', ...mustNot(`Touch it. \`protect: ${pattern}\``) });
  const whenRemoved = await box.cli(['check']);
  box.write({ 'app.db': '1', 'data/a': '1' });
  for (const { code, stdout } of [whenRemoved, await box.cli(['check'])]) {
    expect(stdout).toMatch(/could not be checked[\s\S]*0 errors, 1 warning/);
    expect(code).toBe(0);
  }
});

test('and says nothing where the commit holds the files, or nothing is ignored', async () => {
  const box = sandbox({ 'seed.db': '', 'db/1': '', ...mustNot('Touch it. `protect: seed.db, db/**, later/**`') });
  box.write({ '.gitignore': '*.db\n', 'other.db': '' });
  box.commit();
  expect(await box.json(['check'])).toMatchObject({ findings: [], diagnostics: [] });
});

test('the start message names a withheld key, only if a proof command goes without it', async () => {
  const box = sandbox({
    '~/.solobot/settings.json': { models: { a: { apiUrl: 'http://127.0.0.1/', apiKey: SECRET } } },
  });
  const start = async (env, ...flags) =>
    (await box.cli(['run', 'Fix it', '--max', '1', '--agent-cmd', 'true', ...flags], { env })).stderr;
  const env = { MINE: SECRET };
  expect(await start(env)).not.toContain('Withheld');
  expect(await start(env, '--verify', 'true')).toMatch(/Withheld +MINE: .*MINE=\$MINE/);
  expect(await start(env, '--verify', 'MINE=$MINE true')).not.toContain('Withheld');
  expect(await start({}, '--verify', 'true')).not.toContain('Withheld');
});
