// Who reviews a loop's work.

import { AGENT_NAMES, type AgentName, BUILTIN, type Settings } from '../../config/schema.ts';
import { code, oneLine } from '../../diagnostics/text.ts';

/** A host's client or the built-in agent. `args` are the worker's, of which only the model and the account carry over. */
export interface Client {
  name: AgentName;
  args: string[];
  model?: string;
}

export type Reviewer = Client | { command: string };

export const agentName = (text: string | undefined): AgentName | undefined =>
  AGENT_NAMES.find((name) => name === text?.normalize('NFKC').toLowerCase());

/** `worker` is undefined if the loop's agent is no known client. Undefined if nobody reviews. */
export function reviewerOf(settings: Settings, worker: Client | undefined): Reviewer | undefined {
  const [named, command] = [settings['guard.reviewer'], settings['guard.reviewerCommand']];
  const word = named.normalize('NFKC').toLowerCase();
  if (word === 'none') return undefined;
  if (command) return { command };
  const name = agentName(named);
  if (word === 'auto' || (name && name === worker?.name)) return worker;
  return name ? { name, args: [] } : { name: BUILTIN, args: [], model: named };
}

/** The values that `args` give to any of these flags, as `--flag=value` or `--flag value`. */
export const valuesOf = (args: string[], flags: string[]): string[] =>
  args.flatMap((arg, index) => {
    const [flag = '', value = args[index + 1]] = arg.split(/=(.*)/s);
    return flags.includes(flag) && value !== undefined ? value : [];
  });

export const modelOf = ({ args, model }: Client): string | undefined =>
  model ?? valuesOf(args, ['--model', '-m']).at(-1);

/** `claude`, `codex (gpt-6)` or a command in a code span. */
export function nameOf(reviewer: Reviewer): string {
  if ('command' in reviewer) return code(oneLine(reviewer.command, 120));
  const model = modelOf(reviewer);
  return model ? `${reviewer.name} (${oneLine(model, 80)})` : reviewer.name;
}
