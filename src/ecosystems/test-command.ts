import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../diagnostics/failure.ts';
import { readText, statOf } from '../workspace/read.ts';
import { ECOSYSTEMS, type Folder } from './ecosystems.ts';

export interface TestCommand {
  command: string;
  /** The file that it was read from, relative to the project. */
  source: string;
}

/** The command that runs the tests of the project's root, if its files declare or imply one. Runs nothing. */
export function detectTestCommand(root: string, platform: NodeJS.Platform): TestCommand | undefined {
  const folder = openFolder(root, platform);
  const names = folder.list('.');
  for (const { markers, test } of ECOSYSTEMS) {
    for (const source of markers.flatMap((marker) => names.filter((name) => marker.test(name)))) {
      const command = test(folder, source);
      if (command) return { command, source };
    }
  }
  return undefined;
}

function openFolder(root: string, platform: NodeJS.Platform): Folder {
  return {
    windows: platform === 'win32',
    has: (path) => statOf(join(root, path)) !== undefined,
    // A manifest in another encoding still marks its ecosystem, and its own tool will say what is wrong with it.
    read: (path) => attempt([], () => readText(join(root, path))) ?? '',
    list: (path) => (statOf(join(root, path))?.isDirectory() ? readdirSync(join(root, path)).sort() : []),
  };
}
