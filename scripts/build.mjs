// Builds the command line into dist/, the Claude Code plugin into plugin/ and the reference pages into docs/.
// With --scratch, the last two go to build/plugin/ and build/docs/.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { build, noticesFor } from './notices.mjs';

const base = process.argv.includes('--scratch') ? 'build' : '.';
const pluginFolder = join(base, 'plugin');

/** Libraries that import all of zod would bring its messages in fifty languages, which nothing selects. */
const englishZod = {
  name: 'english-zod',
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

/** The table of HTML entities is unpacked as it loads, and few plans hold one. The bundler defers what is `require`d. */
const lazyEntities = {
  name: 'lazy-entities',
  setup: ({ onLoad }) =>
    onLoad({ filter: /node_modules[\\/]entities[\\/]dist[\\/]index\.js$/ }, () => ({
      contents: "export const decodeHTMLStrict = (text) => require('./decode.js').decodeHTMLStrict(text);",
    })),
};

const bundle = (entry, outfile, options) =>
  build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    // Its build for Node reads `process.env` at every token, which is slow, and cannot be tree-shaken.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    // The same bytes, whether node_modules is a folder or a link.
    preserveSymlinks: true,
    ...options,
    plugins: [englishZod, lazyEntities, ...(options?.plugins ?? [])],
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

/** That loader also wants ASCII, and esbuild leaves other characters in regular expressions and comments. */
async function cachedBundle(entry, outfile, options) {
  const built = await bundle(entry, outfile, { ...CACHED, ...options });
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(outfile, readFileSync(outfile, 'utf8').replace(/[\x80-\uffff]/g, escaped));
  return built;
}

/** Builds `entry` into main.cjs, and beside it the solobot.cjs that starts it. */
async function program(entry, folder, firstLine, options) {
  // An old Node has to parse this one, to be told that it is too old.
  await bundle('src/main/start.ts', join(folder, 'solobot.cjs'), { banner: { js: firstLine }, target: 'node12' });
  const built = await cachedBundle(entry, join(folder, 'main.cjs'), options);
  const stray = Object.keys(built.metafile.inputs).find((input) => NOT_FOR_HOOKS.test(input));
  if (stray) throw new Error(`${entry} is on the hook path, and must not hold ${stray}.`);
}

/** Node parses a whole bundle at every start, so libraries that few starts need have bundles of their own. */
const RARE_LIBRARIES = new Map([
  ['@modelcontextprotocol/client', 'mcp-client.cjs'],
  ['@apidevtools/json-schema-ref-parser', 'json-refs.cjs'],
  ['vscode-languageserver-protocol/node', 'lsp-client.cjs'],
  ['@ai-sdk/openai', 'openai-responses.cjs'],
  ['html-to-text', 'html-to-text.cjs'],
  ['@earendil-works/pi-tui', 'terminal.cjs'],
]);
const rareLibrariesApart = {
  name: 'rare-libraries-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[@a-z]/ }, ({ path }) =>
      RARE_LIBRARIES.has(path) ? { path: `./${RARE_LIBRARIES.get(path)}`, external: true } : undefined,
    ),
};
for (const [library, file] of RARE_LIBRARIES) {
  await bundle(library, `dist/${file}`, {
    minify: true,
    external: ['koffi'],
    // The terminal library makes a `require` from it, and that takes a path as well.
    define: { 'import.meta.url': '__filename' },
  });
}

await program('src/main/bin.ts', 'dist', '#!/usr/bin/env node');
const ownBundle = (name) =>
  cachedBundle(`src/main/${name}.ts`, `dist/${name}.cjs`, {
    plugins: [rareLibrariesApart],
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
