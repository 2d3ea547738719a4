import { mkdirSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { errorCode, fail } from '../../diagnostics/diagnostic.ts';
import { projectFile } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { createFile } from '../../workspace/write.ts';
import { destination } from '../files/places.ts';
import { type Fetched, fromHeader } from './request.ts';

/** At four bytes a character, a name still fits in 255 bytes. */
const [MAX_STEM, MAX_EXTENSION] = [48, 10];

/** The name that the server suggests, else the end of the address. */
export function nameOf({ url, response }: Fetched): string {
  const header = fromHeader(response.headers.get('content-disposition') ?? '');
  const given = /filename\*=utf-8'[^']*'([^;]+)/i.exec(header) ?? /filename=(?:"([^"]+)"|([^;]+))/i.exec(header);
  const path = decodePercents(given?.[1] ?? given?.[2] ?? url.pathname);
  return path.split(/[\\/]/).findLast(Boolean) ?? url.hostname;
}

/** Saves a new file in `download/`, under a plain form of `name`. Gives its path. */
export function download(workspace: Workspace, name: string, content: Buffer | string): string {
  const folder = projectFile(workspace, 'download');
  // A cloned project may hold a link here, and a server chooses the file's name.
  if (destination(folder) !== folder) {
    fail('outside', 'A link leads this folder elsewhere.', { file: folder, fix: 'Ask the user to remove the link.' });
  }
  mkdirSync(folder, { recursive: true });
  createFile(join(folder, '.gitignore'), '*\n');
  const { name: stem, ext } = parse(
    name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_').replace(/^[.-]+|\.+$/g, '') || 'file',
  );
  const start = (text: string, limit: number) => [...text].slice(0, limit).join('');
  for (let copy = 1; ; copy++) {
    // The number goes first, so that `.tar.gz` stays whole.
    const file = join(folder, `${copy > 1 ? `${copy}-` : ''}${start(stem, MAX_STEM)}${start(ext, MAX_EXTENSION)}`);
    try {
      writeFileSync(file, content, { flag: 'wx' });
      return file;
    } catch (thrown) {
      if (errorCode(thrown) !== 'EEXIST') throw thrown;
    }
  }
}
