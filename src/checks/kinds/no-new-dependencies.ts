// `no-new-dependencies`: no manifest may name a package that it did not name in the baseline.

import { cachesIn } from '../../checkpoints/disk.ts';
import { isManifest, packagesIn } from '../../ecosystems/dependencies.ts';
import { normalizeText } from '../../workspace/read.ts';
import type { Finding } from '../finding.ts';
import {
  type Breach,
  type Diff,
  type Edit,
  findingOf,
  hashOf,
  type Kind,
  linesNotIn,
  linesOf,
  OR_ASK,
  type PlanCheck,
  withTexts,
} from './kind.ts';

export const noNewDependencies: Kind<'no-new-dependencies'> = {
  onDiff: newPackages,
  onEdit: refusePackage,
  watches: () => isManifest,
  canBeAllowed: true,
};

/** Refuses a package that neither the manifest on disk nor the baseline's names. */
async function refusePackage(edit: Edit, planCheck: PlanCheck): Promise<Finding | undefined> {
  const { path, content } = edit;
  if (content === undefined || !isManifest(path) || cachesIn(path).length > 0) return undefined;
  const notIn = (earlier: string | undefined, names: string[]) => {
    const known = earlier ? packagesIn(path, normalizeText(earlier)) : [];
    return names.filter((name) => !(known ? known.includes(name) : mentions(earlier ?? '', name)));
  };
  // A manifest that is half edited cannot be parsed. The diff is checked later.
  const added = notIn(edit.onDisk(), packagesIn(path, normalizeText(content)) ?? []);
  const [name] = added.length > 0 ? notIn(await edit.original(), added) : [];
  if (name === undefined) return undefined;
  return { ...newPackage(planCheck, path, null, name), fix: `Use what the project has. ${OR_ASK}` };
}

// Manifests differ in how they spell a name: "Flask_Login", or "group:artifact" on two lines.
const plain = (text: string) => text.toLowerCase().replace(/[_.]/g, '-');
const mentions = (text: string, name: string) => plain(text).includes(plain(name.replace(/.*:/, '')));

async function newPackages(diff: Diff, planCheck: PlanCheck): Promise<Breach[]> {
  const manifests = diff.changes.filter(({ path, blob }) => blob && isManifest(path) && cachesIn(path).length === 0);
  return (await withTexts(diff, manifests)).flatMap(({ path, oldPath = path, before, after }) => {
    // Ignored or oversized, and known only by its fingerprint.
    if (!after) return [];
    const known = before && isManifest(oldPath) ? packagesIn(oldPath, normalizeText(before)) : [];
    const named = packagesIn(path, normalizeText(after));
    if (!named) {
      const finding: Finding = { ...unreadableManifest(planCheck, path), severity: known ? 'error' : 'warning' };
      return [{ finding, hash: hashOf(planCheck, path, after) }];
    }
    const added = linesNotIn(linesOf(after), linesOf(before));
    return named
      .filter((name) => !(known ? known.includes(name) : mentions(before, name)))
      .map((name) => ({
        finding: newPackage(planCheck, path, added.find(({ text }) => mentions(text, name))?.line ?? null, name),
        hash: hashOf(planCheck, path, name),
      }));
  });
}

const newPackage = (planCheck: PlanCheck, file: string, line: number | null, name: string): Finding =>
  findingOf(planCheck, `"${name}" is a new dependency.`, {
    file,
    line,
    fix: `Remove it, from the lockfile too, and use what the project has. ${OR_ASK}`,
  });

const unreadableManifest = (planCheck: PlanCheck, file: string): Finding =>
  findingOf(planCheck, 'This manifest cannot be parsed, so a new dependency in it would go unseen.', {
    file,
    fix: 'Repair its syntax.',
  });
