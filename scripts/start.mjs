// `npm start -- ARGS` sets up, builds and runs solobot. With no arguments it runs the demo.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const repo = fileURLToPath(new URL('..', import.meta.url));
for (const step of [['scripts/setup.mjs'], ['scripts/build.mjs', '--scratch']]) {
  execFileSync(process.execPath, step, { cwd: repo, stdio: ['ignore', 2, 2] });
}

// Ctrl+C reaches solobot from the terminal, and solobot decides what it means.
process.on('SIGINT', () => {});
const solobot = (args, options) =>
  spawnSync(process.execPath, [join(repo, 'dist/solobot.cjs'), ...args], { stdio: 'inherit', ...options }).status ?? 1;

function demo() {
  const scratch = mkdtempSync(join(tmpdir(), 'solobot-demo-'));
  const [cwd, home] = ['shopping-cart', 'home'].map((name) => join(scratch, name));
  cpSync(join(repo, 'examples/shopping-cart'), cwd, { recursive: true });
  cpSync(join(repo, 'examples/scripted-agent.mjs'), join(scratch, 'scripted-agent.mjs'));
  const options = { cwd, env: { ...process.env, HOME: home, USERPROFILE: home, npm_config_update_notifier: 'false' } };
  try {
    console.log('A demo on a scratch copy of examples/shopping-cart. The agent is a script, not a model.\n');
    console.log('$ solobot run "Add percentage discounts" --max 5 --agent-cmd "node ../scripted-agent.mjs"');
    const status = solobot(
      ['run', 'Add percentage discounts', '--max', '5', '--agent-cmd', 'node ../scripted-agent.mjs'],
      options,
    );
    console.log('\n$ solobot report');
    return solobot(['report'], options) || status;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const args = process.argv.slice(2);
process.exitCode = args.length > 0 ? solobot(args, { cwd: process.env.INIT_CWD }) : demo();
