// Keeps a language server's copies of files the same as the disk's, and collects what it says of them.
import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Diagnostic, PublishDiagnosticsParams } from 'vscode-languageserver-protocol';
import { tolerate, UNREADABLE } from '../../../diagnostics/diagnostic.ts';
import { readText } from '../../../workspace/read.ts';
import type { Connection } from './connection.ts';
import type { Changes } from './disk.ts';

export type Documents = ReturnType<typeof documentsOn>;

interface Copy {
  text: string;
  version: number;
  /** What the server has pushed for this text, and when. */
  pushed?: { diagnostics: Diagnostic[]; at: number };
}

const MAX_OPEN = 50;
/** Servers that push say nothing when they have nothing new, so silence has to be timed. The first time, they load the project. */
const [FIRST_PUSH_MS, PUSH_MS] = [15_000, 3000];
/** Syntax errors come first and type errors after. */
const QUIET_MS = 500;

/** The protocol's names for languages, where that is not the extension. */
const LANGUAGES = new Map(
  Object.entries({
    typescript: 'ts mts cts',
    typescriptreact: 'tsx',
    javascript: 'js mjs cjs',
    javascriptreact: 'jsx',
    python: 'py pyi',
    rust: 'rs',
    ruby: 'rb',
    kotlin: 'kt kts',
    csharp: 'cs',
    c: 'h',
    cpp: 'cc cxx hpp hh',
    shellscript: 'sh bash zsh',
    markdown: 'md',
    yaml: 'yml',
    elixir: 'ex exs',
    haskell: 'hs',
  }).flatMap(([language, extensions]) => extensions.split(' ').map((extension) => [extension, language] as const)),
);

export const uriOf = (file: string): string => pathToFileURL(file).href;
const NOT_A_FILE_URL = [
  'ERR_INVALID_URL',
  'ERR_INVALID_URL_SCHEME',
  'ERR_INVALID_FILE_URL_HOST',
  'ERR_INVALID_FILE_URL_PATH',
];
/** Undefined for what is no file, such as a class inside a jar. */
export const fileOf = (uri: string): string | undefined => tolerate(NOT_A_FILE_URL, () => fileURLToPath(uri));

export function documentsOn(server: Connection, changes: Changes) {
  const copies = new Map<string, Copy>();
  let patience = FIRST_PUSH_MS;
  let changedAt = 0;
  server.rpc.onNotification(
    'textDocument/publishDiagnostics',
    ({ uri, version, diagnostics }: PublishDiagnosticsParams) => {
      const copy = copies.get(fileOf(uri) ?? '');
      if (copy && (version ?? copy.version) === copy.version) copy.pushed = { diagnostics, at: performance.now() };
    },
  );

  async function update(file: string, text: string | undefined): Promise<void> {
    const uri = uriOf(file);
    const known = copies.get(file);
    if (text === known?.text) return;
    if (text === undefined) {
      copies.delete(file);
      return server.tell('textDocument/didClose', { textDocument: { uri } });
    }
    const version = (known?.version ?? 0) + 1;
    copies.set(file, { text, version });
    if (known) {
      await server.tell('textDocument/didChange', { textDocument: { uri, version }, contentChanges: [{ text }] });
    } else {
      const extension = extname(file).slice(1).toLowerCase();
      const languageId = LANGUAGES.get(extension) ?? extension;
      await server.tell('textDocument/didOpen', { textDocument: { uri, languageId, version, text } });
    }
    // Some servers check a file only when it is saved.
    if (Object(server.capabilities.textDocumentSync).save) {
      await server.tell('textDocument/didSave', { textDocument: { uri }, text });
    }
  }

  /** A shell command may have changed any file since the last question. */
  async function open(file: string, signal: AbortSignal): Promise<void> {
    const changed = (await changes(signal)).map(({ file, type }) => ({ uri: uriOf(file), type }));
    if (changed.length > 0) {
      changedAt = performance.now();
      await server.tell('workspace/didChangeWatchedFiles', { changes: changed });
    }
    const others = [...copies.keys()].filter((each) => each !== file);
    for (const [index, each] of others.entries()) {
      const isKept = others.length - index < MAX_OPEN;
      await update(each, isKept ? tolerate(UNREADABLE, () => readText(each)) : undefined);
    }
    await update(file, readText(file));
  }

  async function awaitPush(file: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
    const end = performance.now() + patience;
    patience = PUSH_MS;
    for (;;) {
      server.gone.throwIfAborted();
      const pushed = copies.get(file)?.pushed;
      const settled = pushed && pushed.at > changedAt ? pushed.at + QUIET_MS : end;
      if (performance.now() > Math.min(end, settled)) return pushed?.diagnostics;
      await sleep(25, undefined, { signal });
    }
  }

  return {
    server,
    open,
    /** Undefined if the server has said nothing of this text. */
    async diagnostics(file: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
      await open(file, signal);
      if (!server.capabilities.diagnosticProvider) return awaitPush(file, signal);
      const params = { textDocument: { uri: uriOf(file) } };
      const report = await server.ask<{ items?: Diagnostic[] } | null>('textDocument/diagnostic', params, signal);
      return report?.items;
    },
  };
}
