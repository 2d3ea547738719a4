// Reads a headless client's two streams into a turn.

import { parseJson } from '../../diagnostics/diagnostic.ts';
import { oneLine, printable } from '../../diagnostics/text.ts';
import { logFailure } from '../../workspace/log.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Client, newTurn, type Turn } from './headless.ts';

/** `onProgress` gets the text to show, and all that is known so far. */
export function listen(workspace: Workspace, client: Client, onProgress: (text: string, turn: Turn) => void) {
  const turn = newTurn();
  const reader = client.reader(turn, workspace.system.now);
  const complaints = errorLines();
  const streams = {
    stdout: byLine((line) => {
      const event = line.startsWith('{') ? parseJson(line) : undefined;
      // A later release of the client may change an event's shape, which must not end the run.
      const read = () =>
        logFailure(workspace, "read an event of the agent's client", () => reader.event(event as never));
      if (event) onProgress(read() ?? '', turn);
      else complaints.add(line);
    }),
    stderr: byLine((line) => {
      onProgress(reader.log?.(line) ?? '', turn);
      complaints.add(line);
    }),
  };
  return {
    turn,
    onOutput: (text: string, stream: keyof typeof streams) => streams[stream](text),
    /** Reads the last lines, and gives those that may say why the client failed. */
    end(): string[] {
      for (const add of Object.values(streams)) add('\n');
      return complaints.lines();
    },
  };
}

const NOISE = /^\s*$|^\s+at |^WARNING:/;
const HELP = /^(Usage:|opencode run \[)/;

/** Keeps the last lines that may say why a client failed. Its help, which follows a bad flag, would crowd them out. */
function errorLines() {
  let lines: string[] = [];
  let helped = false;
  return {
    add(line: string) {
      helped ||= HELP.test(line);
      if (!helped && !NOISE.test(line)) lines = [...new Set([...lines, oneLine(printable(line), 300)])].slice(-3);
    },
    lines: () => (helped ? [...lines, '(It printed its help: check the arguments after --.)'] : lines),
  };
}

function byLine(take: (line: string) => void): (text: string) => void {
  let begun = '';
  return (text) => {
    const pieces = text.split('\n');
    pieces[0] = begun + pieces[0];
    begun = pieces.pop() ?? '';
    pieces.forEach(take);
  };
}
