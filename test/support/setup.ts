// Vitest's global set-up for `npm test` and `npm run test:tools`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_NAMES, HIDDEN_CLIENTS, HIDDEN_TOOLS, TOOL_NAMES } from './tools.ts';

export default function setup() {
  // The home of shared-code-cache.cjs. The cache is kept only where SoloBot has been used.
  mkdirSync(join(import.meta.dirname, '../../build/test/home/.solobot/state/used'), { recursive: true });

  for (const name of CLIENT_NAMES) hide(HIDDEN_CLIENTS, name, `This test has no ${name}.`);
  for (const name of TOOL_NAMES)
    hide(HIDDEN_TOOLS, name, `A test that needs ${name} belongs in a *.tools.test.ts file.`);
}

function hide(folder, name, message) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\necho '${message}' >&2\nexit 127\n`, { mode: 0o755 });
  if (process.platform === 'win32')
    writeFileSync(join(folder, `${name}.cmd`), `@echo ${message} 1>&2\r\n@exit /b 127\r\n`);
}
