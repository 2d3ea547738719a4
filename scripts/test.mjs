// Installs the dependencies, builds, and runs some of the projects in vitest.config.ts.
// Usage: node scripts/test.mjs PROJECT[,PROJECT] [arguments for vitest]. With SKIP_BUILD=1, it tests the last build.
import { spawnSync } from 'node:child_process';

const [projects, ...forVitest] = process.argv.slice(2);
const chosen = projects.split(',').map((name) => `--project=${name}`);
const steps = [
  ['scripts/setup.mjs'],
  ...(process.env.SKIP_BUILD ? [] : [['scripts/build.mjs', '--scratch']]),
  ['node_modules/vitest/vitest.mjs', 'run', ...chosen, ...forVitest],
];
for (const step of steps) {
  const { status, error } = spawnSync(process.execPath, step, { stdio: 'inherit' });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}
