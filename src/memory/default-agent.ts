import { existsSync } from 'node:fs';
import { loadConfig } from '../config/config.ts';
import { paragraphs } from '../diagnostics/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { writeFile } from '../workspace/write.ts';
import { PLACES, placesOf } from './dialects.ts';
import { load } from './load.ts';
import { memoryPathsOf } from './locations.ts';

/** It joins every context of every host and project, so it is short and assumes nothing about them. */
const DEFAULT_AGENT = `# How to work

- Read the code that you are about to change, and follow its conventions.
- Do what was asked. Leave unrelated code and other people's changes alone.
- Check your work before you call it done, and say what you could not check.
`;

/** The first `AGENTS.md` found, or the default one. */
export function agentPrompt(workspace: Workspace): string {
  const places = placesOf(loadConfig(workspace).settings['memory.dialects']).filter(({ tier }) => tier === 'agent');
  return (
    paragraphs(...load(workspace, memoryPathsOf(workspace, places)).sources.map(({ body }) => body)) ||
    DEFAULT_AGENT.trim()
  );
}

/** Writes the user's `AGENTS.md` unless a user folder has one. Returns the file if it did. */
export function createUserAgentFile(workspace: Workspace): string | undefined {
  const places = Object.values(PLACES)
    .flat()
    .filter(({ tier, level }) => tier === 'agent' && level === 'user');
  const files = memoryPathsOf(workspace, places).map(({ path }) => path);
  const [own] = files;
  if (!own || files.some((file) => existsSync(file))) return undefined;
  writeFile(own, DEFAULT_AGENT);
  return own;
}
