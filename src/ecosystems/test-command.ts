import { testIn } from './ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import { openFolder } from './folder.ts';

export interface TestCommand {
  command: string;
  /** The file that it was read from, relative to the project. */
  source: string;
}

/** The command that runs the tests of the project's root, if its files declare or imply one. Runs nothing. */
export function detectTestCommand(root: string, platform: NodeJS.Platform): TestCommand | undefined {
  const folder = openFolder(root, platform);
  return ECOSYSTEMS.map((ecosystem) => testIn(folder, ecosystem)).find(Boolean);
}
