import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { linkGate, type TrustRequest } from '../config/trust.ts';
import { attempt, type Diagnostic, error, tolerate, UNREADABLE, warning } from '../diagnostics/diagnostic.ts';
import { globsBelow } from '../patterns/globs.ts';
import { displayPath, within } from '../workspace/paths.ts';
import { digest, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Content, MAX_HOPS, resolveImport, untrustedImport } from './content.ts';
import { readPlain } from './dialects.ts';
import { findFiles } from './find.ts';
import type { MemoryPath } from './locations.ts';
import type { Idle, Scope, Source, Tier } from './source.ts';

export interface Loaded {
  /** Highest priority first. Equal bodies are all here; a delivery sends one of them. */
  sources: Source[];
  idle: Idle[];
  diagnostics: Diagnostic[];
  /** The project's links and imports to outside, which wait for the user's trust. */
  untrusted: TrustRequest[];
}

/** In these tiers the first file found hides the others. */
const FIRST_ONLY: Tier[] = ['agent', 'code'];

/** For one folder of rules or one memory file, with all that it imports. */
const MAX_FILES = 20_000;
const MAX_CHARACTERS = 32_000_000;

const UNTRUSTED = 'it is outside the project and not trusted yet';

/** Reads what is at these paths. Never throws. */
export function load(workspace: Workspace, memoryPaths: MemoryPath[]): Loaded {
  const loaded: Loaded = { sources: [], idle: [], diagnostics: [], untrusted: [] };
  const firsts = new Map<Tier, string>();
  for (const memoryPath of memoryPaths) {
    const { tier } = memoryPath.place;
    const first = firsts.get(tier);
    if (first) {
      const why = `${displayPath(workspace, first)} hides it`;
      if (existsSync(memoryPath.path)) loaded.idle.push({ file: memoryPath.path, tier, why });
      continue;
    }
    const { files, ...found } = loadOne(workspace, memoryPath);
    if (files[0] && FIRST_ONLY.includes(tier)) firsts.set(tier, files[0]);
    loaded.sources = loaded.sources.concat(found.sources);
    loaded.idle = loaded.idle.concat(found.idle);
    loaded.diagnostics = loaded.diagnostics.concat(found.diagnostics);
    loaded.untrusted = loaded.untrusted.concat(found.untrusted);
  }
  return loaded;
}

const shared = new WeakMap<Workspace, Map<string, Loaded & { files: string[] }>>();

/** Within `work`, each place is read once. A tool call needs the rules twice: for their checks, and for their text. */
export async function readingOnce<T>(workspace: Workspace, work: () => Promise<T>): Promise<T> {
  shared.set(workspace, new Map());
  try {
    return await work();
  } finally {
    shared.delete(workspace);
  }
}

function loadOne(workspace: Workspace, memoryPath: MemoryPath): Loaded & { files: string[] } {
  const key = `${memoryPath.place.tier}\0${memoryPath.path}`;
  const known = shared.get(workspace)?.get(key);
  if (known) return known;
  const loaded: Loaded = { sources: [], idle: [], diagnostics: [], untrusted: [] };
  const job = { workspace, memoryPath, loaded, files: 0, characters: 0 };
  const options = { diagnostics: loaded.diagnostics, mayFollow: gateOf(job) };
  const files = findFiles(memoryPath.path, memoryPath.place.suffix, options);
  readAll(job, files);
  const found = { ...loaded, files };
  shared.get(workspace)?.set(key, found);
  return found;
}

interface Job {
  workspace: Workspace;
  memoryPath: MemoryPath;
  loaded: Loaded;
  /** How much this path has loaded so far. */
  files: number;
  characters: number;
}

const excessOf = ({ files, characters }: Job): string | false =>
  files > MAX_FILES ? `${MAX_FILES} files` : characters > MAX_CHARACTERS && `${MAX_CHARACTERS} characters`;

/** Past a limit none of them loads, since which would is an accident of their names. */
function readAll(job: Job, files: string[]): void {
  const { loaded, memoryPath } = job;
  const before = loaded.sources.length;
  job.files = files.length;
  for (const file of files) readWithImports(job, file);
  const excess = excessOf(job);
  if (!excess) return;
  loaded.sources.length = before;
  const details = { file: memoryPath.path, fix: 'Move out what is not meant for the agent.' };
  loaded.diagnostics.push(error('too-large', `It brings more than ${excess}, so none of it loads.`, details));
}

const needsTrust = ({ memoryPath, workspace }: Job) =>
  memoryPath.place.level === 'project' && workspace.root !== workspace.system.home;

function refuse({ loaded, memoryPath }: Job, file: string, request: TrustRequest): void {
  loaded.untrusted.push(request);
  loaded.idle.push({ file, tier: memoryPath.place.tier, why: UNTRUSTED, unread: true });
}

const gateOf = (job: Job): ((path: string) => boolean) =>
  needsTrust(job) ? linkGate(job.workspace, (request) => refuse(job, request.file, request)) : () => true;

/** A nested file is for its folder, and its own patterns start there. */
const below = (folder: string, own?: Scope): Scope => ({
  patterns: globsBelow(folder, own?.patterns ?? []),
  line: own?.line ?? null,
  matches: (path) => `${path}/`.startsWith(`${folder}/`) && (own?.matches(path.slice(folder.length + 1)) ?? true),
});

/** An import is a source of its own, with its importer's tier and scope, so that it too loads only once. */
function readWithImports(job: Job, start: string): void {
  const { workspace, loaded } = job;
  const { place, folder } = job.memoryPath;
  const { tier, read, readImport = readPlain } = place;
  const queue: { file: string; hops: number; importer?: string }[] = [{ file: start, hops: 0 }];
  let scope: Scope | undefined;
  const queued = new Set([start]);
  for (const { file, hops, importer } of queue) {
    if (excessOf(job)) return;
    const content = attempt(loaded.diagnostics, () => (importer ? readImport : read)(file));
    loaded.diagnostics.push(...(content?.diagnostics ?? []));
    job.characters += content?.body.length ?? 0;
    if (!content?.body || content.idle) {
      const isBroken = !content || content.diagnostics?.length;
      loaded.idle.push({ file, tier, why: content?.idle ?? (isBroken ? 'it has an error' : 'it is empty') });
      continue;
    }
    scope ??= folder === undefined ? content.scope : below(folder, content.scope);
    // A context that was sent one folder's file has not been told that the same words hold for another.
    const id = folder === undefined ? content.id : digest(`${folder}\0${content.id}`);
    const path = displayPath(workspace, file);
    loaded.sources.push({ id, path, file, tier, body: content.body, scope, importer, origin: job.memoryPath });
    for (const next of importsOf(job, file, content)) {
      if (queued.has(next)) continue;
      queued.add(next);
      job.files += 1;
      if (hops < MAX_HOPS) queue.push({ file: next, hops: hops + 1, importer: file });
      else loaded.diagnostics.push(tooDeep(file, displayPath(workspace, next)));
    }
  }
}

const tooDeep = (file: string, target: string): Diagnostic =>
  warning('deep-import', `It imports ${target}, which is more than ${MAX_HOPS} imports deep and does not load.`, {
    file,
    fix: 'Import it from a file nearer the first.',
  });

function importsOf(job: Job, importer: string, { imports }: Content): string[] {
  const { workspace, loaded } = job;
  // To the tool whose folder it is, a package is the project.
  const root = join(workspace.root, job.memoryPath.folder ?? '');
  return imports.flatMap((found) => {
    const file = resolveImport({ ...workspace, root }, importer, found);
    if (!tolerate(UNREADABLE, () => statOf(file))?.isFile()) {
      // One outside the project is often a personal file that not everyone has.
      if (/\.md$/i.test(file) && within(workspace.root, file) !== undefined) {
        const details = { file: importer, fix: 'Correct the path, or put it in backticks if it is only a mention.' };
        loaded.diagnostics.push(warning('missing-import', `It imports ${found.target}, which is not there.`, details));
      }
      return [];
    }
    const isAllowed = attempt(loaded.diagnostics, () => {
      const request = needsTrust(job) ? untrustedImport(workspace, importer, file) : undefined;
      if (request) refuse(job, file, request);
      return !request;
    });
    return isAllowed ? [file] : [];
  });
}
