import { randomUUID } from 'node:crypto';
import type { Command, Input, Outcome } from '../commands/command.ts';
import { forWorktree, run } from '../commands/run.ts';
import { perform } from '../commands/table.ts';
import { atNamedWorktree, commandNameFor } from '../commands/worktree-flag.ts';
import { maskSecrets } from '../config/redact.ts';
import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { code, lines } from '../diagnostics/text.ts';
import { prepareCommits } from '../loop/commit.ts';
import { stateLabel } from '../loop/notices.ts';
import { readStatus } from '../loop/status.ts';
import { runLoop } from '../runner/runner.ts';
import { chooseSetup, runSetup } from '../runner/setup.ts';
import { inWorktree } from '../runner/worktree.ts';
import type { Caller } from '../workspace/caller.ts';
import { liveView } from './live.ts';
import { checkPullRequest, keepPullRequestFlag, openPullRequest } from './run-pr.ts';
import type { Terminal } from './terminal.ts';

const EXIT_CODES: Record<string, number> = { done: 0, review: 3 };
/** `npm start` passes on the Ctrl+C that the terminal has already sent us. */
const ECHO_MS = 200;

/** Performs a command that starts or resumes a loop, and then runs that loop to its end. */
export async function startAndRunLoop(
  command: Command,
  given: Caller,
  typed: Input,
  terminal: Terminal,
): Promise<Outcome> {
  const stop = new AbortController();
  let interruptedAt: number | undefined;
  let running = false;
  process.on('SIGINT', () => {
    if (!running || (interruptedAt !== undefined && Date.now() - interruptedAt > ECHO_MS)) stop.abort();
    else if (interruptedAt === undefined) terminal.say('Pausing after this iteration. Press Ctrl+C again to stop now.');
    interruptedAt ??= Date.now();
  });
  for (const name of ['SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());

  const session = { id: randomUUID(), pid: process.pid, runner: true };
  const origin = { ...given, session, signal: stop.signal, progress: terminal.say };
  const { caller: here, input } = atNamedWorktree(command, origin, typed);
  const aboutPullRequest = await checkPullRequest(here, input, command.name === 'resume');
  const moves = command === run && input.flags.worktree && !input.flags['dry-run'];
  const moved = moves ? await forWorktree(given.workspace, input) : { input, lists: [] };
  const { caller, place, discard, planned } = await prepare(here, input, terminal, moved.lists);
  const started = await perform(command, caller, moved.input).catch(async (thrown) => {
    await discard?.();
    throw thrown;
  });
  if (planned) return withPlannedWorktree(started, planned);
  started.diagnostics = [...(started.diagnostics ?? []), ...aboutPullRequest];
  if (started.prompt === undefined) return started;
  keepPullRequestFlag(caller, input);
  terminal.say(started.text);
  if (started.diagnostics?.length) terminal.say(formatDiagnostics(started.diagnostics));

  running = true;
  const wantsPause = () => interruptedAt !== undefined;
  const view = liveView(terminal);
  const watcher = { notice: terminal.say, agentOutput: terminal.quote, begin: view.begin, wantsPause };
  await runLoop(caller, started.prompt, watcher).finally(view.close);
  const pullRequest = await openPullRequest(caller);
  if (pullRequest) terminal.say(pullRequest.text);
  const status = await readStatus(caller.workspace);
  return {
    data: { ...started.data, ...status, ...place, ...(pullRequest && { pullRequest: pullRequest.data }) },
    diagnostics: terminal.json ? started.diagnostics : [],
    text: `Result: ${stateLabel(status)}${place ? `, on the branch ${place.branch}` : ''}. For the details, run ${caller.commandName('report')}.`,
    exitCode: EXIT_CODES[status.state] ?? 1,
  };
}

/** Does what `--worktree` and `--commit` need before a start, and gives the caller in the folder where the loop runs. */
async function prepare(caller: Caller, input: Input, terminal: Terminal, lists: string[]) {
  const { worktree, commit, 'dry-run': dry } = input.flags;
  if (commit && !dry) await prepareCommits(caller.workspace);
  if (!worktree) return { caller };
  const setup = await chooseSetup(caller, input);
  if (dry) return { caller, planned: { setup: setup ? maskSecrets(caller.workspace, setup.command) : null } };
  const prompt = input.args.join(' ') || lists.join(' ');
  const { workspace, name, branch, discard } = await inWorktree(caller.workspace, prompt, lists, async (made) => {
    terminal.say(`Working in ${made.workspace.root}, on the branch ${made.branch}.`);
    if (setup) await runSetup(caller, made.workspace, setup, terminal.quote);
  });
  const commandName = commandNameFor(caller, { name, folder: workspace.root });
  return { caller: { ...caller, workspace, commandName }, place: { worktree: workspace.root, branch }, discard };
}

function withPlannedWorktree(preview: Outcome, { setup }: { setup: string | null }): Outcome {
  const first = `SoloBot would make a new worktree${setup ? `, and set it up with ${code(setup)}` : ''}.`;
  return { ...preview, data: { ...preview.data, setup }, text: lines(first, preview.text) };
}
