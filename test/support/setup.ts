// Vitest's global set-up for `npm test` and `npm run test:tools`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_NAMES, HIDDEN_CLIENTS, HIDDEN_TOOLS, TOOL_NAMES } from './tools.ts';

export default function setup() {
  // The home of shared-code-cache.cjs. The cache is kept only where SoloBot has been used.
  mkdirSync(join(import.meta.dirname, '../../build/test/home/.solobot/state/used'), { recursive: true });

  mkdirSync(HIDDEN_CLIENTS, { recursive: true });
  for (const name of CLIENT_NAMES) {
    const script = `#!/bin/sh\necho 'This test has no ${name}.' >&2\nexit 127\n`;
    writeFileSync(join(HIDDEN_CLIENTS, name), script, { mode: 0o755 });
  }

  mkdirSync(HIDDEN_TOOLS, { recursive: true });
  for (const name of TOOL_NAMES) {
    const script = `#!/bin/sh\necho 'A test that needs ${name} belongs in a *.tools.test.ts file.' >&2\nexit 127\n`;
    writeFileSync(join(HIDDEN_TOOLS, name), script, { mode: 0o755 });
  }
}
