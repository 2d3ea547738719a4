// The paths that `install` records. Those of the running Node.js and SoloBot often hold a version, and go with the next upgrade.

import { existsSync, linkSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { type Diagnostic, fail, info, tolerate } from '../../diagnostics/diagnostic.ts';
import { NO_SUCH_FILE, pathFolders } from '../../process/find.ts';
import { copyFile, copyTree, removeFile, removeTree, renamePath } from '../../workspace/files.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import { readRaw } from '../../workspace/read.ts';
import type { System, Workspace } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';

/** For what has no lasting path of its own. Hooks name the files in here, so their text outlasts what these lead to. */
export const launcherFolder = ({ home }: System): string => join(home, '.solobot', 'launcher');

const HOMEBREW = /\/Cellar\/([^/]+)\/[^/]+\//;

/** The folder of one version in nvm, fnm, Volta, asdf and mise, or nodenv. Their shims would obey the project's files. */
const MANAGED =
  /^(.*\/(?:versions\/node|node-versions|image\/node|installs\/(?:node|nodejs|npm-solobot)|\.?nodenv\/versions|nvm))\/(v?\d[^/]*)\/(.+)$/;

/** A version, or one of fnm's links, which last as long as a shell. */
const PASSING = /\d+\.\d+\.\d+|\/snap\/[^/]+\/\d+\/|fnm_multishell/;

/** Where npx, `pnpm dlx`, `yarn dlx` and bunx unpack a package. */
const CACHE = /\/(?:_npx|dlx|dlx-\d+|bunx-[^/]+)\//;

/** pnpm 11 gives each global installation a new folder. */
const PNPM_GLOBAL = /^(.*\/global\/v\d+)\/([^/]+)\/(node_modules\/.+)$/;
const PNPM_STORE = /\/(?:node_modules\/)?\.pnpm\/[^/]+\/node_modules\//;

const slashed = (path: string, { platform }: System): string =>
  platform === 'win32' ? path.replaceAll('\\', '/') : path;

const leadsTo = (link: string, file: string): boolean => existsSync(link) && resolveLinks(link) === resolveLinks(file);

/** A command that is run in the home, or above it, is in no project. */
export const isInProject = ({ root, system }: Workspace, path: string): boolean =>
  within(root, system.home) === undefined &&
  [path, join(resolveLinks(dirname(path)), basename(path)), resolveLinks(path)].some(
    (each) => within(root, each) !== undefined,
  );

interface Choice {
  path: string;
  /** Puts the file there. */
  make?(): void;
  note?: Diagnostic;
}

function chooseNode(workspace: Workspace, node: string): Choice {
  const { system } = workspace;
  // Homebrew's Node.js needs the libraries beside it, and `opt` also has the versions that are not on the PATH.
  const opt = node.replace(HOMEBREW, '/opt/$1/');
  if (opt !== node && leadsTo(opt, node)) return { path: opt };
  if (isInProject(workspace, node)) {
    fail('node-in-project', 'This Node.js is in the project, where the agent or a commit could replace it.', {
      file: node,
      fix: 'Run the command again with a Node.js that is installed outside the project.',
    });
  }
  if (MANAGED.test(slashed(node, system)) && standsAlone(node)) {
    const path = join(launcherFolder(system), basename(node));
    return { path, make: () => keepNode(node, path) };
  }
  const isPassing = (path: string) => PASSING.test(slashed(path, system));
  const links = pathFolders(system.env).map((folder) => join(folder, basename(node)));
  const lasts = (link: string) =>
    isAbsolute(link) && !isPassing(link) && leadsTo(link, node) && !isInProject(workspace, link);
  return { path: (isPassing(node) && links.find(lasts)) || node };
}

/** The official builds are one file. One from conda, or built with `--shared`, finds its libraries by its own place. */
function standsAlone(node: string): boolean {
  const names = [dirname(node), join(dirname(node), '..', 'lib')].flatMap(
    (folder) => tolerate(NO_SUCH_FILE, () => readdirSync(folder)) ?? [],
  );
  return !names.some((name) => /\.(?:so(?:\.\d+)*|dylib|dll)$/i.test(name));
}

/** A hard link takes no space, and stays when the manager removes that version. */
function keepNode(node: string, path: string): void {
  const [given, kept] = [node, path].map((file) => statSync(file, { bigint: true, throwIfNoEntry: false }));
  if (given?.ino === kept?.ino && given?.dev === kept?.dev) return;
  const fresh = `${path}.new`;
  mkdirSync(dirname(path), { recursive: true });
  removeFile(fresh);
  // No hard link crosses disks, and Linux allows none to another user's file.
  tolerate(['EXDEV', 'EPERM', 'ENOTSUP'], () => linkSync(node, fresh));
  if (!existsSync(fresh)) copyFile(node, fresh);
  renamePath(fresh, path);
}

/** Loads `folder/version/rest` in the same process or, once that is gone, the highest version that has it. */
const starter = (
  ...place: string[]
): string => `// Written by \`solobot install\`. The hooks start SoloBot through this file.
const { existsSync, readdirSync } = require('node:fs');
const [folder, version, rest] = ${JSON.stringify(place)};
const file = (name) => [folder, name, rest].join('/');
const has = (name) => existsSync(file(name));
const others = () => (existsSync(folder) ? readdirSync(folder) : []).sort(new Intl.Collator('en', { numeric: true }).compare);
const found = has(version) ? version : others().filter(has).pop();
if (found) require(file(found));
else {
  console.error(\`SoloBot is gone from \${folder}. Install it again, and run \\\`solobot doctor\\\`.\`);
  process.exitCode = 1;
}
`;

function chooseScript(workspace: Workspace, script: string): Choice {
  const { system } = workspace;
  const folder = launcherFolder(system);
  const path = join(folder, basename(script));
  const startFrom = (...place: string[]) => {
    if (readRaw(path) !== starter(...place)) writeFile(path, starter(...place));
  };
  const [given = script, called = script] = [script, system.calledAs ?? script].map((each) => slashed(each, system));
  const place = MANAGED.exec(given) ?? (leadsTo(called, script) ? PNPM_GLOBAL.exec(called) : null);
  if (within(folder, script)) return { path, make: () => startFrom(folder, 'copy', basename(script)) };
  if (place && !isInProject(workspace, script)) return { path, make: () => startFrom(...place.slice(1)) };

  const isCached = CACHE.test(given) || CACHE.test(called);
  if (isCached || isInProject(workspace, script)) {
    const make = () => {
      removeTree(join(folder, 'copy'));
      copyTree(dirname(script), join(folder, 'copy'));
      startFrom(folder, 'copy', basename(script));
    };
    const where = isCached
      ? "a package manager's cache, which may be emptied"
      : 'the project, where it could be changed';
    const fix = 'An upgrade does not reach that copy, so run `install` again after each.';
    return {
      path,
      make,
      note: info('hooks-copy', `This SoloBot is in ${where}. The hooks run a copy.`, { file: folder, fix }),
    };
  }
  const link = given.replace(PNPM_STORE, '/node_modules/');
  return { path: link !== given && leadsTo(link, script) ? join(link) : script };
}

/** What to record in place of the running `launcher`. Nothing is written before `make`. */
export function lastingLauncher(workspace: Workspace, [node = '', script = '']: string[]) {
  const choices = [chooseNode(workspace, node), chooseScript(workspace, script)];
  return {
    launcher: choices.map(({ path }) => path),
    notes: choices.flatMap(({ note }) => note ?? []),
    /** Gives the files that it changed. */
    make: (): string[] =>
      choices.flatMap(({ path, make }) => {
        const stamp = () => statSync(path, { bigint: true, throwIfNoEntry: false })?.mtimeNs;
        const before = stamp();
        make?.();
        return stamp() === before ? [] : path;
      }),
  };
}
