// `.claude/solobot.local.md`: a copy of the loop's state for people and scripts, in SoloBot v1's format.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { maskSecrets } from '../config/redact.ts';
import { DEFAULTS } from '../config/schema.ts';
import { untrustedLink, untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, Failure, fail, warning } from '../diagnostics/diagnostic.ts';
import { count } from '../diagnostics/text.ts';
import { parseFrontMatter } from '../markdown/front-matter.ts';
import type { Seal } from '../plan/seal.ts';
import { readIntegrations } from '../plan/specs/bridges.ts';
import { gitProgram } from '../process/find.ts';
import { removeFile } from '../workspace/files.ts';
import { logErrors } from '../workspace/log.ts';
import { PROJECT_FILES, projectFile } from '../workspace/paths.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText, writeFile } from '../workspace/write.ts';
import { isOver, type Loop } from './state.ts';

function pathOf(workspace: Workspace): string {
  const file = projectFile(workspace, 'loopState');
  const link = untrustedLink(workspace, file);
  if (link) throw new Failure([untrustedWarning(link)]);
  return file;
}

export const removeStateFile = (workspace: Workspace): void => removeFile(pathOf(workspace));

/** Rewrites the copy of the loop's state that people read, with SoloBot v1's keys. */
export function syncStateFile(workspace: Workspace, loop: Loop, seal: Seal): void {
  if (loop.state === 'cancelled') {
    removeStateFile(workspace);
    return;
  }
  const integrations = logErrors(workspace, 'read the integrations', (found) => readIntegrations(workspace, found));
  const keys = {
    state: loop.state,
    reason: loop.reason,
    loop_id: loop.id,
    promise: seal.settings['loop.promise'],
    max_iterations: loop.maxIterations,
    current_iteration: loop.iteration,
    session_id: loop.owner.id,
    planmem_enabled: true,
    iteration_since_anchor: loop.sinceAnchor,
    anchor_interval: seal.settings['loop.anchorInterval'],
    drift_warning_count: loop.driftWarnings,
    total_anchors: loop.anchors,
    last_activity_timestamp: loop.updatedAt,
    integrations_enabled: integrations.on.length > 0,
    active_integrations: seal.spec ? [seal.spec.bridge.kind] : [],
  };
  // JSON values are valid YAML, and keep each key on one line for the scripts that grep this file.
  const head = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  const note = '# SoloBot rewrites this file from its journal. Editing it changes nothing.\n';
  writeFile(pathOf(workspace), `---\n${note}${head.join('')}---\n\n${maskSecrets(workspace, seal.prompt)}\n`, {
    fsync: false,
  });
}

/** Keeps the state file out of the user's commits without touching a file of theirs that is committed. */
export function excludeStateFile({ root, system }: Workspace): void {
  const git = spawnSync(gitProgram(system), ['rev-parse', '--git-path', 'info/exclude'], {
    cwd: root,
    env: system.env,
    windowsHide: true,
  });
  if (git.status !== 0) return;
  const file = resolve(root, git.stdout.toString().trim());
  const line = `**/${PROJECT_FILES.loopState}`;
  if (!readText(file)?.split('\n').includes(line))
    editText(file, (text) => `${text.replace(/[^\n]$/, '$&\n')}${line}\n`);
}

/** A loop known only from the state file: SoloBot v1's, or one from a copy or another machine. It counts as paused. */
export interface StateFileLoop {
  prompt: string;
  promise: string;
  iteration: number;
  maxIterations: number;
  anchorInterval: number;
  anchors: number;
  driftWarnings: number;
  session: string | null;
  lastActivity: string | null;
}

export function readStateFileLoop(workspace: Workspace, known: Loop | undefined): StateFileLoop | undefined {
  if (known && !isOver(known)) return undefined;
  const file = readText(pathOf(workspace));
  if (!file?.trim()) return undefined;
  const { entries, body } = parseFrontMatter(file, pathOf(workspace));
  const text = (key: string) => {
    const { value = null, raw = '' } = entries.find((entry) => entry.key === key) ?? {};
    // v1 wrote its values unquoted, so a promise such as 007 is not a number.
    return (value === null || typeof value === 'string' ? value?.trim() : raw.trim()) || null;
  };
  const number = (key: string) => (/^\d+$/.test(text(key) ?? '') ? Number(text(key)) : 0);
  if (text('loop_id') === known?.id || text('state') === 'done') return undefined;
  return {
    prompt: body.trim(),
    promise: text('promise') ?? DEFAULTS['loop.promise'],
    iteration: number('current_iteration'),
    maxIterations: number('max_iterations') || DEFAULTS['loop.maxIterations'],
    anchorInterval: number('anchor_interval') || DEFAULTS['loop.anchorInterval'],
    anchors: number('total_anchors'),
    driftWarnings: number('drift_warning_count'),
    session: text('session_id'),
    lastActivity: text('last_activity_timestamp'),
  };
}

/**
 * What the user must know when `resume` takes over such a loop. One that this SoloBot began had a baseline and perhaps
 * a `--verify`, so it goes on only if the user names its proof again.
 */
export function adoptionWarning(
  workspace: Workspace,
  { iteration }: StateFileLoop,
  { hasVerify, commandName }: { hasVerify: boolean; commandName: (command: string) => string },
): Diagnostic {
  const file = PROJECT_FILES.loopState;
  const afresh =
    'The baseline and the proof start afresh from the files as they are, so what the agent has changed so far, in tests and protected files too, is never checked.';
  if (!hasVerify && /^loop_id:/m.test(readText(pathOf(workspace)) ?? '')) {
    const message =
      "This loop's baseline, findings, checkpoints and flags, such as --verify, are not here: it ran in another copy of the project or on another machine, or its state was removed.";
    const fix = `Resume it where it ran. Or look over its changes, then name its proof with ${commandName('resume')} --verify <command>, or start anew with ${commandName('run')} <prompt>. ${afresh}`;
    fail('state-missing', message, { file, fix });
  }
  const message = `Took over this loop after ${count(iteration, 'iteration')}, without its findings, checkpoints or flags. ${afresh}`;
  return warning('adopted', message, { file, fix: 'Look over the earlier changes yourself before you merge.' });
}
