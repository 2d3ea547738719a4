import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BIN } from './sandbox.ts';

export const PROMISE = '<promise>TASK_COMPLETE</promise>';
/** The built CLI, for a step's shell line. */
export const SOLOBOT = `"${process.execPath}" "${BIN}"`;

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Shell lines that play one step. The files that they read are written into `folder`. */
function linesOf(box, folder, step) {
  const { write = {}, sh, say = 'Working on it.', exit = 0 } = typeof step === 'string' ? { say: step } : step;
  const kept = (name, content) => {
    box.write({ [join(folder, name)]: content });
    return quoted(join(folder, name));
  };
  return [
    ...Object.entries(write).map(([file, content], index) =>
      content === null
        ? `rm -r -- ${quoted(file)}`
        : `mkdir -p -- ${quoted(dirname(file))}; cat ${kept(`file-${index}`, content)} > ${quoted(file)}`,
    ),
    ...(sh ? [`TURN=$turn sh -c ${quoted(sh)} < /dev/null >&2 || exit 1`] : []),
    `cat ${kept('say', `${say}\n`)}`,
    `exit ${exit}`,
  ];
}

let agents = 0;

/**
 * A scripted agent for `--agent-cmd`. Each run plays the next step, and the last step repeats.
 * A step is its final message, or `{ write, sh, say, exit }`; a null in `write` removes that file.
 * It is a shell script, since Node would take several times as long to start for each turn.
 */
export function scriptedAgent(box, steps) {
  agents += 1;
  const folder = join(box.base, `agent-${agents}`);
  const prompt = `${quoted(folder)}/prompt-$turn`;
  const script = [
    'set -e',
    `turn=0; while [ -e ${prompt} ]; do turn=$((turn + 1)); done`,
    `cat > ${prompt}`,
    'case $turn in',
    ...steps.flatMap((step, index) => [
      `${index === steps.length - 1 ? '*' : index})`,
      ...linesOf(box, join(folder, `step-${index}`), step),
      ';;',
    ]),
    'esac',
  ];
  box.write({ [join(folder, 'play')]: script.join('\n') });
  const turns = () => readdirSync(folder).filter((name) => name.startsWith('prompt-')).length;
  return {
    command: `sh "${join(folder, 'play')}"`,
    turns,
    /** What it was told in each run. */
    prompts: () => Array.from({ length: turns() }, (_, turn) => box.read(join(folder, `prompt-${turn}`))),
  };
}

/** Runs `solobot run` (or another command that drives a loop) to its end, and gives its status and the prompts. */
export async function runLoop(box, steps, flags = [], command = ['run', 'Do the task']) {
  const agent = scriptedAgent(box, steps);
  const status = await box.json([...command, '--agent-cmd', agent.command, ...flags]);
  return { ...status, prompts: agent.prompts() };
}

export const resumeLoop = (box, steps, flags = []) => runLoop(box, steps, flags, ['resume']);

/** A step that ends a loop whose proof is not under test: a change to prose alone needs no evidence. */
export const FINISH = { sh: 'echo "Written in turn $TURN." >> guide.md', say: PROMISE };
