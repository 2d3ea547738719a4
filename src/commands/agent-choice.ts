import { allows, parseRule } from '../config/allow-rules.ts';
import { loadConfig } from '../config/config.ts';
import { programOf } from '../config/programs.ts';
import { AGENT_NAMES, type AgentName, BUILTIN, type Settings } from '../config/schema.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import type { Agent } from '../loop/state.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Input } from './command.ts';
import { filled, PASSED_ON } from './flags.ts';
import { requireTrust } from './trust.ts';

function nameFrom(typed: string): AgentName {
  const name = AGENT_NAMES.find((known) => known === typed.normalize('NFKC').trim().toLowerCase());
  return name ?? fail('usage', `--agent must be one of ${AGENT_NAMES.join(', ')}, and "${typed}" is not.`);
}

/** The agent that `solobot run` starts: the one in the flags, the recorded one, the configured one or the first installed. */
export function chooseAgent(
  caller: Caller,
  { flags }: Input,
  settings: Settings,
  recorded: Agent | null,
): Agent | null {
  if (!caller.session?.runner) return recorded;
  const [typed, command] = [flags.agent?.at(-1), flags['agent-cmd']?.at(-1)];
  if (typed !== undefined && command !== undefined) fail('usage', '--agent and --agent-cmd contradict each other.');
  const given = command === undefined ? recorded : { command: filled(command, 'agent-cmd') };
  if (typed === undefined && given && 'command' in given) {
    if (!flags[PASSED_ON] && !flags['skip-permissions']) return given;
    fail(
      'usage',
      '--skip-permissions and arguments after -- are for --agent. With --agent-cmd, put them in the command.',
    );
  }

  const isInstalled = (name: AgentName) => programOf(name, caller.workspace.system) !== undefined;
  const last = recorded && 'name' in recorded ? recorded : undefined;
  const configured =
    settings['loop.agent'] === 'auto' ? (AGENT_NAMES.find(isInstalled) ?? BUILTIN) : settings['loop.agent'];
  const name = typed === undefined ? (last?.name ?? configured) : nameFrom(typed);
  if (!isInstalled(name)) {
    fail('no-agent', `The agent "${name}" is not on the PATH.`, { fix: 'Install it, or choose another with --agent.' });
  }
  // Naming the agent again starts from its plain command line, which is how a permission is taken back.
  const kept = typed === undefined ? last : undefined;
  const skipPermissions = flags['skip-permissions'] !== undefined || (kept?.skipPermissions ?? false);
  return { name, args: flags[PASSED_ON] ?? kept?.args ?? [], skipPermissions };
}

/** Asks for shell permission before the run, because an unattended agent cannot prompt. */
export async function askShellPermission(caller: Caller, input: Input, agent: Agent | null): Promise<Agent | null> {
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
