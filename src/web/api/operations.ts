// All that the page can ask for. It takes its types from this table.

import { basename } from 'node:path';
import * as z from 'zod';
import { guardingNewFolder } from '../../commands/notes.ts';
import { keepForResume } from '../../commands/say.ts';
import { COMMANDS, perform } from '../../commands/table.ts';
import { unsetKey } from '../../config/change.ts';
import { type Config, loadConfig } from '../../config/config.ts';
import type { Mask } from '../../config/redact.ts';
import { RESOURCES, type ResourceKind } from '../../config/resources.ts';
import { MASK } from '../../config/secrets.ts';
import { unusableEntries } from '../../config/unusable.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import type { Caller } from '../../workspace/caller.ts';
import { displayPath } from '../../workspace/paths.ts';
import { withDisplayPaths } from '../../workspace/readable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { fileHistory, filePatch, wholeChange } from './changes.ts';
import { openDocument, saveDocument } from './documents.ts';
import { draftEntry, saveEntry } from './forms.ts';
import { findNotes, memoryOverview } from './memory.ts';
import { iterationOverview, listRuns, requireRun, runOverview, stateFileRun } from './run.ts';
import { searchRun } from './search.ts';
import { settingsOverview, trustOne } from './settings.ts';
import { PAGES, stampOf } from './stamp.ts';
import { worktreesOverview } from './worktrees.ts';

/** The user, and the built-in agent's connection test. */
export interface Visitor extends Caller {
  /** What this request's answer is masked with. */
  mask: Mask;
  probe(
    setting: { workspace: Workspace } & Pick<Config['agent'], 'settings' | 'resources'>,
    kind: ResourceKind,
    name: string,
  ): Promise<string>;
}

/** None of them starts an agent. */
const OFFERED = [
  ...(['pause', 'cancel', 'accept', 'amend', 'rewind', 'log', 'say'] as const),
  ...(['explain', 'doctor', 'remember', 'forget', 'sessions', 'config'] as const),
];

function operation<Shape extends z.ZodRawShape, Result extends object>(
  shape: Shape,
  act: (workspace: Workspace, input: z.output<z.ZodObject<Shape>>, caller: Visitor) => Result | Promise<Result>,
) {
  const schema = z.object(shape);
  return async (caller: Visitor, input: z.input<typeof schema>): Promise<Result> => {
    const { data, error } = schema.safeParse(input);
    return data ? act(caller.workspace, data, caller) : fail('usage', z.prettifyError(error as z.ZodError));
  };
}

const run = z.int().min(1);
const version = z.string().nullable();
const entry = {
  kind: z.enum(Object.keys(RESOURCES) as ResourceKind[]),
  name: z.string().trim().min(1),
  scope: z.enum(['user', 'workspace']),
};
const form = { ...entry, version, fields: z.record(z.string(), z.unknown()) };

export const OPERATIONS = {
  command: operation(
    { name: z.enum(OFFERED), args: z.array(z.string()), flags: z.record(z.string(), z.array(z.string())) },
    async (workspace, { name, ...input }, caller) => {
      if (name === 'config' && input.args.join().includes(MASK)) {
        fail('masked', `The value holds ${MASK}, which only stands for a secret.`, { fix: 'Type it in full.' });
      }
      // That flag also takes a path. A request names its worktree in its address.
      if (input.flags.worktree) fail('usage', 'The page takes no --worktree.');
      const command = COMMANDS.find((each) => each.name === name) ?? fail('usage', `There is no command ${name}.`);
      // The page shows paths from the project's root, wherever the server was started.
      const atRoot = { ...workspace, system: { ...workspace.system, cwd: workspace.root } };
      const { data, text, diagnostics = [] } = await perform(command, { ...caller, workspace: atRoot }, input);
      // The page itself shows which loop it acts on.
      return { data, text, diagnostics: diagnostics.filter(({ code }) => code !== 'loops-in-worktrees') };
    },
  ),

  keepForResume: operation({ text: z.string() }, async (_, { text }, caller) => {
    const { diagnostics = [] } = await perform(keepForResume, caller, { args: [text], flags: {} });
    return { diagnostics };
  }),

  pulse: operation({}, (workspace) => ({
    project: basename(workspace.root),
    runs: listRuns(workspace),
    foreign: stateFileRun(workspace),
  })),
  stamp: operation({ page: z.enum(PAGES) }, (workspace, { page }) => stampOf(workspace, page)),
  worktrees: operation({}, worktreesOverview),
  run: operation({ run }, (_, input, caller) => runOverview(caller, input.run)),
  iteration: operation({ run, number: z.int(), path: z.string().optional() }, (workspace, input) =>
    iterationOverview(workspace, input.run, input.number, input.path),
  ),
  changes: operation({ run }, (workspace, input) => wholeChange(workspace, requireRun(workspace, input.run))),
  file: operation({ run, path: z.string() }, (workspace, input) =>
    fileHistory(workspace, requireRun(workspace, input.run), input.path),
  ),
  patch: operation({ run, number: z.int().optional(), path: z.string() }, (workspace, input, { mask }) =>
    filePatch(workspace, requireRun(workspace, input.run), mask, input.path, input.number),
  ),
  search: operation({ run, text: z.string().trim().min(1).max(1000) }, (workspace, input, { mask }) =>
    searchRun(workspace, requireRun(workspace, input.run), input.text, mask),
  ),

  memory: operation({}, memoryOverview),
  notes: operation({ query: z.string() }, (workspace, { query }) => findNotes(workspace, query)),
  open: operation({ path: z.string() }, (workspace, { path }) => openDocument(workspace, path)),
  save: operation({ path: z.string(), version, text: z.string() }, (workspace, input) =>
    saveDocument(workspace, input.path, input.version, input.text),
  ),

  settings: operation({}, settingsOverview),
  trust: operation({ id: z.string() }, (workspace, { id }) => trustOne(workspace, id).then(() => ({}))),
  saveEntry: operation(form, async (workspace, input) => {
    const { file, diagnostics } = await guardingNewFolder(workspace, () => saveEntry(workspace, input));
    const unusable = unusableEntries(loadConfig(workspace)).get(`${input.kind}.${input.name}`) ?? [];
    return {
      file: displayPath(workspace, file),
      diagnostics: withDisplayPaths(workspace, diagnostics.concat(unusable)),
    };
  }),
  removeEntry: operation({ ...entry, version }, async (workspace, { kind, name, scope, version: seen }) => ({
    files: (await unsetKey(workspace, scope, [kind, name], seen)).map((file) => displayPath(workspace, file)),
  })),
  testEntry: operation(form, async (workspace, input, { probe }) => {
    const { kind, name } = input;
    const { entry: drafted, diagnostics } = draftEntry(workspace, input);
    const { settings, resources } = loadConfig(workspace).agent;
    const tried = { ...resources, [kind]: { ...resources[kind], [name]: { ...Object(drafted.value), enabled: true } } };
    return { found: await probe({ workspace, settings, resources: tried }, kind, name), diagnostics };
  }),
};

/** What the user edits or trusts must reach them as it is, so these mask their own secrets. */
export const VERBATIM: string[] = ['open', 'save', 'settings'] satisfies (keyof Operations)[];

export type Operations = typeof OPERATIONS;
