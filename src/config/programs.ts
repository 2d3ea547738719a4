import { findProgram } from '../process/find.ts';
import type { System } from '../workspace/workspace.ts';
import { type AgentName, BUILTIN } from './schema.ts';

/** The program and arguments that start an agent's client; undefined if it is not installed. */
export function programOf(name: AgentName, { env, platform, launcher }: System): string[] | undefined {
  if (name === BUILTIN && launcher) return launcher;
  const program = findProgram(name === BUILTIN ? 'solobot' : name, env, platform);
  return program === undefined ? undefined : [program];
}
