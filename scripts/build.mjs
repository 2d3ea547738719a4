// Builds the command line into dist/ and the Claude Code plugin into plugin/, or with --scratch into build/plugin/.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import { thirdPartyNotices } from './notices.mjs';

const pluginFolder = process.argv.includes('--scratch') ? 'build/plugin' : 'plugin';

const bundle = (entry, outfile, options) =>
  build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    // The same bytes, whether node_modules is a folder or a link.
    preserveSymlinks: true,
    ...options,
  });

await bundle('src/main/bin.ts', 'dist/solobot.cjs', { banner: { js: '#!/usr/bin/env node' } });

const generator = resolve('build/plugin-files.cjs');
await bundle('src/hosts/claude/plugin-files.ts', generator);
const { BUNDLE, pluginFiles } = createRequire(import.meta.url)(generator);

rmSync(pluginFolder, { recursive: true, force: true });
const { metafile } = await bundle('src/main/plugin.ts', join(pluginFolder, BUNDLE), {
  banner: { js: '// @generated from src/main/plugin.ts by `npm run build`. Licences: ../THIRD-PARTY-NOTICES.txt' },
  minify: true,
  legalComments: 'none',
  metafile: true,
});

const files = { ...pluginFiles(), 'THIRD-PARTY-NOTICES.txt': thirdPartyNotices(metafile) };
for (const [name, text] of Object.entries(files)) {
  const file = join(pluginFolder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
copyFileSync('LICENSE', join(pluginFolder, 'LICENSE'));
