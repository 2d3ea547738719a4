// The entry of solobot.cjs, in dist/ and in the plugin. It is small, since it alone is compiled at every start.
import { loadBundle } from './code-cache.ts';

// The agent has all that it needs in its own bundle.
loadBundle(process.argv[2] === 'cli' ? 'agent.cjs' : 'main.cjs');
