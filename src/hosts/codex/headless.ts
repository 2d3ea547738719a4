// https://developers.openai.com/codex/noninteractive

import { join } from 'node:path';
import * as z from 'zod';
import { codexFolders, hostSettings } from '../../config/host-files.ts';
import { statedReset } from '../../loop/service-limits.ts';
import { type Client, callLine, sum, type Turn } from '../shared/headless.ts';

interface Event {
  type: string;
  message?: string;
  error?: { message: string };
  item?: { type: string; text?: string; command?: string; changes?: { path: string }[] };
  usage?: { input_tokens: number; output_tokens: number };
}

function errorOf(text: string, now: Date): Turn['error'] {
  return { text, status: Number(/status:? (\d{3})/.exec(text)?.[1]) || undefined, resetAt: statedReset(text, now) };
}

const Settings = z.object({ sandbox_mode: z.string().optional(), default_permissions: z.string().optional() });

export const codexClient: Client = {
  reportsCost: false,
  // SoloBot's checkpoints replace the repository that Codex otherwise asks for.
  headless: ['exec', '--json', '--skip-git-repo-check'],
  unrestricted: ['--dangerously-bypass-approvals-and-sandbox'],
  permissionFlags: ['-s', '--sandbox', '--approve-for-me', '--dangerously-bypass-approvals-and-sandbox', '--yolo'],
  // Any command runs in that sandbox. Only a rule in the user's own files could let one out of it.
  allow({ workspace }) {
    const own = hostSettings(workspace, join(codexFolders(workspace).user, 'config.toml'), Settings);
    const mode = own?.default_permissions ?? own?.sandbox_mode ?? 'read-only';
    return mode.endsWith('read-only') ? { args: ['--sandbox', 'workspace-write'] } : {};
  },
  reader: (turn, now) => ({
    event({ type, message, error, item, usage }: Event) {
      if (type === 'error' || type === 'turn.failed') {
        turn.error = errorOf(error?.message ?? message ?? type, now());
        return type === 'error' ? `${message}\n` : undefined;
      }
      if (type === 'turn.completed') {
        // The cached and the reasoning tokens are parts of these two.
        Object.assign(turn, { finished: true, error: null, tokens: sum(usage?.input_tokens, usage?.output_tokens) });
      }
      if (!item || item.type === 'error') return undefined;
      Object.assign(turn, { begun: true, error: null });
      if (type === 'item.started') {
        return callLine(item.type, { command: item.command ?? item.changes?.map(({ path }) => path).join(' ') });
      }
      if (item.type !== 'agent_message') return undefined;
      turn.message = item.text ?? '';
      return `${turn.message}\n`;
    },
    // On stdout, a refused approval looks like any other failure.
    log(line) {
      const [, refusal] = /tools::router: error=((?!.*hook).*(?:approval|rejected).*)/i.exec(line) ?? [];
      if (refusal) turn.denied.push(refusal.startsWith('exec_command') ? 'a command outside the sandbox' : 'an edit');
      return undefined;
    },
  }),
};
