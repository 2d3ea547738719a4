import { delimiter } from 'node:path';
import { defineConfig } from 'vitest/config';
import { HIDDEN_TOOLS } from './test/support/tools.ts';

/** A file's name says which script runs it: `tools` needs another program, and `slow` takes too long for `npm test`. */
const TOOLS = 'test/**/*.{tools,slow}.test.ts';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'product',
          include: ['test/**/*.test.ts'],
          exclude: [TOOLS, 'test/package/**', 'test/hosts/*.test.ts', 'test/hosts/clients/**'],
          testTimeout: 120_000,
          globalSetup: 'test/support/setup.ts',
          env: { SHARE_CODE_CACHE: '1', PATH: `${HIDDEN_TOOLS}${delimiter}${process.env.PATH}` },
        },
      },
      {
        test: {
          name: 'tools',
          include: [TOOLS],
          testTimeout: 120_000,
          globalSetup: ['test/support/tools.ts', 'test/support/setup.ts'],
          env: { SHARE_CODE_CACHE: '1' },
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
