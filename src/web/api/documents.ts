import { dirname, join, resolve } from 'node:path';
import { guardingNewFolder } from '../../commands/notes.ts';
import { filesOf, type Scope } from '../../config/layers.ts';
import { DIALECTS } from '../../config/schema.ts';
import { grantTrust } from '../../config/trust.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { placesOf } from '../../memory/dialects.ts';
import { memoryPathsOf, nestedMemoryPaths } from '../../memory/locations.ts';
import { NOTE_FOLDERS } from '../../memory/notes/notes.ts';
import { planTrustRequests, readPlan } from '../../plan/plan.ts';
import { DECISIONS_TEMPLATE, goalTemplate, INVARIANTS_TEMPLATE, setUpPlanMem } from '../../plan/planmem.ts';
import { withLock } from '../../workspace/lock.ts';
import { displayPath, projectFile, resolveLinks, within } from '../../workspace/paths.ts';
import { digest, normalizeText, readRaw } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editText } from '../../workspace/write.ts';
import { maskSettings, saveMaskedSettings } from './masked-settings.ts';

/** A file, or with `suffix` a folder of files, that an editor may open. */
interface Area {
  kind: 'memory' | 'plan' | 'settings';
  scope: Scope | 'policy';
  path: string;
  suffix?: string;
}

function areasOf(workspace: Workspace, file: string): Area[] {
  const { root, system } = workspace;
  const places = placesOf(DIALECTS);
  const inProject = within(root, file);
  const nested = nestedMemoryPaths(workspace, places, () =>
    inProject && !/(^|\/)\.git\//i.test(inProject) ? [inProject] : [],
  );
  const memory = [...memoryPathsOf(workspace, places), ...nested].map(({ path, place: { level, suffix } }): Area => {
    return { kind: 'memory', scope: level === 'project' ? 'workspace' : level, path, suffix };
  });
  const scoped = (['user', 'workspace'] as const).flatMap((scope): Area[] => [
    ...NOTE_FOLDERS.map((folder): Area => {
      return { kind: 'memory', scope, path: join(scope === 'user' ? system.home : root, folder), suffix: '.md' };
    }),
    ...(['settings.json', 'config.yml'] as const)
      .flatMap((name) => filesOf(workspace, scope, name))
      .map((path): Area => ({ kind: 'settings', scope, path })),
  ]);
  const plan = (['goal', 'invariants', 'decisions'] as const).map((name): Area => {
    return { kind: 'plan', scope: 'workspace', path: projectFile(workspace, name) };
  });
  return [...memory, ...scoped, ...plan];
}

const holds = ({ path, suffix }: Area, file: string): boolean =>
  suffix === undefined
    ? path === file
    : within(path, dirname(file)) !== undefined && file.toLowerCase().endsWith(suffix);

/** The memory, plan or settings file that a path names, as people read it. Throws for any other, and for a link to one. */
function reach(workspace: Workspace, shown: string): Pick<Area, 'kind' | 'scope'> & { file: string } {
  const { root, system } = workspace;
  const file = shown.startsWith('~/') ? resolve(system.home, shown.slice(2)) : resolve(root, shown);
  const named = areasOf(workspace, file).find((area) => holds(area, file));
  if (!named) {
    return fail('out-of-reach', 'This is not a memory, plan or settings file.', {
      file,
      fix: 'Open it in your own editor. A rule is a .md file in .solobot/rules/ or ~/.solobot/rules/.',
    });
  }
  // The user's folder may be a link into their dotfiles. A cloned project's links could lead anywhere.
  const real = resolveLinks(file);
  const isTarget = (area: Area) =>
    area.scope === 'workspace'
      ? holds(area, real)
      : area.scope === named.scope && holds({ ...area, path: resolveLinks(area.path) }, real);
  const areas = areasOf(workspace, real);
  const isPolicy = areas.some((area) => area.scope === 'policy' && resolveLinks(area.path) === real);
  if (isPolicy) return { kind: 'memory', scope: 'policy', file };
  if (areas.some((area) => area.kind === named.kind && isTarget(area))) return { ...named, file };
  return fail('out-of-reach', `This is a link to ${real}, which the page does not open.`, {
    file,
    fix: 'Open it in your own editor.',
  });
}

/** Null for a file that does not exist. */
type Version = string | null;
const versionOf = (raw: string | undefined): Version => (raw === undefined ? null : digest(raw));

function templateOf(workspace: Workspace, file: string): string {
  const templates = {
    [projectFile(workspace, 'goal')]: goalTemplate(''),
    [projectFile(workspace, 'invariants')]: INVARIANTS_TEMPLATE,
    [projectFile(workspace, 'decisions')]: DECISIONS_TEMPLATE,
  };
  return templates[file] ?? (file.endsWith('.json') ? '{}\n' : '');
}

export function openDocument(workspace: Workspace, path: string) {
  const { kind, scope, file } = reach(workspace, path);
  const raw = readRaw(file);
  const text = raw === undefined ? templateOf(workspace, file) : normalizeText(raw);
  return {
    path: displayPath(workspace, file),
    kind,
    readOnly: scope === 'policy',
    text: kind === 'settings' ? maskSettings(workspace, file, text) : text,
    version: versionOf(raw),
  };
}

/** Saves over the `version` that was opened, and over no other. */
export async function saveDocument(workspace: Workspace, path: string, version: Version, typed: string) {
  const { kind, scope, file } = reach(workspace, path);
  if (scope === 'policy') fail('read-only', 'Policy is read-only.', { file, fix: 'Ask whoever manages this machine.' });
  const text = normalizeText(typed);
  const unchanged = () => {
    const raw = readRaw(file);
    if (versionOf(raw) === version) return normalizeText(raw ?? '');
    return fail('conflict', 'The file has changed since you opened it, so nothing was written.', {
      file,
      fix: 'Compare your text with the new one, and save again.',
    });
  };
  await guardingNewFolder(workspace, () =>
    kind === 'settings'
      ? saveMaskedSettings(workspace, scope, file, text, unchanged)
      : // The lock under which a running loop adds to its decision log.
        withLock(workspace, 'decisions', async () => {
          unchanged();
          const known = new Set(planTrustRequests(readPlan(workspace)).map(({ effect }) => effect));
          editText(file, () => text);
          if (kind !== 'plan') return;
          setUpPlanMem(workspace, goalTemplate(''));
          await grantTrust(
            workspace,
            planTrustRequests(readPlan(workspace)).filter(({ effect }) => !known.has(effect)),
          );
        }),
  );
  return openDocument(workspace, path);
}
