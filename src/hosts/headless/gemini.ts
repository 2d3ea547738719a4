// https://geminicli.com/docs/cli/headless
import { oneLine } from '../../diagnostics/text.ts';
import { policyArgs } from '../gemini/headless.ts';
import { type Client, sum } from '../shared/headless.ts';
import { callLine, callText } from './reading.ts';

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
const RESET = /(?:retry|reset) (?:after|in) (?=\d)(?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/i;

function resetIn(text: string, now: Date): number | undefined {
  const [found, hours = 0, minutes = 0, seconds = 0] = RESET.exec(text) ?? [];
  return found ? now.getTime() + (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000 : undefined;
}

export const geminiClient: Client = {
  title: 'Gemini CLI',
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
          turn.error = event.status === 'success' ? null : { text, status, resetAt: resetIn(text, now()) };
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
