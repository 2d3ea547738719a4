// https://geminicli.com/docs/cli/headless and https://geminicli.com/docs/reference/policy-engine

import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import { geminiFolders, hostSettings } from '../../config/host-files.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { statedReset } from '../../loop/service-limits.ts';
import { within } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';
import { type Client, callLine, callText, hasFlag, sum, type Work, withParts } from '../shared/headless.ts';

/** Headless, nobody approves a plan, and leaving plan mode switches to YOLO. */
const NO_PLAN_MODE = { toolName: ['enter_plan_mode', 'exit_plan_mode'], decision: 'deny', priority: 999 };

/** The pattern meets the command as JSON. Special characters become hex escapes, since the client drops a pattern that looks slow. */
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
function policyArgs({ workspace, commands, folder, args }: Work): string[] {
  const file = join(folder, 'gemini-policy.toml');
  writeFile(file, stringify({ rule: [NO_PLAN_MODE, ...withParts(commands).map(allowing)] }));
  // `--policy` replaces the policies that would have loaded, as one of the user's own already does.
  const paths = [...(hasFlag(args, ['--policy']) ? [] : usersPolicies(workspace)), file];
  return paths.map((path) => `--policy=${withoutComma(workspace, path)}`);
}

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

const Settings = z.object({ policyPaths: z.array(z.coerce.string()) });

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
  ].flatMap((file) => hostSettings(workspace, file, Settings)?.policyPaths ?? []);
  // The client expands variables in its settings, and not in its arguments.
  const expanded = named.map((path) =>
    path.replace(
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

interface Event {
  type: string;
  role?: string;
  content?: string;
  message?: string;
  tool_id?: string;
  tool_name?: string;
  parameters?: Record<string, unknown>;
  status?: string;
  error?: { type?: string; message?: string };
  stats?: { total_tokens: number };
}

/** Headless, a tool that would need approval is not offered at all, and a call to it is "not found". */
const DENIED =
  /denied by policy|requires user confirmation|^Tool "(run_shell_command|web_fetch|write_file|replace)" not found/;

export const geminiClient: Client = {
  reportsCost: false,
  headless: ['--output-format', 'stream-json'],
  unrestricted: ['--approval-mode', 'yolo'],
  permissionFlags: ['--approval-mode', '--yolo', '-y'],
  // No settings file can choose a wider mode.
  allow: (work) => ({ args: ['--approval-mode', 'auto_edit', ...policyArgs(work)] }),
  confine: (work) => ({ args: policyArgs({ ...work, commands: [] }) }),
  reader(turn, now) {
    const calls = new Map<string | undefined, string>();
    let status: number | undefined;
    return {
      event(event: Event) {
        const { type, error } = event;
        if (type === 'message' && event.role === 'assistant') {
          turn.message += event.content ?? '';
          Object.assign(turn, { begun: true, error: null });
          return event.content;
        }
        if (type === 'tool_use') {
          calls.set(event.tool_id, callText(event.tool_name, event.parameters));
          const narrated = turn.message !== '';
          Object.assign(turn, { message: '', begun: true, error: null });
          return (narrated ? '\n' : '') + callLine(event.tool_name, event.parameters);
        }
        if (type === 'tool_result' && DENIED.test(error?.message ?? '')) {
          turn.denied.push(calls.get(event.tool_id) ?? callText());
        }
        if (type === 'result') {
          const text = error?.message ?? 'It gave no reason.';
          // Only the total has the thinking tokens.
          turn.tokens = sum(event.stats?.total_tokens);
          turn.finished = true;
          turn.error = event.status === 'success' ? null : { text, status, resetAt: statedReset(text, now()) };
        }
        return type === 'error' ? `${event.message}\n` : undefined;
      },
      // The HTTP status is on stderr alone, which may be read before the result or after it.
      log(line) {
        const [, logged] = /^ {2}status: (\d{3})\b/.exec(line) ?? [];
        if (logged) status = Number(logged);
        if (logged && turn.error) turn.error.status = status;
        if (turn.finished || !/^Attempt \d+ failed/.test(line)) return undefined;
        turn.error = { text: line };
        return `${oneLine(line, 200)}\n`;
      },
    };
  },
};
