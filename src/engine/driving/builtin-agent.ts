import type { Input } from '../../commands/command.ts';
import { requireTrust } from '../../commands/trust.ts';
import { allows, parseRule } from '../../config/allow-rules.ts';
import { loadConfig } from '../../config/config.ts';
import { BUILTIN } from '../../config/schema.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import type { Agent } from '../../loop/state.ts';
import type { Caller } from '../../workspace/caller.ts';

/** Settles, while the user is still there, what the built-in agent cannot ask in the night. */
export async function settleBuiltin(caller: Caller, input: Input, agent: Agent | null): Promise<Agent | null> {
  const { workspace, session, confirm, progress } = caller;
  if (!session?.runner || !agent || !('name' in agent) || agent.name !== BUILTIN) return agent;
  await requireTrust(caller, input, loadConfig(workspace).agent.untrusted);
  const { settings, resources } = loadConfig(workspace).agent;
  if (Object.keys({ ...resources.models, ...resources.providers }).length === 0) {
    fail('no-model', 'The agent is the built-in one, and no model is configured for it.', {
      fix: 'Run `solobot cli` once to add one. Or choose another agent with --agent, or any program with --agent-cmd.',
    });
  }
  const args = agent.args.flatMap((arg) => arg.split(/(?<=^--allow)=/));
  const passed = args.filter((_, index) => args[index - 1] === '--allow');
  // Whoever has allowed some commands has decided about the rest.
  const rules = [...settings['permission.allow'], ...passed].map((text) => ({ tool: parseRule(text).tool }));
  if (agent.skipPermissions || args.includes('--skip-permissions') || allows(rules, ['bash'], [])) return agent;
  const question =
    'Nobody will be asked during the run. May the agent run any shell command, as you and with no sandbox?';
  if (await confirm?.(question)) return { ...agent, args: [...agent.args, '--allow', 'bash'] };
  progress?.(
    'The agent can edit files and run the proof, but its other shell commands will be refused. To allow some, add: -- --allow "bash(npm *)"',
  );
  return agent;
}
