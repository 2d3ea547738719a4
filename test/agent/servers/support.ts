import { join } from 'node:path';
import { REPO } from '../../support/sandbox.ts';

export const NOTES = { command: process.execPath, args: [join(import.meta.dirname, 'notes-server.mjs')] };
export const TYPESCRIPT = {
  command: [process.execPath, join(REPO, 'node_modules/typescript/bin/tsc'), '--lsp', '--stdio'],
  extensions: ['.ts'],
};
export const PUSHING = {
  command: [process.execPath, join(import.meta.dirname, 'pushing-server.mjs')],
  extensions: ['*.TXT'],
  initialization: { lint: { banned: 'TODO' } },
};
