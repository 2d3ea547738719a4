import { join, posix } from 'node:path';
import { type Diagnostic, Failure } from '../diagnostics/diagnostic.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Machine } from '../process/find.ts';
import { type Ecosystem, type Folder, markersIn, openFolder } from './ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems.ts';

/** A folder of the project that one ecosystem builds. */
export interface BuildFolder {
  /** Relative to the project; `.` for its root. */
  path: string;
  folder: Folder;
  ecosystem: Ecosystem;
  /** The most telling of its manifests. */
  marker: string;
  /** The outermost folder that declares it as a member. */
  owner?: BuildFolder;
}

/** How deep a module is looked for when no manifest declares it, and when one does. */
const DEPTH = 2;
const MEMBER_DEPTH = 6;

const INSTALLED = /^(\..*|node_modules|build-packages|__pycache__)$/;
const NO_MODULES =
  /^(bin|obj|build|dist|out|target|coverage|vendor|third[_-]?party|venv|env|tmp|fixtures?|testdata|templates?|cmake-build.*)$/;
/** They mark a project at its root, and only a folder of tests or documents below it. */
const WEAK_MARKERS = /^conftest\.py$/;

/** The root's ecosystems, then its modules by path. Follows no link to a folder, and never throws. */
export function findBuildFolders(root: string, machine: Machine, diagnostics: Diagnostic[]): BuildFolder[] {
  const found: BuildFolder[] = [];

  function visit(path: string, above: BuildFolder[], declared: Members[], isSearched: boolean): void {
    const folder = openFolder(join(root, path), machine, diagnostics);
    const here = ECOSYSTEMS.flatMap((ecosystem): BuildFolder[] => {
      const marker = markersIn(folder, ecosystem).find((name) => path === '.' || !WEAK_MARKERS.test(name));
      if (!marker) return [];
      const owner = declared.find((members) => members.owner.ecosystem === ecosystem && members.has(path))?.owner;
      if (owner) {
        const workspace = { folder: owner.folder, path: posix.relative(owner.path, path) };
        return [{ path, folder: { ...folder, workspace }, ecosystem, marker, owner }];
      }
      const isPart = ecosystem.ownsSubfolders && above.some((build) => build.ecosystem === ecosystem);
      return isSearched && !isPart ? [{ path, folder, ecosystem, marker }] : [];
    });
    found.push(...here);
    const members = [...declared, ...here.flatMap(membersOf)];
    for (const name of folder.folders().filter((each) => !INSTALLED.test(each))) {
      const child = posix.join(path, name);
      const depth = child.split('/').length;
      const isPlain = !NO_MODULES.test(name);
      const searched = isSearched && isPlain && depth <= DEPTH && (path === '.' || here.length === 0);
      const mayHoldMember = depth <= MEMBER_DEPTH && members.some(({ leadsTo }) => leadsTo(child, isPlain));
      if (searched || mayHoldMember) visit(child, [...above, ...here], members, searched);
    }
  }

  visit('.', [], [], true);
  return found;
}

interface Members {
  owner: BuildFolder;
  has(path: string): boolean;
  /** Whether a member may be at or below this folder. */
  leadsTo(path: string, isPlain: boolean): boolean;
}

function membersOf(build: BuildFolder): Members[] {
  const patterns = (build.ecosystem.members?.(build.folder, build.marker) ?? []).map((pattern) => pattern.trim());
  const tidy = (pattern: string) => posix.normalize(pattern).replace(/\/(pom\.xml)?$/, '');
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!')).map(tidy);
  if (wanted.length === 0) return [];
  const unwanted = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => tidy(pattern.slice(1)));
  const [isWanted, isUnwanted] = [folderTest(wanted), folderTest(unwanted)];
  const inner = (path: string) => posix.relative(build.path, path);
  const leadsTo = (path: string, isPlain: boolean) =>
    wanted.some((pattern) => {
      const parts = pattern.split('/');
      const deep = parts.includes('**') ? parts.indexOf('**') : Number.POSITIVE_INFINITY;
      return inner(path)
        .split('/')
        .every((name, at) => (at >= deep ? isPlain : name === parts[at] || /[*?{[]/.test(parts[at] ?? '')));
    });
  return [{ owner: build.owner ?? build, has: (path) => isWanted(inner(path)) && !isUnwanted(inner(path)), leadsTo }];
}

/** A pattern for files also matches all below a folder, so both sides get an ending that no folder has. */
function folderTest(patterns: string[]): (path: string) => boolean {
  const tests = patterns.flatMap((pattern) => {
    try {
      return compileGlobs([`${pattern}/.end`]);
    } catch (thrown) {
      // A manifest may rightly name what no glob of ours can, such as `../shared`, outside the project.
      if (thrown instanceof Failure) return [];
      throw thrown;
    }
  });
  return (path) => tests.some((matches) => matches(`${path}/.end`));
}
