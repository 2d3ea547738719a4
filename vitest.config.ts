import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'product',
          include: ['test/**/*.test.ts'],
          exclude: ['test/package/**', 'test/hosts/*.test.ts', 'test/hosts/clients/**'],
          testTimeout: 120_000,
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
