import { delimiter } from 'node:path';
import { defineConfig } from 'vitest/config';
import { HIDDEN_CLIENTS, HIDDEN_TOOLS } from './test/support/tools.ts';

// A file's name says which script runs it. `npm run test:tools` runs these two kinds, and `npm test` the others.
/** Needs make, Python, tmux or Chromium. */
const TOOLS = 'test/**/*.tools.test.ts';
/** Starts real test runners, injects faults, or takes more than about 12 seconds. */
const SLOW = 'test/**/*.slow.test.ts';

const withoutTools = {
  testTimeout: 120_000,
  globalSetup: 'test/support/setup.ts',
  env: { SHARE_CODE_CACHE: '1', PATH: [HIDDEN_TOOLS, HIDDEN_CLIENTS, process.env.PATH].join(delimiter) },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'product',
          include: ['test/**/*.test.ts'],
          exclude: [
            TOOLS,
            SLOW,
            'test/package/**',
            'test/hosts/*.test.ts',
            'test/hosts/clients/**',
            'test/proof/runners/**',
            'test/plan/specs/openspec/**',
          ],
          ...withoutTools,
        },
      },
      { test: { name: 'slow', include: [SLOW], ...withoutTools } },
      {
        test: {
          name: 'tools',
          include: [TOOLS],
          testTimeout: 120_000,
          globalSetup: ['test/support/tools.ts', 'test/support/setup.ts'],
          env: { SHARE_CODE_CACHE: '1', PATH: [HIDDEN_CLIENTS, process.env.PATH].join(delimiter) },
        },
      },
      {
        test: {
          name: 'package',
          include: ['test/package/*.test.ts'],
          testTimeout: 120_000,
          globalSetup: 'test/package/installed.ts',
        },
      },
      { test: { name: 'hosts', include: ['test/hosts/*.test.ts'], testTimeout: 900_000 } },
    ],
    maxWorkers: '100%',
  },
});
