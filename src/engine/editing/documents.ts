import { guardingNewFolder } from '../../commands/notes.ts';
import { grantTrust } from '../../config/trust.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { planTrustRequests, readPlan } from '../../plan/plan.ts';
import { DECISIONS_TEMPLATE, goalTemplate, INVARIANTS_TEMPLATE, setUpPlanMem } from '../../plan/planmem.ts';
import { reach } from '../../web/api/documents.ts';
import { saveVeiled, veil } from '../../web/api/masked-settings.ts';
import { withLock } from '../../workspace/lock.ts';
import { displayPath, projectFile } from '../../workspace/paths.ts';
import { digest, normalizeText, readRaw } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editText } from '../../workspace/write.ts';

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
    text: kind === 'settings' ? veil(workspace, file, text) : text,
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
      ? saveVeiled(workspace, scope, file, text, unchanged)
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
