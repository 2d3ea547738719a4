import { build } from 'esbuild';

await build({
  entryPoints: ['src/main/bin.ts'],
  outfile: 'dist/solobot.cjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  banner: { js: '#!/usr/bin/env node' },
});
