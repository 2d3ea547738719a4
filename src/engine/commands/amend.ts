import { grantTrust } from '../../config/trust.ts';
import { isError } from '../../diagnostics/diagnostic.ts';
import { Failure, fail } from '../../diagnostics/failure.ts';
import { bullets, count, lines, oneLine, some } from '../../diagnostics/text.ts';
import { absorb, capture, changedPaths } from '../../guard/capture.ts';
import { compareSpec } from '../../guard/spec-changes.ts';
import { readLoop, recordIfUnchanged } from '../../loop/journal.ts';
import { readSeal, writeSeal } from '../../loop/runs.ts';
import { isOver, type Loop } from '../../loop/state.ts';
import { compileGlobs } from '../../patterns/globs.ts';
import { logDecision } from '../../plan/decisions.ts';
import { goalFingerprint } from '../../plan/goal.ts';
import { parseInvariants } from '../../plan/parse.ts';
import { identityOf, type Plan, planFile, planTrustRequests, titleOf } from '../../plan/plan.ts';
import { setUpPlanMem, withInvariant } from '../../plan/planmem.ts';
import type { Seal } from '../../plan/seal.ts';
import { goalTemplate } from '../../plan/templates.ts';
import { PROJECT_FILES } from '../../workspace/locations.ts';
import { withLock } from '../../workspace/lock.ts';
import { projectPath } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editText } from '../../workspace/write.ts';
import type { Caller, Command, Input } from '../command.ts';
import { planPrint } from '../driving/pausing.ts';
import { recheck } from '../driving/recheck.ts';
import { asItStands, sealDraft } from '../driving/sealing.ts';
import { TRUST_FLAG } from '../flags.ts';
import { statusOutcome } from '../views/status.ts';

export const amend: Command = {
  name: 'amend',
  summary: "Add an invariant or, with no text, accept the plan's files as they stand",
  argument: { label: 'text', kind: 'text' },
  flags: [
    {
      name: 'path',
      summary: 'Accept the changes to this file or folder; may be repeated',
      value: { label: 'PATH', kind: 'word' },
    },
    TRUST_FLAG,
  ],
  userOnly: true,
  async run(caller, input) {
    const { workspace, spell } = caller;
    const text = input.args.join(' ').trim();
    const loop = readLoop(workspace);
    if (!loop || isOver(loop)) {
      if (!text || input.flags.path) {
        fail('no-loop', 'No loop is under way, so nothing is sealed.', {
          fix: `Edit ${PROJECT_FILES.planmem}/ freely.`,
        });
      }
      await trustOwnWords(workspace, text);
      await addInvariant(workspace, text);
      return { data: statusOutcome(caller).data, text: `Added to ${PROJECT_FILES.invariants}.` };
    }

    const old = readSeal(workspace, loop);
    const { seal, diagnostics } = await amendedSeal(caller, input, loop, text);
    const whole = !text && !input.flags.path;
    let accepted: string[] = [];
    const step = await recordIfUnchanged(workspace, loop, async (latest) => {
      const { capture: current } = await capture(workspace, seal.plan, latest.baseline);
      accepted = pathsToAccept(workspace, input, await changedPaths(workspace, latest.baseline, current));
      if (text) await addInvariant(workspace, text);
      const next: Loop = {
        ...latest,
        seal: latest.seal + 1,
        epoch: latest.epoch + 1,
        anchorDue: true,
        maxIterations: seal.settings['loop.maxIterations'],
        baseline: await absorb(workspace, latest.baseline, current, accepted),
        ...(whole && { goal: goalFingerprint(seal.files.goal) }),
        ...(whole && latest.left && { left: { ...latest.left, plan: planPrint(workspace, seal) } }),
      };
      writeSeal(workspace, next, seal);
      return { event: { type: 'amended' }, loop: { ...next, findings: await recheck(workspace, next, seal, current) } };
    });
    if (!step) return fail('loop-changed', 'The loop changed meanwhile.', { fix: `Run ${spell('amend')} again.` });

    const changes = [
      ...differences(old.plan, seal.plan),
      ...compareSpec(workspace, whole ? old.spec : null).map(({ message }) => `Accepted: ${message}`),
      ...(accepted.length ? [`Accepted ${some(accepted, 10)}`] : []),
    ];
    if (changes.length > 0) await logDecision(workspace, lines('The user amended the plan.', bullets(changes)));
    const open = step.loop.findings.filter(isError).length;
    return {
      data: statusOutcome(caller).data,
      text: lines(
        changes.length > 0 ? lines('Amended.', bullets(changes)) : 'Sealed again. The plan says the same as before.',
        open > 0 && `${count(open, 'finding')} still open; see ${spell('status')}.`,
      ),
      diagnostics,
    };
  },
};

/** What the user adds through SoloBot is trusted by that act. Throws for a mistyped check. */
async function trustOwnWords(workspace: Workspace, text: string): Promise<void> {
  const { items, diagnostics } = parseInvariants(withInvariant('', text), PROJECT_FILES.invariants);
  if (diagnostics.length > 0) throw new Failure(diagnostics.map((problem) => ({ ...problem, file: null, line: null })));
  if (items.length === 0) fail('usage', 'Text wholly in brackets or in a comment is no invariant.');
  await grantTrust(workspace, planTrustRequests({ summary: '', items }));
}

const addInvariant = (workspace: Workspace, text: string): Promise<void> =>
  withLock(workspace, 'invariants', () => {
    setUpPlanMem(workspace, goalTemplate(''));
    editText(planFile(workspace, 'invariants'), (invariants) => withInvariant(invariants, text));
  });

/** Adding a bullet or accepting a path must not also accept what the agent did to the plan's files. */
async function amendedSeal(caller: Caller, input: Input, loop: Loop, text: string) {
  const { workspace } = caller;
  const old: Seal = readSeal(workspace, loop);
  if (!text && !input.flags.path) return sealDraft(caller, input, await asItStands(caller, input, loop, old));
  if (text) await trustOwnWords(workspace, text);
  const files = { ...old.files, invariants: text ? withInvariant(old.files.invariants, text) : old.files.invariants };
  return sealDraft(caller, input, { ...old, files }, old.settings);
}

function pathsToAccept(workspace: Workspace, { flags }: Input, changed: string[]): string[] {
  return (flags.path ?? []).flatMap((given) => {
    const path = projectPath(workspace, given);
    const matches = path?.includes('*')
      ? compileGlobs([path])
      : (file: string) => `${file}/`.startsWith(path ? `${path}/` : '');
    const found = path === undefined ? [] : changed.filter(matches);
    const fix = changed.length > 0 ? `These have changed: ${some(changed, 10)}.` : null;
    return found.length > 0
      ? found
      : fail('unchanged', 'Nothing here differs from the baseline.', { file: given, fix });
  });
}

function differences(old: Plan, next: Plan): string[] {
  const onlyIn = (plan: Plan, other: Plan) => {
    const known = new Set(other.items.map(identityOf));
    return plan.items.filter((item) => !known.has(identityOf(item))).map((item) => oneLine(titleOf(item), 300));
  };
  return [
    ...(old.summary === next.summary ? [] : [`The goal is now: ${oneLine(next.summary, 300)}`]),
    ...onlyIn(old, next).map((title) => `Removed ${title}`),
    ...onlyIn(next, old).map((title) => `Added ${title}`),
  ];
}
