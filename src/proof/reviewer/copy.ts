// The copy of the project that a reviewer reads. It has no history, no packages and no ignored files.

import { mkdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { lstatOf } from '../../checkpoints/disk.ts';
import { openStore } from '../../checkpoints/store.ts';
import { isSecretFile } from '../../checks/ignored-files.ts';
import { redactor } from '../../config/redact.ts';
import { removeTree } from '../../workspace/files.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { inScratchFolder } from '../scratch.ts';

/** Holds the whole diff, in the copy's root. */
export const DIFF_FILE = 'SOLOBOT-REVIEW.diff';

/** A client would run the hooks, servers and plugins that these name. SoloBot's own folder has the worker's conversation. */
const AGENT_SETTINGS =
  /^(.*\/)?(\.(claude|codex|gemini|opencode|agents|solobot|soloncode|hcode)(?=\/|$)|opencode\.jsonc?$)/i;
/** A client obeys these, so the reviewer must not find the worker's words in one. */
const INSTRUCTIONS = /(^|\/)(AGENTS(\.override)?|CLAUDE(\.local)?|GEMINI|CONTEXT)\.md$/i;

export interface Copy {
  folder: string;
  /** Beside the copy, for the files that a client is started with. */
  ownFolder: string;
}

export function inReviewCopy<T>(
  workspace: Workspace,
  { tree, changed, withheld, diff }: { tree: string; changed: string[]; withheld: string[]; diff: string },
  work: (copy: Copy) => Promise<T>,
): Promise<T> {
  return inScratchFolder(workspace, 'review', async (base) => {
    const [folder, ownFolder] = [join(base, 'copy', basename(workspace.root)), join(base, 'client')];
    const store = openStore(workspace);
    await store.checkout(tree, folder);
    const mask = redactor(workspace);
    const isLeftOut = (path: string) =>
      path === DIFF_FILE ||
      isSecretFile(path) ||
      withheld.includes(path) ||
      (INSTRUCTIONS.test(path) && changed.includes(path));
    const remove = (path: string) => removeTree(join(folder, path));
    for (const path of await store.list(tree)) {
      const file = join(folder, path);
      const [stats, settings] = [lstatOf(file), AGENT_SETTINGS.exec(path)?.[0]];
      if (settings) remove(settings);
      else if (isLeftOut(path) || (stats?.isSymbolicLink() && leadsOut(folder, file))) remove(path);
      else if (stats?.isFile()) maskFile(file, mask);
    }
    writeFileSync(join(folder, DIFF_FILE), `${diff}\n`);
    mkdirSync(ownFolder);
    return work({ folder, ownFolder });
  });
}

/** Such a link would carry a read to a secret, or a write to the project, even if its target is not there yet. */
const leadsOut = (folder: string, link: string): boolean =>
  [link, resolve(dirname(link), readlinkSync(link))].some((path) => within(folder, resolveLinks(path)) === undefined);

function maskFile(file: string, mask: (text: string) => string): void {
  const bytes = readFileSync(file);
  if (bytes.includes(0)) return;
  const text = bytes.toString();
  const masked = mask(text);
  if (masked !== text) writeFileSync(file, masked);
}
