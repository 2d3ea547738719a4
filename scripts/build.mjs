// Builds the command line into dist/, the Claude Code plugin into plugin/ and the reference pages into docs/.
// With --scratch, the last two go to build/plugin/ and build/docs/.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { build, noticesFor } from './notices.mjs';

const base = process.argv.includes('--scratch') ? 'build' : '.';
const pluginFolder = join(base, 'plugin');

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

async function load(entry, name) {
  const generator = resolve('build', name);
  await bundle(entry, generator);
  return createRequire(import.meta.url)(generator);
}

function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

/** A hook starts a bundle for every event, so it holds none of this. */
const NOT_FOR_HOOKS = /^src\/(agent|web|cli\/chat)\/|^node_modules\/(ai|@ai-sdk|undici|@earendil-works|hono|preact)\//;

/** For what src/main/code-cache.ts loads. Code from V8's cache cannot use `import()`, so that becomes `require`. */
const CACHED = { minify: true, supported: { 'dynamic-import': false } };

/** Builds `entry` into main.cjs, and beside it the solobot.cjs that starts it. */
async function program(entry, folder, firstLine, options) {
  await bundle('src/main/start.ts', join(folder, 'solobot.cjs'), { banner: { js: firstLine } });
  const built = await bundle(entry, join(folder, 'main.cjs'), { ...CACHED, ...options });
  const stray = Object.keys(built.metafile.inputs).find((input) => NOT_FOR_HOOKS.test(input));
  if (stray) throw new Error(`${entry} is on the hook path, and must not hold ${stray}.`);
}

/** Node parses a whole bundle at every start, so what only the agent's servers need has bundles of its own. */
const SERVER_LIBRARIES = new Map([
  ['@modelcontextprotocol/client', 'mcp-client.cjs'],
  ['@apidevtools/json-schema-ref-parser', 'json-refs.cjs'],
  ['vscode-languageserver-protocol/node', 'lsp-client.cjs'],
]);
const serverLibrariesApart = {
  name: 'server-libraries-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^(@|vscode)/ }, ({ path }) =>
      SERVER_LIBRARIES.has(path) ? { path: `./${SERVER_LIBRARIES.get(path)}`, external: true } : undefined,
    ),
};
for (const [library, file] of SERVER_LIBRARIES) await bundle(library, `dist/${file}`, { minify: true });

await program('src/main/bin.ts', 'dist', '#!/usr/bin/env node');
const ownBundle = (name) =>
  bundle(`src/main/${name}.ts`, `dist/${name}.cjs`, {
    ...CACHED,
    external: ['koffi'],
    plugins: [serverLibrariesApart],
    // The terminal library makes a `require` from it, and that takes a path as well.
    define: { 'import.meta.url': '__filename' },
  });
await Promise.all([
  ownBundle('agent'),
  ownBundle('web'),
  bundle('src/main/library.ts', 'dist/library.cjs'),
  bundle('src/main/extension.ts', 'dist/extension.cjs'),
  build({
    entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((name) => `src/web/page/${name}`),
    outdir: 'dist/page',
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    minify: true,
    charset: 'utf8',
    preserveSymlinks: true,
  }),
]);

copyFileSync('src/main/library-api.d.ts', 'dist/library.d.cts');
writeFiles('dist', { 'THIRD-PARTY-NOTICES.txt': noticesFor('dist') });

const { BUNDLE, pluginFiles } = await load('src/hosts/claude/plugin-files.ts', 'plugin-files.cjs');

rmSync(pluginFolder, { recursive: true, force: true });
const generated = '// @generated from src/main/ by `npm run build`. Licences: ../THIRD-PARTY-NOTICES.txt';
await program('src/main/plugin.ts', join(pluginFolder, dirname(BUNDLE)), generated, {
  banner: { js: generated },
  legalComments: 'none',
});

writeFiles(pluginFolder, { ...pluginFiles(), 'THIRD-PARTY-NOTICES.txt': noticesFor(pluginFolder) });
copyFileSync('LICENSE', join(pluginFolder, 'LICENSE'));

const { docFiles } = await load('scripts/docs/files.mjs', 'doc-files.cjs');
writeFiles(join(base, 'docs'), docFiles());
