// Plays one step of the script that `scriptedAgent` in agent.ts wrote.
import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const folder = process.argv[2];
const steps = JSON.parse(readFileSync(join(folder, 'steps.json'), 'utf8'));
const turn = readdirSync(folder).filter((name) => name.startsWith('prompt-')).length;
writeFileSync(join(folder, `prompt-${turn}`), readFileSync(0));

const step = steps[Math.min(turn, steps.length - 1)];
const { write = {}, sh, say = 'Working on it.', exit = 0 } = typeof step === 'string' ? { say: step } : step;
for (const [file, content] of Object.entries(write)) {
  mkdirSync(dirname(file), { recursive: true });
  if (content === null) rmSync(file, { recursive: true });
  else writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}
if (sh) execSync(sh, { stdio: ['ignore', 2, 2], env: { ...process.env, TURN: turn } });
console.log(say);
process.exitCode = exit;
