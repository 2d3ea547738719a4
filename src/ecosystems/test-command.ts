import { join, posix } from 'node:path';
import { testIn } from './ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import { openFolder } from './folder.ts';

export interface TestCommand {
  command: string;
  /** The file that it was read from, relative to the project. */
  source: string;
}

/** A command line that runs `command` in a folder of the project. */
export function inFolder(folder: string, command: string): string {
  if (folder === '' || folder === '.' || /^\s*cd\s/.test(command)) return command;
  // Of the two kinds of quote, cmd.exe knows only the double one.
  const quoted = /["$`\\!%]/.test(folder) ? `'${folder.replaceAll("'", "'\\''")}'` : `"${folder}"`;
  return `cd ${/^\w[\w./@-]*$/.test(folder) ? folder : quoted.replace(/^(.)-/, '$1./-')} && ${command}`;
}

/** The command that runs the tests of the nearest package at or above `folder`, if its files declare or imply one. Runs nothing. */
export function detectTestCommand(root: string, platform: NodeJS.Platform, folder = ''): TestCommand | undefined {
  const opened = openFolder(join(root, folder), platform);
  const found = ECOSYSTEMS.map((ecosystem) => testIn(opened, ecosystem)).find(Boolean);
  if (found) return { command: inFolder(folder, found.command), source: posix.join(folder, found.source) };
  return folder ? detectTestCommand(root, platform, folder.replace(/\/?[^/]*$/, '')) : undefined;
}
