import { execSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { scriptedAgent } from '../support/agent.ts';

const INVARIANTS = '.solobot/planmem/invariants.md';
export const FILES = {
  [INVARIANTS]: '## Must Not\n- Touch it. `protect: kept.txt`\n## Must Have\n- It lints. `run: sh lint.sh`\n',
  'lint.sh': 'true\n',
  'kept.txt': 'as it was\n',
};
export const PAUSE = '<blocked>Wait.</blocked>';

/** Runs a shell line in the folder that holds the project. */
export const sh = (box, line) => execSync(line, { cwd: box.base, env: box.env, encoding: 'utf8', stdio: 'pipe' });

/** Leaves a trusted plan, and a paused loop whose agent has edited a protected file. */
export async function pausedLoop(box, cwd = '.', step = {}) {
  const { command } = scriptedAgent(box, [{ write: { 'kept.txt': 'changed\n' }, say: PAUSE, ...step }]);
  const loop = await box.json(['run', 'Do it', '--trust', '--verify', 'test -f lint.sh', '--agent-cmd', command], {
    cwd,
  });
  expect(loop).toMatchObject({ state: 'paused', reason: 'blocked' });
}

export async function expectItsLoop(box, cwd) {
  const { reason, findings } = await box.json(['status'], { cwd });
  expect([reason, findings.map(({ code }) => code)]).toEqual(['blocked', ['protect']]);
  expect((await box.json(['trust'], { cwd })).trusted).toEqual([]);
}

export async function expectNothingInherited(box, cwd) {
  expect((await box.json(['status'], { cwd })).reason).not.toBe('blocked');
  const { diagnostics } = await box.json(['run', 'Go', '--max', '1', '--agent-cmd', 'true'], { cwd });
  expect(diagnostics.map(({ code }) => code)).toContain('untrusted');
  expect((await box.json(['rewind', '0'], { cwd })).exit).toBe(2);
}

/** Another project with the same plan, whose `lint.sh` leaves a trace. */
export function putAnother(box, folder = 'project', git = true) {
  const files = { ...FILES, 'lint.sh': `touch "${box.base}/ran"\n`, 'theirs.txt': 'theirs\n' };
  box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`../${folder}/${name}`, text])));
  if (git) sh(box, `cd ${folder} && git init -q && git add -A && git commit -qm Other`);
}

export const stateFolders = (box) =>
  readdirSync(box.path('~/.solobot/state')).filter((name) => /-[\da-f]{24}$/.test(name));
