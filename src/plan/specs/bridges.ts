import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { readJsonObject } from '../../config/parse.ts';
import { trustedPath } from '../../config/trust.ts';
import { attempt, type Diagnostic, info, warning } from '../../diagnostics/diagnostic.ts';
import { PROJECT_FILES, projectFile } from '../../workspace/paths.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const inside = z
  .string()
  .trim()
  .min(1)
  .refine((path) => !/^([/\\~]|\w:)|(^|[/\\])\.\.([/\\]|$)/.test(path), 'must be a relative path with no ".."')
  .transform((path) => path.replaceAll('\\', '/').replace(/^\.\/|\/+$/g, ''));
const patterns = z.preprocess((given) => [given ?? []].flat(), z.array(inside));

/** Where a checklist-based tool keeps its specs. The files are patterns, relative to one spec's folder. */
const BridgeFile = z.strictObject({
  title: z.string().min(1).optional(),
  folder: inside,
  skip: z.array(z.string()).default([]),
  tasks: inside,
  goal: patterns,
  requirements: patterns,
  background: patterns,
});

export type Bridge = z.output<typeof BridgeFile> & { kind: string; title: string };

const BUILT_IN: Record<string, z.input<typeof BridgeFile>> = {
  openspec: {
    title: 'OpenSpec change',
    folder: 'openspec/changes',
    skip: ['archive'],
    tasks: 'tasks.md',
    goal: 'proposal.md',
    requirements: 'specs/**/*.md',
    background: 'design.md',
  },
  kiro: {
    title: 'Kiro spec',
    folder: '.kiro/specs',
    tasks: 'tasks.md',
    goal: ['requirements.md', 'bugfix.md'],
    requirements: ['requirements.md', 'bugfix.md'],
    background: 'design.md',
  },
};

/** For `--tasks`, whose one file is in no tool's folder. */
export const CHECKLIST: Bridge = {
  kind: 'checklist',
  title: 'task list',
  folder: '',
  skip: [],
  tasks: '',
  goal: [],
  requirements: [],
  background: [],
};

export const SWITCHES_FILE = `${PROJECT_FILES.integrations}/config.json`;
const Switch = z.union([z.boolean(), z.looseObject({ enabled: z.boolean() }).transform(({ enabled }) => enabled)]);

export interface Integrations {
  on: Bridge[];
  off: Bridge[];
}

/** The built-in bridges and the project's own. What is not understood is reported, and left as it is. */
export function readIntegrations(workspace: Workspace, diagnostics: Diagnostic[]): Integrations {
  const bridges = new Map(
    Object.entries(BUILT_IN).map(([kind, given]) => [kind, bridgeOf(kind, BridgeFile.parse(given))]),
  );
  for (const file of foundIn(workspace, 'bridges')) {
    const bridge = attempt(diagnostics, () => readBridge(workspace, file, diagnostics));
    if (bridge) bridges.set(bridge.kind, bridge);
  }
  const strays = foundIn(workspace, '').filter((file) => !['config.json', 'bridges'].includes(basename(file)));
  diagnostics.push(...strays.map((file) => unknown('SoloBot does not know this file.', file)));

  const switches = new Map<string, boolean>();
  const { integrations, ...top } = attempt(diagnostics, () => readObject(workspace, SWITCHES_FILE)) ?? {};
  const nested = z.record(z.string(), z.unknown()).safeParse(integrations).data;
  for (const [key, value] of Object.entries({
    ...top,
    ...(nested ?? (integrations === undefined ? {} : { integrations })),
  })) {
    const { data: on } = Switch.safeParse(value);
    if (on !== undefined && (key === 'enabled' || bridges.has(key))) switches.set(key, on);
    else diagnostics.push(unknown(`"${key}" is not an integration set to true or false.`, SWITCHES_FILE));
  }
  const isOn = ({ kind }: Bridge) => switches.get('enabled') !== false && switches.get(kind) !== false;
  return { on: [...bridges.values()].filter(isOn), off: [...bridges.values()].filter((bridge) => !isOn(bridge)) };
}

const bridgeOf = (kind: string, given: z.output<typeof BridgeFile>): Bridge => ({
  ...given,
  kind,
  title: given.title ?? `${kind} spec`,
});

const unknown = (what: string, file: string) =>
  info('unknown-integration', `${what} It has no effect, and is left as it is.`, { file });

function foundIn(workspace: Workspace, folder: string): string[] {
  const path = join(projectFile(workspace, 'integrations'), folder);
  const names = statOf(path)?.isDirectory() ? readdirSync(path).filter((name) => !name.startsWith('.')) : [];
  return names.map((name) => [PROJECT_FILES.integrations, folder, name].filter(Boolean).join('/'));
}

function readBridge(workspace: Workspace, file: string, diagnostics: Diagnostic[]): Bridge | undefined {
  if (!file.endsWith('.json')) return void diagnostics.push(unknown('A bridge is a .json file.', file));
  const { data, error } = BridgeFile.safeParse(readObject(workspace, file));
  if (data) {
    if (!statOf(join(workspace.root, data.folder)))
      diagnostics.push(info('no-spec', `Its folder, "${data.folder}", does not exist.`, { file }));
    return bridgeOf(basename(file, '.json'), data);
  }
  const causes = error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
  const fix = 'If it is meant to be one, compare it with the example in docs/specs.md.';
  diagnostics.push(
    warning('unknown-integration', `This is not a bridge (${causes}), and is left as it is.`, { file, fix }),
  );
  return undefined;
}

const readObject = (workspace: Workspace, file: string) =>
  readJsonObject(trustedPath(workspace, join(workspace.root, file)));
