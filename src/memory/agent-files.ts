// Where the built-in agent's commands, skills and subagents are. `trust` needs this too, so it is not in agent/.
import { basename, join, posix, resolve } from 'node:path';
import type { Resources } from '../config/resources.ts';
import { linkGate, type TrustRequest } from '../config/trust.ts';
import { attempt, type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { fromHome, within } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findFiles } from './find.ts';

type Mounts = Resources['mountPools'];

const withoutSuffix = (path: string) => path.slice(0, -'.md'.length);

/** `nameOf` takes a Markdown file's path below the folder, and gives no name to a file that is something else. */
const KINDS = {
  commands: { depth: Infinity, nameOf: (path: string) => withoutSuffix(path).replaceAll('/', ':') },
  skills: { depth: 2, nameOf: (path: string) => /^(.+)\/skill\.md$/i.exec(path)?.[1] },
  agents: { depth: 2, nameOf: (path: string) => withoutSuffix(posix.basename(path)) },
};

export type Kind = keyof typeof KINDS;

export interface AgentFile {
  name: string;
  file: string;
  /** Its mount, as `@team`, or SolonCode's name for the folder, as `@user-skills`. */
  pool: string;
}

function poolsOf({ root, system }: Workspace, kind: Kind, mounts: Mounts) {
  const own = Object.entries({ workspace: root, user: system.home }).flatMap(([scope, base]) =>
    ['.solobot', '.soloncode'].map((dot) => ({ pool: `@${scope}-${kind}`, path: join(base, dot, kind), named: false })),
  );
  const mounted = Object.entries(mounts)
    .filter(([, { type }]) => type === kind.toUpperCase())
    .map(([alias, { path = '' }]) => ({
      pool: alias.replace(/^@?/, '@'),
      path: resolve(root, fromHome(path, system.home)),
      named: true,
    }));
  // When the project is the home, the user's folders are found twice.
  return [...own, ...mounted].filter(({ path }, index, all) => all.findIndex((pool) => pool.path === path) === index);
}

/** The project's, then the user's, then those of the mounts. Never throws. */
export function findAgentFiles(workspace: Workspace, kind: Kind, mounts: Mounts) {
  const { root, system } = workspace;
  const { depth, nameOf } = KINDS[kind];
  const diagnostics: Diagnostic[] = [];
  const untrusted: TrustRequest[] = [];
  const files = poolsOf(workspace, kind, mounts).flatMap(({ pool, path, named }): AgentFile[] => {
    if (named && !attempt(diagnostics, () => statOf(path))) {
      const details = { file: path, fix: 'Make it, or correct the path in mountPools.' };
      diagnostics.push(warning('no-folder', `The folder of the mount ${pool} is not there.`, details));
    }
    const inProject = root !== system.home && within(root, path) !== undefined;
    const mayFollow = inProject ? linkGate(workspace, (request) => untrusted.push(request)) : () => true;
    const mayEnter = (folder: string) =>
      basename(folder) !== 'node_modules' && (within(path, folder) ?? '').split('/').length <= depth;
    return findFiles(path, '.md', { diagnostics, mayFollow, mayEnter }).flatMap((file) => {
      const name = /^readme\.md$/i.test(basename(file)) ? undefined : nameOf(within(path, file) ?? '');
      return name ? { name: name.normalize('NFC'), file, pool } : [];
    });
  });
  return { files, diagnostics, untrusted };
}

export const untrustedAgentFiles = (workspace: Workspace, mounts: Mounts): TrustRequest[] =>
  (Object.keys(KINDS) as Kind[]).flatMap((kind) => findAgentFiles(workspace, kind, mounts).untrusted);
