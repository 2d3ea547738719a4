// Where the file tools may go.
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, type Diagnostic, fail, tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import type { Touch } from '../../engine/events.ts';
import { findAgentFiles } from '../../memory/agent-files.ts';
import { displayPath, fromHome, within } from '../../workspace/paths.ts';
import type { Scene } from '../scene.ts';

interface Place {
  alias?: string;
  /** With links resolved. */
  folder: string;
  writeable: boolean;
}

/** A path that a tool may use. */
export interface Spot {
  /** Absolute, as it was named. */
  named: string;
  /** Where its links lead. This is what was checked, so this is what a tool opens. */
  real: string;
  /** As the model would name it. */
  shown: string;
  touches: Touch[];
}

export type Places = ReturnType<typeof placesOf>;

const MAX_LINKS = 40;

/** Where a write to `path` would land, even through a link whose target is not there yet. */
export function destination(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync.native(path);
  if (dirname(path) === path) return path;
  const last = join(destination(dirname(path), links), basename(path));
  if (!tolerate([...UNREADABLE, 'ERR_INVALID_ARG_VALUE'], () => lstatSync(last))?.isSymbolicLink()) return last;
  if (links > MAX_LINKS)
    fail('file-system', 'This link leads back to itself.', { file: path, fix: 'Use another path.' });
  return destination(resolve(dirname(last), readlinkSync(last)), links + 1);
}

export const aliasOf = (name: string): string => name.replace(/^@?/, '@');

function mountsOf({ workspace: { root, system }, resources, report }: Scene): Place[] {
  return Object.entries(resources.mountPools).flatMap(([name, { path = '', writeable }]) => {
    const problems: Diagnostic[] = [];
    const folder = attempt(problems, () => destination(resolve(root, fromHome(path, system.home))));
    problems.forEach(report);
    return folder ? { alias: aliasOf(name), folder, writeable } : [];
  });
}

const skillFolders = (base: string) => ['.solobot', '.soloncode'].map((dot) => join(base, dot, 'skills'));

/** A skill names files beside it, and people link single skills into their folder. An untrusted link is not found. */
function skillsOf({ workspace, settings, resources }: Scene, open: Place[]): Place[] {
  const inHome = settings['general.sandboxAllowUserHome'];
  const own = skillFolders(workspace.system.home)
    .filter((folder) => inHome && existsSync(folder))
    .map((folder) => ({ alias: '@user-skills', folder: destination(folder), writeable: false }));
  const linked = findAgentFiles(workspace, 'skills', resources.mountPools)
    .files.filter(({ pool }) => inHome || pool !== '@user-skills')
    .map(({ file }) => ({ folder: destination(dirname(file)), writeable: false }))
    .filter((skill) => open.every(({ folder }) => within(folder, skill.folder) === undefined));
  return [...own, ...linked];
}

export function placesOf(scene: Scene) {
  const { workspace, settings } = scene;
  const { root, system } = workspace;
  const mounts = mountsOf(scene);
  const declared: Place[] = [{ folder: root, writeable: true }, ...mounts];
  const open = [...declared, ...skillsOf(scene, declared)];
  // These open nothing: a cloned project's `skills/` may be a link to anywhere.
  const projectSkills = skillFolders(root).map((folder) => ({ alias: '@workspace-skills', folder, writeable: false }));
  const aliased = [...open, ...projectSkills].filter(({ alias }) => alias);

  /** The innermost place decides, so a mount around the project leaves the project writeable. */
  const placeOf = (real: string): Place | undefined =>
    open
      .filter(({ folder }) => within(folder, real) !== undefined)
      .sort((a, b) => b.folder.length - a.folder.length)[0];
  const mayRead = (real: string) => !settings['general.sandboxMode'] || placeOf(real) !== undefined;

  function expand(typed: string): { named: string; mount?: Place } {
    const [first = '', ...rest] = typed.split(/[\\/]/);
    const candidates = aliased
      .filter(({ alias }) => alias === first)
      .map((mount) => ({ named: join(mount.folder, ...rest), mount }));
    const found = candidates.find(({ named }) => existsSync(named)) ?? candidates[0];
    if (found) return found;
    if (first.startsWith('@') && !existsSync(join(system.cwd, first))) {
      const known = mounts.length > 0 ? `Use ${mounts.map(({ alias }) => alias).join(' or ')}. ` : '';
      fail('no-mount', `There is no mount ${first}.`, { fix: `${known}For a folder of that name, write ./${first}.` });
    }
    return { named: resolve(system.cwd, fromHome(typed, system.home)) };
  }

  function show(path: string): string {
    const near = within(system.cwd, path);
    if (near !== undefined) return near.replace(/^(?=[@~])/, './') || '.';
    const mount = mounts.find(({ folder }) => within(folder, path) !== undefined);
    return mount ? `${mount.alias}/${within(mount.folder, path)}` : path;
  }

  function locate(typed: string, access: Touch['access']): Spot {
    const { named, mount } = expand(typed);
    const real = destination(named);
    if (!mayRead(real)) {
      const how = real === named ? 'This is' : `This leads by a link to ${displayPath(workspace, real)},`;
      fail('outside', `${how} outside the project and its mounts.`, {
        file: typed,
        fix: 'Work inside them, or ask the user to add the folder to mountPools.',
      });
    }
    if (access === 'write' && [mount, placeOf(real)].some((place) => place?.writeable === false)) {
      fail('read-only', 'This is in a read-only mount.', {
        file: typed,
        fix: 'Write to the project, or ask the user for a mount with "writeable": true.',
      });
    }
    return { named, real, shown: show(named), touches: [...new Set([named, real])].map((path) => ({ path, access })) };
  }

  /** The folder from which ignore files count for a search of `real`. */
  const topOf = (real: string): string => (within(root, real) === undefined ? (placeOf(real)?.folder ?? real) : root);

  return { locate, show, mayRead, topOf };
}
