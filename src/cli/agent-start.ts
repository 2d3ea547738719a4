import { fstatSync } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { answerOnce } from '../agent/headless.ts';
import { lastSessionId, newSessionId, sessionIdFrom } from '../agent/history/sessions.ts';
import { judge } from '../agent/judge/judge.ts';
import { review } from '../agent/judge/reviewer.ts';
import type { Input, Outcome } from '../commands/command.ts';
import { requireTrust } from '../commands/trust.ts';
import { loadConfig } from '../config/config.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { paragraphs, printableJson } from '../diagnostics/text.ts';
import { refuseAgent } from '../loop/owner.ts';
import type { Caller } from '../workspace/caller.ts';
import { normalizeText } from '../workspace/read.ts';
import { openTerminal, type Streams } from './terminal.ts';

/** By a shell's `|` or `<`. A socket, which a parent program may never close, is not waited for. */
function isRedirected(stdin: NodeJS.ReadStream): boolean {
  const stats = 'fd' in stdin ? fstatSync(Number(stdin.fd)) : undefined;
  return stats !== undefined && (stats.isFIFO() || stats.isFile());
}

function untilStopped(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => stop.abort());
  return stop.signal;
}

/** Runs `solobot cli`: a conversation in the terminal or, with `-p`, one answer. */
export async function startAgent(caller: Caller, input: Input, streams: Streams): Promise<Outcome> {
  const { workspace, commandName } = caller;
  const { flags } = input;
  if (flags.judge) return judge(workspace, flags.model?.at(-1), await readAll(streams.stdin));
  const folder = flags.review?.at(-1);
  if (folder) {
    const prompt = await readAll(streams.stdin);
    return review(caller, { folder, model: flags.model?.at(-1), prompt, signal: untilStopped() });
  }
  const printed = flags.print?.at(-1);
  if (printed === undefined && !(caller.confirm && streams.stdout.isTTY)) {
    fail('usage', 'A conversation needs a terminal, and has no --json.', {
      fix: 'For one answer, use solobot cli -p PROMPT.',
    });
  }
  if (flags.trust) {
    refuseAgent(caller, 'trust');
    await requireTrust(caller, input, loadConfig(workspace).agent.untrusted);
  }
  const named = flags.session?.at(-1);
  const kind = printed === undefined ? 'cli' : 'print';
  const last = () => lastSessionId(workspace, flags.continue ? ['cli', 'print'] : kind === 'cli' ? ['cli'] : []);
  const options = {
    sessionId: named ? sessionIdFrom(workspace, named) : (last() ?? newSessionId(workspace, kind)),
    model: flags.model?.at(-1),
    allow: flags['skip-permissions'] ? ['*'] : (flags.allow ?? []),
  };
  if (printed === undefined) return (await import('./chat/chat.ts')).chat(workspace, options);

  const piped = printed === '-' || isRedirected(streams.stdin) ? await readAll(streams.stdin) : '';
  const prompt = normalizeText(paragraphs(printed !== '-' && printed, piped)).trim();
  if (!prompt) fail('usage', 'The prompt is empty.');
  return answerOnce(workspace, {
    ...options,
    commands: flags['allow-command'],
    prompt,
    frontEnd: { commandName },
    signal: untilStopped(),
    say: openTerminal(streams, false).say,
    emit: flags.events && ((event) => void streams.stdout.write(`${printableJson(event)}\n`)),
  });
}
