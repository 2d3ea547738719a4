// What an amendment would do. The dry run and the real one both come from here, so they cannot differ.
import { join } from 'node:path';
import { addToBaseline, capture, changedPaths } from '../checks/capture.ts';
import { type Finding, wordingOf } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { inspect } from '../checks/inspect.ts';
import { allowId, breachesOf } from '../checks/kinds.ts';
import { comparePlan, specEdits } from '../checks/plan-changes.ts';
import type { Settings } from '../config/schema.ts';
import { fail, isError, located } from '../diagnostics/diagnostic.ts';
import { bullets, code, lines, listUpTo, squeeze } from '../diagnostics/text.ts';
import { baselineOf, readSeal } from '../loop/runs.ts';
import type { Loop } from '../loop/state.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Item } from '../plan/parse.ts';
import { constraintsOf, identityOf, titleOf } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES, projectPath } from '../workspace/paths.ts';
import { digest, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Input } from './command.ts';
import { redraftSeal, requirePlanFiles, sealDraft } from './seal.ts';

/** A bare `amend` accepts the plan's files and the settings as they are on disk. */
export const amendsWholePlan = ({ flags }: Input, added: Item[]): boolean =>
  added.length === 0 && !flags.path && !flags.finding && !flags.drop;

/** The next seal. Only a bare `amend` takes in what the agent did to the plan's files or the settings. */
export async function amendedSeal(caller: Caller, input: Input, loop: Loop, added: Item[]) {
  const old = readSeal(caller.workspace, loop);
  if (amendsWholePlan(input, added)) {
    // The rules are read afresh too.
    const plan = { ...old.plan, items: old.plan.items.filter(({ rule }) => !rule) };
    return sealDraft(caller, input, await redraftSeal(caller, input, loop, { ...old, plan, withdrawn: [] }));
  }
  let draft = old;
  for (const id of input.flags.finding ?? []) draft = await withFindingAllowed(caller, loop, draft, id);
  const dropped = (input.flags.drop ?? []).flatMap((words) => amendmentWith(old, words));
  const items = [...draft.plan.items.filter((item) => !dropped.includes(item)), ...added];
  const { seal, diagnostics } = await sealDraft(
    caller,
    input,
    { ...draft, plan: { ...draft.plan, items } },
    old.settings,
  );
  return { seal: { ...seal, watched: old.watched }, diagnostics };
}

function amendmentWith({ plan }: Seal, words: string): Item[] {
  const all = plan.items.filter(({ amendment }) => amendment);
  // The bans of one sentence share its words, so each also goes by its check and by its path.
  const namesOf = ({ text, ban, checks }: Item) => [
    text,
    ...(ban ? checks.flatMap(({ source }) => [source, source.replace(/^\w+: (?:\.\/)?/, '')]) : []),
  ];
  const bare = (name: string) => squeeze(name).replace(/\/$/, '');
  const exact = all.filter((item) => namesOf(item).some((name) => bare(name) === bare(words)));
  const found =
    exact.length > 0 ? exact : all.filter(({ text }) => words.trim() && squeeze(text).includes(squeeze(words)));
  if (exact.length > 0 || found.length === 1) return found;
  const fix =
    all.length > 0
      ? lines('Give words from one of these:', bullets(all.map(({ text }) => text)))
      : `This loop has none. To drop a lasting one, delete it from ${PROJECT_FILES.invariants} and amend with no text.`;
  const how = found.length > 0 ? 'More than one' : 'No';
  return fail('no-amendment', `${how} amendment of this loop has the words "${words}".`, { fix });
}

/** The findings that can be allowed, each with its id. */
export const allowable = (findings: Finding[]): string[] =>
  findings.flatMap((finding) => (allowId(finding) ? `${allowId(finding)}  ${located(finding)}` : []));

async function withFindingAllowed({ workspace }: Caller, loop: Loop, seal: Seal, id: string): Promise<Seal> {
  const { capture: current } = await capture(workspace, seal.plan, loop.baseline);
  const breaches = await breachesOf(workspace, constraintsOf(seal.plan), loop.baseline, current, seal.allowed);
  const { edits } = comparePlan(workspace, seal.plan);
  const choices: { finding: Finding; allow(): Seal }[] = [
    ...breaches.flatMap(({ finding, hash }) =>
      hash ? { finding, allow: () => ({ ...seal, allowed: [...(seal.allowed ?? []), hash] }) } : [],
    ),
    ...edits.map(({ finding, accept }) => ({
      finding,
      allow() {
        // The sealed text is what comes back after a `git clean`, so it follows once nothing else is missing from it.
        const isLast = edits.filter((edit) => edit.finding.file === finding.file).length === 1;
        const name = finding.file === PROJECT_FILES.goal ? 'goal' : 'invariants';
        const files = isLast ? { ...seal.files, [name]: requirePlanFiles(workspace)[name] } : seal.files;
        return { ...seal, files, plan: accept(seal.plan) };
      },
    })),
    ...specEdits(workspace, seal.spec).map(({ finding, accept }) => ({
      finding,
      allow: () => ({ ...seal, spec: seal.spec && accept(seal.spec) }),
    })),
  ];
  // Its line may have moved since the last check.
  const shown = loop.findings.find((finding) => allowId(finding) === id);
  const choice =
    choices.find(({ finding }) => allowId(finding) === id) ??
    choices.find(({ finding }) => shown && wordingOf(finding) === wordingOf(shown));
  if (choice) return choice.allow();
  const open = allowable(choices.map(({ finding }) => finding));
  const fix = open.length > 0 ? lines('These can be allowed:', bullets(open)) : null;
  return fail('no-finding', shown ? 'That finding no longer stands.' : `There is no finding "${id}".`, { fix });
}

/** The baseline that goes with the new seal, and all that the two change. `expect` is a hash of those changes. */
export async function effectsOf(caller: Caller, input: Input, loop: Loop, seal: Seal) {
  const { workspace } = caller;
  const old = readSeal(workspace, loop);
  const { capture: current } = await capture(workspace, seal.plan, loop.baseline);
  const accepted = pathsToAccept(workspace, input, await changedPaths(workspace, loop.baseline, current));
  const baseline = await addToBaseline(workspace, loop.baseline, current, accepted);
  // A `protect` that is dropped has ignored files too, which only a capture with the old plan sees.
  const { capture: before } = await capture(workspace, old.plan, loop.baseline);
  const openBefore = await errorsOf(workspace, loop, old, before);
  const open = await errorsOf(workspace, { ...loop, baseline }, seal, current);
  const cleared = without(openBefore, open, (finding) => `${wordingOf(finding)}:${finding.line}`);
  if (cleared.length === 0) refuseSealedText(caller, accepted, open);

  const changes = [
    ...differences(old, seal),
    ...accepted.map((path) => `Accepted ${path}`),
    ...cleared.map(
      (finding) => `Accepted: ${finding.file ? `${finding.message} (${describeHead(finding)})` : finding.message}`,
    ),
  ];
  const expect = digest(JSON.stringify([loop.id, changes, seal.allowed, accepted.length > 0 && baseline])).slice(0, 12);
  return { current, baseline, changes, openBefore, expect };
}

const describeHead = ({ file, line }: Finding) => (line ? `${file}:${line}` : file);

/** No command runs here, so one that was broken stays so while the plan has it. */
async function errorsOf(workspace: Workspace, loop: Loop, seal: Seal, current: Capture): Promise<Finding[]> {
  const { findings } = await inspect(workspace, seal, baselineOf(workspace, loop), current);
  const sealed = constraintsOf(seal.plan).map(titleOf);
  const broken = loop.findings.filter((found) => found.code === 'run' && sealed.includes(found.invariant ?? ''));
  return [...findings, ...broken].filter(isError);
}

/** The plan and the spec are measured from the seal, so moving the baseline would only seem to accept their edits. */
function refuseSealedText({ commandName }: Caller, accepted: string[], open: Finding[]): void {
  const sealed = open.filter(
    (found) => /^(plan|spec)-changed$/.test(found.code) && accepted.includes(found.file ?? ''),
  );
  if (!sealed[0] || !accepted.every((path) => sealed.some(({ file }) => file === path))) return;
  const fix = lines(
    `Accept every edit with ${commandName('amend')}, or one with ${commandName('amend')} --finding ID:`,
    bullets(allowable(sealed)),
  );
  fail('sealed-text', 'This file is sealed, so --path cannot accept its changes.', { file: sealed[0].file, fix });
}

function pathsToAccept(workspace: Workspace, { flags }: Input, changed: string[]): string[] {
  const paths = (flags.path ?? []).flatMap((given) => {
    const path = projectPath(workspace, given);
    const named = changed.filter((file) => path !== undefined && `${file}/`.startsWith(path ? `${path}/` : ''));
    const isPattern = path?.includes('*') && named.length === 0 && !statOf(join(workspace.root, path));
    const found = path && isPattern ? changed.filter(compileGlobs([path])) : named;
    const fix = changed.length > 0 ? `These have changed: ${listUpTo(changed, 10)}.` : null;
    return found.length > 0
      ? found
      : fail('unchanged', 'Nothing here differs from the baseline.', { file: given, fix });
  });
  return [...new Set(paths)];
}

function without<T>(all: T[], others: T[], key: (each: T) => string): T[] {
  const known = new Set(others.map(key));
  return all.filter((each) => !known.has(key(each)));
}

/** Each part of a seal that binds the agent, as it is compared and as it is shown. */
function partsOf({ plan, spec, commands }: Seal): { key: string; text: string }[] {
  const texts = [
    ...(spec?.tasks ?? []).map(
      ({ text, details, optional }) => `the ${optional ? 'optional ' : ''}task: ${[text, ...details].join(' ')}`,
    ),
    ...(spec?.requirements ?? []).map(({ id, text }) => `the requirement "${id}": ${text}`),
    ...(spec?.requirements ?? []).map(({ file, context }) => `in ${file}: ${context}`),
    ...(spec?.prose ?? []).map(({ file, text }) => `in ${file}: ${text}`),
    // The other commands are part of a bullet's text.
    ...commands.flatMap(({ command, origin }) =>
      origin === 'verify' || origin === 'detected' ? `the proof command ${code(command)}` : [],
    ),
  ];
  return [
    ...plan.items.map((item) => ({ key: identityOf(item), text: squeeze(titleOf(item)) })),
    ...[...new Set(texts.map(squeeze))].map((text) => ({ key: text, text })),
  ];
}

function differences(old: Seal, next: Seal): string[] {
  const [before, after] = [partsOf(old), partsOf(next)];
  const settings = (Object.keys(next.settings) as (keyof Settings)[]).flatMap((key) => {
    const [from, to] = [old, next].map((seal) => JSON.stringify(seal.settings[key]));
    // A setting that is newer than the seal was not changed by anyone.
    return from === undefined || from === to ? [] : `${key} goes from ${from} to ${to}`;
  });
  const watched = Object.keys({ ...old.watched, ...next.watched });
  return [
    ...(old.plan.summary === next.plan.summary ? [] : [`The goal is now: ${squeeze(next.plan.summary) || 'empty'}`]),
    ...without(before, after, ({ key }) => key).map(({ text }) => `Removed ${text}`),
    ...without(after, before, ({ key }) => key).map(({ text }) => `Added ${text}`),
    ...settings,
    ...watched
      .filter((file) => old.watched[file] !== next.watched[file])
      .map((file) => `Accepted the edits to ${file}`),
  ];
}
