// The entry of solobot.cjs, in dist/ and in the plugin. It is small, since it alone is compiled at every start.
import { loadBundle } from './code-cache.ts';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
const command = process.argv[2];

// `AbortSignal.any` came in Node 20.3.
if (major < 20 || (major === 20 && minor < 3)) {
  console.error(`error: SoloBot needs Node.js 20.3 or later, and ${process.execPath} is ${process.versions.node}.`);
  console.error('  fix: Install a newer Node.js from https://nodejs.org, and put it first on the PATH.');
  // To a host, a hook's exit code 2 means "block this", which would refuse every prompt and every stop.
  process.exitCode = command === 'hook' ? 1 : 2;
} else {
  // The agent has all that it needs in its own bundle.
  loadBundle(command === 'cli' ? 'agent.cjs' : 'main.cjs');
}
