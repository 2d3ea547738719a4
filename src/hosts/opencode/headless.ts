// https://opencode.ai/docs/cli/#run

import { join } from 'node:path';
import * as z from 'zod';
import { hostSettings } from '../../config/host-files.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { willNotReset } from '../../loop/service-limits.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Client, callLine, callText, sum, withParts } from '../shared/headless.ts';

interface Event {
  type: string;
  part?: {
    text?: string;
    tool?: string;
    state?: { input?: Record<string, unknown>; error?: string };
    tokens?: { input: number; output: number; reasoning: number; cache?: { read: number; write: number } };
    cost?: number;
  };
  error?: {
    name: string;
    data?: { message?: string; ref?: string; statusCode?: number; responseHeaders?: Record<string, string> };
  };
}

const DENIED = /^The user (rejected permission|has specified a rule)/;

/** An action, or an action for each pattern. */
const Rules = z.union([z.string(), z.record(z.string(), z.string())]);
type Rules = z.output<typeof Rules>;

const Settings = z.object({ permission: z.union([z.string(), z.record(z.string(), Rules)]) });

function permissionsIn(workspace: Workspace, file: string): Record<string, Rules | undefined> {
  const permission = hostSettings(workspace, file, Settings)?.permission;
  return typeof permission === 'string' ? { '*': permission } : { ...permission };
}

/** Later files win, and add their patterns to the earlier ones'. */
function merged(all: (Rules | undefined)[]): Rules | undefined {
  let rules: Rules | undefined;
  for (const next of all) {
    rules = typeof rules === 'object' && typeof next === 'object' ? { ...rules, ...next } : (next ?? rules);
  }
  return rules;
}

function fits(pattern: string, command: string): boolean {
  const source = pattern
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replaceAll('?', '.')
    .replaceAll('*', '.*');
  return new RegExp(`^${source.replace(/ \.\*$/, '( .*)?')}$`, 's').test(command);
}

/** Rules for the commands that the user's own would ask about. The last rule that fits counts. */
function shellRules(commands: string[], own: Rules | undefined, otherwise: Rules | undefined): Rules | undefined {
  const actionFor = (command: string) =>
    typeof own === 'object' ? Object.entries(own).findLast(([pattern]) => fits(pattern, command))?.[1] : own;
  // A pattern has no way to mean a `*` or `?` itself.
  const asked = withParts(commands).filter((part) => !/[*?]/.test(part) && (actionFor(part) ?? otherwise) === 'ask');
  if (asked.length === 0) return undefined;
  // Patterns replace a plain "ask", which must still hold for all else.
  return { ...(own === 'ask' && { '*': own }), ...Object.fromEntries(asked.map((part) => [part, 'allow'])) };
}

export const opencodeClient: Client = {
  reportsCost: true,
  // Without a title, it asks a model for one.
  headless: ['run', '--format', 'json', '--title', 'SoloBot', '--print-logs', '--log-level', 'ERROR'],
  unrestricted: ['--auto'],
  permissionFlags: ['--auto'],
  // Edits and commands are allowed by default. An "ask" would refuse them; rules by path and "deny" stay as they are.
  allow({ workspace, commands }) {
    const { env, home } = workspace.system;
    const files = [join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode'), workspace.root]
      .flatMap((folder) => ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name)))
      .map((file) => permissionsIn(workspace, file));
    const own = (tool: string) => merged(files.map((permissions) => permissions[tool]));
    const edit = (own('edit') ?? own('*')) === 'ask' ? 'allow' : undefined;
    const bash = shellRules(commands, own('bash'), own('*'));
    const isNeeded = (edit || bash) && !env.OPENCODE_PERMISSION;
    return isNeeded ? { env: { OPENCODE_PERMISSION: JSON.stringify({ edit, bash }) } } : {};
  },
  reader(turn, now) {
    let failed = false;
    let logged: string | undefined;
    return {
      event({ type, part = {}, error }: Event) {
        if (error) {
          const { message = error.name, ref, statusCode: status, responseHeaders } = error.data ?? {};
          const wait = Number(responseHeaders?.['retry-after']);
          turn.error = {
            text: (ref && logged) || message,
            status,
            resetAt: wait ? now().getTime() + wait * 1000 : undefined,
          };
          failed = true;
          return undefined;
        }
        failed = false;
        Object.assign(turn, { begun: true, error: null });
        if (type === 'step_start') Object.assign(turn, { message: '', finished: false });
        if (type === 'step_finish') {
          // Each step reports its own use, in five parts that do not overlap.
          const { input, output, reasoning, cache } = part.tokens ?? {};
          turn.tokens += sum(input, output, reasoning, cache?.read, cache?.write);
          turn.cost += sum(part.cost);
          turn.finished = true;
        }
        if (type === 'tool_use') {
          if (DENIED.test(part.state?.error ?? '')) turn.denied.push(callText(part.tool, part.state?.input));
          return callLine(part.tool, part.state?.input);
        }
        if (type !== 'text') return undefined;
        turn.message += `${part.text}\n`;
        return `${part.text}\n`;
      },
      log(line) {
        // An error with a `ref` says only to look here. This line may be read before that error or after it.
        const [, cause] = /message=failed ref=\S+ error="(.*?)" cause=/.exec(line) ?? [];
        logged = cause ?? logged;
        if (cause && failed) turn.error = { text: cause };
        // It waits out a limit by itself, for hours if need be, and says so only here, without the HTTP status.
        const [, text] = /message="stream error".* small=false .*error\.error="(.*)"/.exec(line) ?? [];
        if (!text || failed) return undefined;
        turn.error = { text, waiting: true, futile: willNotReset(text) };
        return `${oneLine(text, 200)}\n`;
      },
    };
  },
};
