// Language servers count on their editor to say which files have changed on disk.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FileChangeType } from 'vscode-languageserver-protocol/node';
import { tolerate, UNREADABLE } from '../../../diagnostics/diagnostic.ts';
import { statOf } from '../../../workspace/read.ts';
import type { Places } from '../../files/places.ts';
import { filesBelow } from '../../files/walk.ts';

export type Changes = (signal: AbortSignal) => Promise<{ file: string; type: FileChangeType }[]>;

/** Beyond this, a look at each file before each question would be felt. */
const MAX_FILES = 20_000;

/** Gives what has changed since it was last asked. It compares, since a watcher's news may come after the question. */
export async function changesBelow(places: Places, root: string, signal: AbortSignal): Promise<Changes> {
  async function stamps(stop: AbortSignal): Promise<Map<string, string>> {
    const modules = join(root, 'node_modules');
    // The walk passes over packages, but a new one ends an error that a model would otherwise go on chasing.
    const files = (tolerate(UNREADABLE, () => readdirSync(modules)) ?? []).map((name) => join(modules, name));
    for await (const file of filesBelow(places, root, stop)) if (files.push(file) >= MAX_FILES) break;
    return new Map(
      files.map((file) => {
        const stats = tolerate(UNREADABLE, () => statOf(file));
        return [file, `${stats?.ctimeMs} ${stats?.size}`];
      }),
    );
  }
  let known = await stamps(signal);
  return async (stop) => {
    const [before, now] = [known, await stamps(stop)];
    known = now;
    const { Created, Changed, Deleted } = FileChangeType;
    return [...new Set([...before.keys(), ...now.keys()])]
      .filter((file) => before.get(file) !== now.get(file))
      .map((file) => ({ file, type: !before.has(file) ? Created : now.has(file) ? Changed : Deleted }));
  };
}
