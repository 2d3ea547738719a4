// The checks of the project's memory and rule files as a stored tree has them, so that a change cannot loosen its own.

import { readFileSync, readlinkSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { withScratch } from '../checkpoints/disk.ts';
import { type Entries, entriesOf, pick, writeFiles } from '../checkpoints/trees.ts';
import { loadConfig, settingsFiles } from '../config/config.ts';
import { DIALECTS, type Settings } from '../config/schema.ts';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { atImports, kiroImports, resolveImport } from '../memory/content.ts';
import { PLACES } from '../memory/dialects.ts';
import type { Source } from '../memory/source.ts';
import { resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { checksOfSources, lostChecks, type RuleChecks, ruleFiles } from './rule-checks.ts';

/** As `ruleChecks` with 'all'. The policy's and the user's files, which no tree holds, are read as they are now. */
export async function ruleChecksIn(workspace: Workspace, settings: Settings, tree: string): Promise<RuleChecks> {
  const isOutside = ({ root }: Workspace, { file, origin }: Source) =>
    origin.place.level !== 'project' || within(root, resolveLinks(file)) === undefined;
  const now = ruleFiles(workspace, settings, []);
  const outside = now.sources.filter((source) => isOutside(workspace, source));
  const lostOutside = lostChecks(now.errors.filter(({ file }) => within(workspace.root, file ?? '') === undefined));
  const entries = await entriesOf(workspace, tree);
  return withScratch(workspace, async (scratch) => {
    const copy = { ...workspace, root: resolveLinks(join(scratch, 'project')) };
    await writeMemoryFiles(workspace, entries, copy);
    // Switching a dialect off would loosen its checks too.
    const named = (loadConfig(copy).origins.get('memory.dialects') ?? []).flatMap(({ scope, value }) =>
      scope === 'workspace' ? value : [],
    );
    const dialects = DIALECTS.filter(
      (dialect) => settings['memory.dialects'].includes(dialect) || named.includes(dialect),
    );
    const stored = ruleFiles(copy, { ...settings, 'memory.dialects': dialects }, 'all');
    const { items, diagnostics } = checksOfSources([
      ...outside,
      ...stored.sources.filter((source) => !isOutside(copy, source)),
    ]);
    const lost = lostChecks(stored.errors).flatMap((found) => {
      const file = within(copy.root, found.file ?? '');
      return file ? { ...found, file, message: `In that commit: ${found.message}` } : [];
    });
    return { items, diagnostics: [...lostOutside, ...lost, ...diagnostics] };
  });
}

const LINK = '120000';

/** Writes the tree's settings and memory files into `copy`, with all that they import or link to. */
async function writeMemoryFiles(workspace: Workspace, entries: Entries, copy: Workspace): Promise<void> {
  const places = Object.values(PLACES).flatMap((all) =>
    all.flatMap(({ level, path }) => (level === 'project' ? path : [])),
  );
  const settings = settingsFiles(workspace).map((file) => within(workspace.root, file));
  const isLink = (path: string) => entries.get(path)?.mode === LINK;
  const isMemory = (path: string) =>
    places.some(
      (place) => `/${path}/`.includes(`/${place}/`) || (isLink(path) && place.startsWith(`${posix.basename(path)}/`)),
    );
  const written = new Set<string>();
  let next = pick(entries, (path) => isMemory(path) || settings.includes(path));
  while (next.size > 0) {
    await writeFiles(workspace, next, copy.root);
    for (const path of next.keys()) written.add(path);
    const targets = [...next.keys()]
      .flatMap((path) => targetsOf(copy, join(copy.root, path), isLink(path)))
      .flatMap((file) => within(copy.root, file) || []);
    next = pick(entries, (path) => !written.has(path) && targets.some((to) => `${path}/`.startsWith(`${to}/`)));
  }
}

function targetsOf(copy: Workspace, file: string, isLink: boolean): string[] {
  // Where git makes no links, it writes the target's name into a file.
  if (isLink) return [resolve(dirname(file), tolerate(['EINVAL'], () => readlinkSync(file)) ?? '')];
  const text = tolerate(UNREADABLE, () => readFileSync(file, 'utf8')) ?? '';
  // Kiro's imports start at the folder that holds `.kiro`, which may be a package.
  const root = /^(.*)[\\/]\.kiro[\\/]/s.exec(file)?.[1] ?? copy.root;
  return [...atImports(text), ...kiroImports(text)].map((found) => resolveImport({ ...copy, root }, file, found));
}
