import { openStore } from '../../checkpoints/store.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import { fail } from '../../diagnostics/failure.ts';
import { count, lines, some } from '../../diagnostics/text.ts';
import { absorb, capture, changedPaths } from '../../guard/capture.ts';
import { checkpointsOf, type Target, undoPoints } from '../../loop/history.ts';
import { readJournal, record } from '../../loop/journal.ts';
import { readSeal } from '../../loop/runs.ts';
import type { Loop, Step } from '../../loop/state.ts';
import { isAlive } from '../../process/alive.ts';
import { PROJECT_FILES } from '../../workspace/locations.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Caller, Command } from '../command.ts';
import { leave, withOthersWork } from '../driving/pausing.ts';
import { recheck } from '../driving/recheck.ts';
import { requireLoop } from '../ownership.ts';

export const rewind: Command = {
  name: 'rewind',
  summary: 'Put the files back as they were at a checkpoint; `undo` takes the last rewind back',
  argument: { label: 'n', kind: 'text', required: true },
  userOnly: true,
  async run(caller, { args }) {
    const { workspace, spell } = caller;
    const name = args.join(' ').normalize('NFKC').trim();
    const { run } = requireLoop(caller);
    const target = findTarget(caller, readJournal(workspace, run), name);
    // The way back is in the journal before any file is touched, so even a rewind that is cut short can be undone.
    await record(workspace, async (latest) => {
      const loop = requireResting(caller, latest, run);
      const { current, baseline } = await withOthersWork(workspace, loop);
      const undo = { tree: current.tree, baseline };
      return {
        event: { type: 'rewound', to: name, undo },
        loop: await leave(workspace, { ...loop, baseline }, current),
      };
    });
    let result = { restored: [] as string[], skipped: [] as string[] };
    await record(workspace, async (latest) => {
      const { loop, ...rest } = await restore(workspace, requireResting(caller, latest, run), target);
      result = rest;
      return { event: { type: 'restored' }, loop };
    });
    const { restored, skipped } = result;
    const kept = warning(
      'not-restored',
      `Left alone, so as to lose no file that checkpoints lack: ${some(skipped, 10)}.`,
    );
    return {
      data: { checkpoint: name, restored, skipped },
      text: lines(
        restored.length > 0
          ? `Rewound ${count(restored.length, 'file')}: ${some(restored, 10)}`
          : 'The files already match.',
        restored.length > 0 && `Take it back with ${spell('rewind')} undo.`,
      ),
      diagnostics: skipped.length > 0 ? [kept] : [],
    };
  },
};

function findTarget({ workspace, spell }: Caller, steps: Step[], name: string): Target {
  const undo = /^undo(?:-([1-9]\d*))?$/.exec(name);
  const found = undo
    ? undoPoints(workspace).at(Number(undo[1] ?? 0) - 1)
    : checkpointsOf(steps).find(({ number }) => String(number) === name);
  return found ?? fail('no-checkpoint', `There is no checkpoint "${name}".`, { fix: `See ${spell('checkpoints')}.` });
}

function requireResting({ spell }: Caller, loop: Loop | undefined, run: number): Loop {
  const finishing = loop?.inFlight && loop.owner.runner && loop.owner.process && isAlive(loop.owner.process);
  if (loop?.run === run && loop.state !== 'running' && !finishing) return loop;
  return fail('already-running', 'The agent is at work on these files.', {
    fix: `Run ${spell('pause')}, let the agent finish its turn, and try again.`,
  });
}

async function restore(workspace: Workspace, loop: Loop, target: Target) {
  const store = openStore(workspace);
  const seal = readSeal(workspace, loop);
  const { capture: before } = await capture(workspace, seal.plan, loop.baseline);
  // Decisions and amendments are history and stay. The goal's ticks go back with the work that earned them.
  const then = readSeal(workspace, target).files;
  const amended = (['goal', 'invariants'] as const).filter((name) => then[name] !== seal.files[name]);
  const history = ['decisions' as const, 'archivedGoals' as const, ...amended].map((name) => `${PROJECT_FILES[name]}/`);
  const { skipped } = await store.restore(before.tree, target.tree, (path) =>
    history.some((kept) => `${path}/`.startsWith(kept)),
  );

  const { capture: after } = await capture(workspace, seal.plan, { tree: target.tree });
  const restored = await changedPaths(workspace, before, after);
  // What the agent had done by that checkpoint is still its work, and does not join the baseline.
  const moved = {
    ...loop,
    tree: after.tree,
    baseline: await absorb(workspace, loop.baseline, target.run === loop.run ? target.baseline : after, restored),
  };
  const findings = await recheck(workspace, moved, seal, after);
  return { loop: await leave(workspace, { ...moved, findings }, after), restored, skipped };
}
