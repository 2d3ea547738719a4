// The hosts' own settings files.
import { join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod';
import { logFailure } from '../workspace/log.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Where Codex keeps its hooks, settings and skills. With SoloBot in both scopes, the user's hooks are the ones that answer. */
export const codexFolders = ({ root, system }: Workspace) => ({
  user: system.env.CODEX_HOME || join(system.home, '.codex'),
  workspace: join(root, '.codex'),
});

/** Where Gemini CLI keeps its settings and commands, the higher scope first. */
export const geminiFolders = ({ root, system }: Workspace) => ({
  workspace: join(root, '.gemini'),
  user: join(system.env.GEMINI_CLI_HOME || system.home, '.gemini'),
});

/** Undefined for text that is not TOML. */
export function parseToml(text: string): object | undefined {
  try {
    return parse(text);
  } catch (thrown) {
    if (thrown instanceof TomlError) return undefined;
    throw thrown;
  }
}

/**
 * A host's own JSON or TOML file. Undefined if it is missing, malformed or of another shape: the host reports a
 * mistake in its settings itself. Throws if the file cannot be read.
 */
export function readHostFile<T>(file: string, schema: z.ZodType<T>): T | undefined {
  const text = readText(file);
  if (text === undefined) return undefined;
  return schema.safeParse(file.endsWith('.toml') ? parseToml(text) : parseJsonc(text)).data;
}

/** The same for work that must go on without the file. One that cannot be read is logged. */
export const hostSettings = <T>(workspace: Workspace, file: string, schema: z.ZodType<T>): T | undefined =>
  logFailure(workspace, "read a host's settings", () => readHostFile(file, schema));
