import { join } from 'node:path';
import { isSolonCodesFile } from '../config/ignored.ts';
import { trustedPath, untrustedLink } from '../config/links.ts';
import { type Diagnostic, info } from '../diagnostics/diagnostic.ts';
import { attempt, fail } from '../diagnostics/failure.ts';
import { findSites } from '../ecosystems/build-folders.ts';
import { brokenManifests, type Module, manifestsOf, modulesOf } from '../ecosystems/modules.ts';
import { digest } from '../workspace/digest.ts';
import { displayPath } from '../workspace/paths.ts';
import { readText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';
import { mergeLines } from './code/merge.ts';
import { codeLines, TITLE } from './code/texts.ts';
import { markOf, readStamp, stampLine } from './code-stamp.ts';

const OWN_FILE = '.solobot/CODE.md';
const FILES = [OWN_FILE, '.soloncode/CODE.md'];

/** The project's CODE.md where it was found, else where a new one goes. */
const codeFile = ({ root }: Workspace): string =>
  join(root, FILES.find((path) => statOf(join(root, path))) ?? OWN_FILE);

export interface Written {
  file: string;
  change: 'created' | 'updated' | 'unchanged' | 'appended';
  modules: Module[];
  diagnostics: Diagnostic[];
}

/** Writes CODE.md. A file that SoloBot did not generate is kept whole, and with `mayAdopt` gets our lines below it. */
export function writeCode(workspace: Workspace, { mayAdopt }: { mayAdopt: boolean }): Written {
  const file = trustedPath(workspace, codeFile(workspace));
  const before = readText(file) ?? '';
  const isForeign = before.trim() !== '' && !readStamp(before);
  if (isForeign && !mayAdopt) {
    fail('user-only', 'SoloBot did not write this file, so only the user may have it added to.', {
      file,
      fix: 'Ask the user to run `solobot code`.',
    });
  }
  const unread: Diagnostic[] = [];
  const { sites, manifests } = survey(workspace, unread);
  const modules = modulesOf(sites);
  const fresh = codeLines(modules, displayPath(workspace, file));
  const after = mergeLines(readStamp(before) ? before : stamped(before, fresh), fresh, manifests);
  if (after !== before) editText(file, () => after);
  const broken = brokenManifests(workspace.root, sites);
  const diagnostics = [...new Map([...unread, ...broken].map((found) => [found.file, found])).values()];
  const shared = info('shared-file', 'SolonCode overwrites this file, and with it what you or the agent add.', {
    file,
    fix: `If you still use it, move the file to ${OWN_FILE}.`,
  });
  return {
    file,
    change: isForeign ? 'appended' : after === before ? 'unchanged' : before.trim() ? 'updated' : 'created',
    modules,
    diagnostics: [
      ...diagnostics.map((found): Diagnostic => ({ ...found, severity: 'warning' })),
      ...(isSolonCodesFile(file) ? [shared] : []),
    ],
  };
}

/** Follows a change of the manifests in a CODE.md that SoloBot generated. Never creates a file and never throws. */
export function refreshCode(workspace: Workspace): void {
  attempt([], () => {
    const file = codeFile(workspace);
    const stamp = !untrustedLink(workspace, file) && readStamp(readText(file) ?? '');
    if (!stamp) return;
    const { sites, manifests } = survey(workspace, []);
    if (manifests === stamp.manifests) return;
    const fresh = codeLines(modulesOf(sites), displayPath(workspace, file));
    // Most changes of a manifest, such as a new dependency, change no command and should not show in a diff.
    const before = readText(file) ?? '';
    if (mergeLines(before, fresh, stamp.manifests) !== before)
      editText(file, (now) => mergeLines(now, fresh, manifests));
  });
}

function survey({ root, system }: Workspace, diagnostics: Diagnostic[]) {
  const sites = findSites(root, system.platform, diagnostics);
  return { sites, manifests: digest(manifestsOf(sites)).slice(0, 8) };
}

/** Gives a text its first stamp: at its end or, if it is ours and only lost the stamp, above our title. */
function stamped(text: string, fresh: string[]): string {
  const lines = text.split('\n');
  const title = lines.indexOf(TITLE);
  const stamp = (ours: string[]) => stampLine({ manifests: 'none', lines: ours.map(markOf) });
  if (title >= 0)
    return lines.toSpliced(title, 0, stamp(fresh.filter((line) => lines.includes(line, title)))).join('\n');
  return `${text.trim() ? text.replace(/\n?\n?$/, '\n\n') : ''}${stamp([])}\n`;
}
