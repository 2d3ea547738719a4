// https://geminicli.com/docs/reference/policy-engine
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { geminiFolders } from '../../commands/doctor-gemini.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { within } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';
import { withParts } from '../headless/proof-commands.ts';
import { hostSettings } from '../headless/reading.ts';
import { passes, type Work } from '../shared/headless.ts';

/** Headless, nobody approves a plan, and leaving plan mode switches to YOLO. */
const NO_PLAN_MODE = { toolName: ['enter_plan_mode', 'exit_plan_mode'], decision: 'deny', priority: 999 };

/** The pattern meets the command as JSON. Codes stand for its signs, since the client drops a pattern that looks slow. */
const exactly = (command: string): string =>
  `${JSON.stringify(command)
    .slice(1, -1)
    .replace(/[\\^$.*+?()[\]{}|]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16)}`)}"`;

/** At the lowest priority, so that any rule of the user's comes first. */
const allowing = (command: string) => ({
  toolName: 'run_shell_command',
  commandRegex: exactly(command),
  decision: 'allow',
  priority: 0,
  allowRedirection: /[<>]/.test(command),
});

/** Writes a policy that allows the commands and closes plan mode, and gives the arguments that load it. */
export function policyArgs({ workspace, commands, folder, args }: Work): string[] {
  const file = join(folder, 'gemini-policy.toml');
  writeFile(file, stringify({ rule: [NO_PLAN_MODE, ...withParts(commands).map(allowing)] }));
  // `--policy` replaces the policies that would have loaded, as one of the user's own already does.
  const paths = [...(passes(args, ['--policy']) ? [] : usersPolicies(workspace)), file];
  return paths.map((path) => `--policy=${withoutComma(workspace, path)}`);
}

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

function usersPolicies(workspace: Workspace): string[] {
  const { env, platform } = workspace.system;
  const folders = geminiFolders(workspace);
  const system =
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDERS[platform] ?? '/etc/gemini-cli', 'settings.json');
  const named = [
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json'),
    join(folders.user, 'settings.json'),
    join(folders.workspace, 'settings.json'),
    system,
  ].flatMap((file) => hostSettings<{ policyPaths: string[] }>(file).policyPaths ?? []);
  // The client expands variables in its settings, and not in its arguments.
  const expanded = named.map((path) =>
    String(path).replace(
      /\$(\w+)|\$\{(\w+)(?::-([^}]*))?\}/g,
      (whole, bare, braced, otherwise) => env[bare ?? braced] ?? otherwise ?? whole,
    ),
  );
  return named.length > 0 ? expanded : [join(folders.user, 'policies')];
}

/** The client splits a path at its commas, and says nothing of a policy that it does not find. */
function withoutComma({ system: { env, home } }: Workspace, path: string): string {
  if (!path.includes(',')) return path;
  const inHome = within(env.GEMINI_CLI_HOME || home, path);
  if (inHome !== undefined && !inHome.includes(',')) return `~/${inHome}`;
  return fail('bad-path', 'Gemini CLI cannot be given a policy whose path holds a comma.', {
    file: path,
    fix: 'Move it to a path without one.',
  });
}
