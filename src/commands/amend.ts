import type { Finding } from '../checks/finding.ts';
import { grantTrust, untrustedWarning } from '../config/trust.ts';
import { Failure, fail, isError } from '../diagnostics/diagnostic.ts';
import { bullets, count, lines, oneLine } from '../diagnostics/text.ts';
import { copiesOfDroppedBans, dropDrafted } from '../loop/draft.ts';
import { readLoop, recordIfUnchanged } from '../loop/journal.ts';
import { planHash, recheck } from '../loop/pause.ts';
import { AMENDED } from '../loop/pause-cause.ts';
import { readSeal, writeSeal } from '../loop/runs.ts';
import { isOver, type Loop } from '../loop/state.ts';
import { logDecision } from '../plan/decisions.ts';
import { goalFingerprint } from '../plan/goal.ts';
import { type Item, parseInvariants } from '../plan/parse.ts';
import { planFile, planTrustRequests } from '../plan/plan.ts';
import { goalTemplate, setUpPlanMem, withInvariant } from '../plan/planmem.ts';
import type { Caller } from '../workspace/caller.ts';
import { withLock } from '../workspace/lock.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import { editText } from '../workspace/write.ts';
import { allowable, amendedSeal, amendsWholePlan, effectsOf } from './amendment.ts';
import type { Command, Input, Outcome } from './command.ts';
import { TRUST_FLAG } from './flags.ts';
import { statusOutcome } from './status.ts';
import { openRequests } from './trust.ts';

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
    {
      name: 'finding',
      summary: 'Allow this finding and no other; `amend --dry-run` lists the ids',
      value: { label: 'ID', kind: 'word' },
    },
    {
      name: 'drop',
      summary: "Take back this loop's ban or amendment that has these words",
      value: { label: 'TEXT', kind: 'text' },
    },
    { name: 'dry-run', summary: 'List all that would change, and change nothing' },
    {
      name: 'expect',
      summary: 'Refuse unless the changes are those of the dry run that gave this id',
      value: { label: 'ID', kind: 'word' },
    },
    TRUST_FLAG,
  ],
  userOnly: true,
  run(caller, input) {
    const text = input.args.join(' ').trim();
    const loop = readLoop(caller.workspace);
    if (loop && !isOver(loop)) return amendLoop(caller, input, loop, text);
    const { path, finding, drop } = input.flags;
    if (text && !path && !finding && !drop) return addInvariant(caller, input, text);
    return fail('no-loop', 'No loop is under way, so nothing is sealed.', {
      fix: `Edit ${PROJECT_FILES.planmem}/ freely.`,
    });
  },
};

/** Throws for a mistyped check. */
function itemsOf(text: string): Item[] {
  const { items, diagnostics } = parseInvariants(withInvariant('', text), PROJECT_FILES.invariants);
  if (diagnostics.length > 0) throw new Failure(diagnostics.map((problem) => ({ ...problem, file: null, line: null })));
  if (items.length === 0) fail('usage', 'Text wholly in brackets or in a comment is no invariant.');
  return items;
}

function requireExpected({ flags }: Input, expect: string): void {
  if (flags.expect?.every((given) => given === expect) ?? true) return;
  fail('changed-meanwhile', 'Something changed after the list was made, so nothing was amended.', {
    fix: 'Read the list as it is now, and confirm again.',
  });
}

async function dryRun(
  caller: Caller,
  changes: string[],
  expect: string,
  ...more: (string | false)[]
): Promise<Outcome> {
  return {
    data: { ...(await statusOutcome(caller)).data, changes, expect },
    text: lines(
      changes.length > 0 ? lines('This would change:', bullets(changes)) : 'This would change nothing.',
      changes.length > 0 && `To apply exactly this, replace --dry-run with --expect ${expect}.`,
      ...more,
    ),
  };
}

async function addInvariant(caller: Caller, input: Input, text: string): Promise<Outcome> {
  const { workspace } = caller;
  const items = itemsOf(text);
  const changes = [`Added to ${PROJECT_FILES.invariants}, for every later loop: ${text}`];
  const expect = digest(changes.join()).slice(0, 12);
  if (input.flags['dry-run']) return dryRun(caller, changes, expect);
  requireExpected(input, expect);
  // What the user adds through SoloBot is trusted by that act.
  await grantTrust(workspace, planTrustRequests({ summary: '', items }));
  await withLock(workspace, 'invariants', () => {
    setUpPlanMem(workspace, goalTemplate(''));
    editText(planFile(workspace, 'invariants'), (invariants) => withInvariant(invariants, text));
  });
  return {
    data: { ...(await statusOutcome(caller)).data, changes },
    text: `Added to ${PROJECT_FILES.invariants}. No loop is under way, so it binds every later loop until you delete it there.`,
  };
}

async function amendLoop(caller: Caller, input: Input, loop: Loop, text: string): Promise<Outcome> {
  const { workspace, commandName } = caller;
  const added = (text ? itemsOf(text) : []).map(
    (item): Item => ({ ...item, heading: 'For this loop only', file: '', line: 0, amendment: true }),
  );
  const whole = amendsWholePlan(input, added);
  const { seal, diagnostics } = await amendedSeal(caller, input, loop, added);
  if (input.flags['dry-run']) {
    const { changes, expect, openBefore } = await effectsOf(caller, input, loop, seal);
    // What is not trusted yet has no effect, and so is not in the list.
    diagnostics.push(...openRequests(workspace).map(untrustedWarning));
    return { ...(await dryRun(caller, changes, expect, howToAllow(caller, openBefore))), diagnostics };
  }

  let changes: string[] = [];
  const step = await recordIfUnchanged(workspace, loop, async (latest) => {
    const effects = await effectsOf(caller, input, latest, seal);
    requireExpected(input, effects.expect);
    const old = readSeal(workspace, latest);
    const copies = copiesOfDroppedBans(old, seal);
    const onlyWeEdit = copies.length > 0 && latest.left?.plan === planHash(workspace, old);
    const sealed = dropDrafted(workspace, seal, copies);
    changes = [...effects.changes, ...copies.map((item) => `Removed the agent's copy of it: ${item.text}`)];
    const next: Loop = {
      ...latest,
      seal: latest.seal + 1,
      epoch: latest.epoch + 1,
      anchorDue: true,
      maxIterations: seal.settings['loop.maxIterations'],
      baseline: effects.baseline,
      ...((whole || onlyWeEdit) && { goal: goalFingerprint(sealed.files.goal) }),
      ...((whole || onlyWeEdit) && latest.left && { left: { ...latest.left, plan: planHash(workspace, seal) } }),
    };
    writeSeal(workspace, next, sealed);
    const findings = await recheck(workspace, next, sealed, effects.current);
    return { event: { type: 'amended' }, loop: { ...next, findings } };
  });
  if (!step) return fail('loop-changed', 'The loop changed meanwhile.', { fix: `Run ${commandName('amend')} again.` });

  if (changes.length > 0) await logDecision(workspace, lines(AMENDED, summaryOf(changes)));
  const open = step.loop.findings.filter(isError);
  return {
    data: { ...(await statusOutcome(caller)).data, changes },
    text: lines(
      changes.length > 0 ? lines('Amended.', summaryOf(changes)) : 'Sealed again. The plan says the same as before.',
      text && `It ends with this loop. To bind every loop, write it in ${PROJECT_FILES.invariants}.`,
      open.length > 0 && `${count(open.length, 'finding')} still open; see ${commandName('status')}.`,
    ),
    diagnostics,
  };
}

const LISTED = 20;

function summaryOf(changes: string[]): string {
  const rest = changes.length > LISTED ? [`and ${changes.length - LISTED} more`] : [];
  return bullets([...changes.slice(0, LISTED).map((change) => oneLine(change, 300)), ...rest]);
}

function howToAllow({ commandName }: Caller, findings: Finding[]): string | false {
  const open = allowable(findings);
  return (
    open.length > 0 &&
    lines(`To allow one finding alone, give its id to ${commandName('amend')} --finding:`, bullets(open))
  );
}
