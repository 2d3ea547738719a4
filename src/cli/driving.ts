import { randomUUID } from 'node:crypto';
import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import type { Caller, Command, Input, Outcome } from '../engine/command.ts';
import { perform } from '../engine/commands.ts';
import { stateLabel } from '../engine/views/notices.ts';
import { readStatus } from '../engine/views/status.ts';
import { drive } from '../runner/runner.ts';
import type { Terminal } from './terminal.ts';

const EXIT_CODES: Record<string, number> = { done: 0, review: 3 };
/** `npm start` passes on the Ctrl+C that the terminal has already sent us. */
const ECHO_MS = 200;

/** Performs a command that sets a loop going, and then drives that loop to its end. */
export async function performAndDrive(
  command: Command,
  given: Caller,
  input: Input,
  terminal: Terminal,
): Promise<Outcome> {
  const stop = new AbortController();
  let interruptedAt: number | undefined;
  let driving = false;
  process.on('SIGINT', () => {
    if (!driving || (interruptedAt !== undefined && Date.now() - interruptedAt > ECHO_MS)) stop.abort();
    else if (interruptedAt === undefined) terminal.say('Pausing after this iteration. Press Ctrl+C again to stop now.');
    interruptedAt ??= Date.now();
  });
  for (const name of ['SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());

  const session = { id: randomUUID(), pid: process.pid, runner: true };
  const caller = { ...given, session, signal: stop.signal, progress: terminal.say };
  const started = await perform(command, caller, input);
  if (started.prompt === undefined) return started;
  terminal.say(started.text);
  if (started.diagnostics?.length) terminal.say(formatDiagnostics(started.diagnostics));

  driving = true;
  const wantsPause = () => interruptedAt !== undefined;
  await drive(caller, started.prompt, { notice: terminal.say, agentOutput: terminal.quote, wantsPause });
  const status = readStatus(caller.workspace);
  return {
    data: { ...started.data, ...status },
    diagnostics: terminal.json ? started.diagnostics : [],
    text: `Result: ${stateLabel(status)}. For the details, run ${caller.spell('report')}.`,
    exitCode: EXIT_CODES[status.state] ?? 1,
  };
}
