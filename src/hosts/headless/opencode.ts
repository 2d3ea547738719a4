// https://opencode.ai/docs/cli/#run
import { join } from 'node:path';
import { oneLine } from '../../diagnostics/text.ts';
import { type Client, sum } from './client.ts';
import { callLine, callText, hostSettings } from './reading.ts';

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

function editPermission(file: string): unknown {
  const { permission } = hostSettings<{ permission: string | Record<string, unknown> }>(file);
  return typeof permission === 'string' ? permission : (permission?.edit ?? permission?.['*']);
}

export const opencode: Client = {
  title: 'OpenCode',
  reportsCost: true,
  // Without a title, it asks a model for one.
  headless: ['run', '--format', 'json', '--title', 'SoloBot', '--print-logs', '--log-level', 'ERROR'],
  unrestricted: ['--auto'],
  permissionFlags: ['--auto'],
  // Edits are allowed by default. A plain "ask" would refuse them all; rules by path and "deny" stay as they are.
  allowEdits({ root, system: { env, home } }) {
    const files = [root, join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode')].flatMap((folder) =>
      ['opencode.jsonc', 'opencode.json'].map((name) => join(folder, name)),
    );
    const asks = files.map(editPermission).find(Boolean) === 'ask' && !env.OPENCODE_PERMISSION;
    return asks ? { env: { OPENCODE_PERMISSION: '{"edit":"allow"}' } } : {};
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
        turn.error = { text, waiting: true };
        return `${oneLine(text, 200)}\n`;
      },
    };
  },
};
