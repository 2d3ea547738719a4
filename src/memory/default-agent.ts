import { existsSync } from 'node:fs';
import type { Workspace } from '../workspace/workspace.ts';
import { writeFile } from '../workspace/write.ts';
import { PLACES } from './dialects.ts';
import { spotsOf } from './spots.ts';

/** It joins every context of every host and project, so it is short and assumes nothing about them. */
const DEFAULT_AGENT = `# How to work

- Read the code that you are about to change, and follow its conventions.
- Do what was asked. Leave unrelated code and other people's changes alone.
- Check your work before you call it done, and say what you could not check.
`;

/** Writes the user's `AGENTS.md` unless a user folder has one. Returns the file if it did. */
export function createUserAgentFile(workspace: Workspace): string | undefined {
  const places = Object.values(PLACES)
    .flat()
    .filter(({ tier, level }) => tier === 'agent' && level === 'user');
  const files = spotsOf(workspace, places).map(({ path }) => path);
  const [own] = files;
  if (!own || files.some((file) => existsSync(file))) return undefined;
  writeFile(own, DEFAULT_AGENT);
  return own;
}
