import { distance } from 'fastest-levenshtein';
import { type Diagnostic, error, Failure, fail, isError } from '../diagnostics/diagnostic.ts';
import { lines, listUpTo } from '../diagnostics/text.ts';
import { type Bridge, readIntegrations, SWITCHES_FILE } from '../plan/specs/bridges.ts';
import { placesOf, readSpec, type SpecPlace, tallyOf } from '../plan/specs/spec.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Command, Input, Outcome } from './command.ts';
import { START_FLAGS } from './flags.ts';
import { startLoop } from './start.ts';

export const specs: Command = {
  name: 'specs',
  summary: 'List the OpenSpec changes, Kiro specs and other checklists, with their progress',
  run({ workspace }) {
    const diagnostics: Diagnostic[] = [];
    const { on, off } = readIntegrations(workspace, diagnostics);
    const found = on
      .flatMap((bridge) => placesOf(workspace, bridge))
      .map((place) => tallyOf(readSpec(workspace, place, diagnostics)));
    const width = Math.max(...found.map(({ kind }) => kind.length));
    const text = lines(
      ...found.map(
        ({ kind, name, done, total }) =>
          `${kind.padEnd(width)}  ${(total ? `${done}/${total}` : 'no tasks').padStart(8)}  ${name}`,
      ),
      found.length === 0 && on.length > 0 && `No specs in ${on.map(({ folder }) => `${folder}/`).join(' or ')}.`,
      off.length > 0 && `Switched off in ${SWITCHES_FILE}: ${off.map(({ kind }) => kind).join(', ')}.`,
    );
    return { data: { specs: found }, text, diagnostics };
  },
};

const loopOver = (name: string, label: string, summary: string, kind?: string): Command => ({
  name,
  summary,
  argument: { label, kind: 'text', required: true },
  flags: [...START_FLAGS, { name: 'optional', summary: 'Do the optional tasks too' }],
  userOnly: true,
  startsLoop: true,
  run: (caller, input) => startSpec(caller, input, kind),
});

export const openspec = loopOver('openspec', 'change', 'Work through an OpenSpec change, task by task', 'openspec');
export const kiro = loopOver('kiro', 'spec', 'Work through a Kiro spec, task by task', 'kiro');
export const spec = loopOver('spec', 'name', 'Work through a spec of any integration, named as NAME or KIND:NAME');

function startSpec(caller: Caller, input: Input, kind: string | undefined): Promise<Outcome> {
  const notes: Diagnostic[] = [];
  const place = findPlace(caller, input.args.join(' ').trim(), kind, notes);
  const problems: Diagnostic[] = [];
  const found = readSpec(caller.workspace, place, problems);
  if (problems.some(isError)) throw new Failure(problems);
  notes.push(...problems);
  if (found.tasks.length === 0) {
    const fix = 'Write each task there as a line such as "- [ ] 1.1 Add the endpoint".';
    fail('no-tasks', 'There are no checkboxes here, so there is nothing to work through.', {
      file: found.tasksFile,
      fix,
    });
  }
  const prompt = `Work through the ${place.bridge.title} "${place.name}".`;
  return startLoop(caller, input, {
    prompt,
    notes,
    spec: { ...found, withOptional: input.flags.optional !== undefined },
  });
}

/** What was typed is compared with the names that exist, and never becomes a path. */
function findPlace(
  { workspace, commandName }: Caller,
  typed: string,
  kind: string | undefined,
  notes: Diagnostic[],
): SpecPlace {
  const { on, off } = readIntegrations(workspace, notes);
  const among = (bridges: Bridge[]) =>
    bridges.filter((bridge) => (kind ?? bridge.kind) === bridge.kind).flatMap((bridge) => placesOf(workspace, bridge));
  const wanted = typed.normalize().replace(/^(@|\.\/)|\/$/g, '');
  const isWanted = ({ bridge, name }: SpecPlace) =>
    [name, `${bridge.kind}:${name}`, `${bridge.folder}/${name}`].some((form) => form.normalize() === wanted);
  const places = among(on);
  const [place, other] = places.filter(isWanted);
  if (place && !other) return place;
  if (place && other)
    fail('no-spec', `Two integrations have "${typed}".`, {
      fix: `Name it as ${place.bridge.kind}:${typed} or ${other.bridge.kind}:${typed}.`,
    });

  const disabled = among(off).find(isWanted)?.bridge ?? off.find((bridge) => bridge.kind === kind);
  if (disabled) {
    fail('integration-off', `The ${disabled.kind} integration is switched off.`, {
      file: SWITCHES_FILE,
      fix: 'Set it to true there.',
    });
  }
  const gap = ({ name }: SpecPlace) => (name.toLowerCase().includes(wanted.toLowerCase()) ? 0 : distance(name, wanted));
  const near = places.toSorted((a, b) => gap(a) - gap(b)).map(({ name }) => name);
  const fix =
    near.length > 0
      ? `The nearest are ${listUpTo(near, 3)}. See ${commandName('specs')}.`
      : `See ${commandName('specs')}.`;
  throw new Failure([
    ...notes.filter(({ severity }) => severity !== 'info'),
    error('no-spec', `There is nothing named "${typed}".`, { fix }),
  ]);
}
