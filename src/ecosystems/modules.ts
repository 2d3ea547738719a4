import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import type { BuildFolder } from './build-folders.ts';
import { parsed } from './data.ts';
import { markersIn, testIn, withWord } from './ecosystem.ts';

export type CommandKind = 'install' | 'build' | 'test' | 'single' | 'script';

export interface Module {
  /** Relative to the project; `.` for its root. */
  path: string;
  ecosystem: string;
  /** Of the language, as declared. */
  version: string | null;
  /** Each is given in the project's root. */
  commands: { kind: CommandKind; command: string }[];
}

/** The commands of each build folder. One with nothing to build or check is no module. */
export function modulesOf(builds: BuildFolder[]): Module[] {
  return builds
    .map((build) => ({
      path: build.path,
      ecosystem: build.ecosystem.name,
      version: build.ecosystem.version?.(build.folder, build.marker)?.trim() || null,
      commands: commandsOf(build),
    }))
    .filter(({ path, commands }) =>
      commands.some(
        ({ kind }) => kind !== 'install' || path === '.' || builds.some(({ owner }) => owner?.path === path),
      ),
    );
}

function commandsOf({ path, folder, ecosystem, marker, owner }: BuildFolder): Module['commands'] {
  const test = testIn(folder, ecosystem)?.command;
  const { install, build, single, scripts = [] } = ecosystem.commands(folder, marker, test);
  const where = (ecosystem.fromWorkspace && owner?.path) || path;
  // `cd` would take a leading dash or plus for an option, quoted or not.
  const cd = where === '.' ? '' : withWord(folder, 'cd', where.replace(/^[-+]/, './$&'))?.concat(' && ');
  const all: [CommandKind, string | false | undefined][] = [
    ['install', install],
    ['build', build],
    ['test', test],
    ['single', test && single],
    ...scripts.map((script): [CommandKind, string | undefined] => ['script', script]),
  ];
  return all.flatMap(([kind, command]) => (command && cd !== undefined ? [{ kind, command: cd + command }] : []));
}

const TOOL_FILES = /\.lockb?$|-lock\.(json|yaml)$|^(mvnw|gradlew|phpunit\.)/;

/** All that counts as the manifests: their text, and which lockfiles and wrappers are beside them. */
export const manifestsOf = (builds: BuildFolder[]): string =>
  JSON.stringify(
    builds.map(({ path, folder, ecosystem, owner }) => [
      path,
      owner?.path,
      markersIn(folder, ecosystem).map((marker) => [marker, folder.read(marker)]),
      folder.list('.').filter((name) => TOOL_FILES.test(name) || name === 'pnpm-workspace.yaml'),
    ]),
  );

const FORMATS: [RegExp, string, (text: string) => unknown][] = [
  [/\.json$/, 'JSON', JSON.parse],
  [/\.toml$/, 'TOML', parseToml],
];

export function brokenManifests(root: string, builds: BuildFolder[]): Diagnostic[] {
  return builds.flatMap(({ path, folder, marker }) => {
    const [, format, parse] = FORMATS.find(([name]) => name.test(marker)) ?? [];
    const text = folder.read(marker);
    if (!parse || !text || parsed(parse, text) !== undefined) return [];
    return warning('bad-manifest', `This is not valid ${format}, so what it declares is not listed.`, {
      file: join(root, path, marker),
      fix: 'Correct it, and run the command again.',
    });
  });
}
