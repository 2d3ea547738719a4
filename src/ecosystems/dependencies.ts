import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { parse as parseToml } from 'smol-toml';
import { normalizeText } from '../workspace/read.ts';
import { bracketed, isTable, keysAt, parsed, stringsAt, tablesAt } from './data.ts';
import { pipfile, pyproject, requirements, setupCfg, setupPy } from './python-packages.ts';

/** Each reader throws on text that its tool would refuse. */
const MANIFESTS: [path: RegExp, read: (text: string) => string[]][] = [
  [/(^|\/)package\.json$/, npm],
  [/(^|\/)(([\w.-]+[_.-])?requirements([_.-][\w.-]+)?|requirements\/[\w.-]+)\.(txt|in)$/, requirements],
  [/(^|\/)pyproject\.toml$/, pyproject],
  [/(^|\/)Pipfile$/, pipfile],
  [/(^|\/)setup\.cfg$/, setupCfg],
  [/(^|\/)setup\.py$/, setupPy],
  [/(^|\/)go\.mod$/, go],
  [/(^|\/)Cargo\.toml$/, cargo],
  [/(^|\/)pom\.xml$/, (text) => maven(parseXml(text, { ignoreUndefinedEntities: true }).children)],
  [/\.gradle(\.kts)?$/, gradle],
  [/\.versions\.toml$/, versionCatalog],
  [/(^|\/)composer\.json$/, composer],
];

const INSTALLED = /(^|\/)(node_modules|site-packages|vendor)\//;

const readerOf = (path: string) =>
  INSTALLED.test(path) ? undefined : MANIFESTS.find(([pattern]) => pattern.test(path))?.[1];

export const isManifest = (path: string): boolean => readerOf(path) !== undefined;

/** The packages that a manifest names, sorted and without versions. Undefined when it cannot be parsed. */
export function packagesIn(path: string, text: string): string[] | undefined {
  const read = readerOf(path);
  const names = read && parsed(read, normalizeText(text));
  return names && [...new Set(names)].sort();
}

function npm(text: string): string[] {
  const groups = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];
  return tablesAt(JSON.parse(text), ...groups)
    .flatMap(Object.entries)
    .map(([name, range]) => /^npm:(@?[^@]+)/.exec(String(range))?.[1] ?? name);
}

/** PHP itself and its extensions have no vendor, and are no packages. */
function composer(text: string): string[] {
  const names = keysAt(JSON.parse(text), 'require', 'require-dev');
  return names.filter((name) => name.includes('/')).map((name) => name.toLowerCase());
}

/** Indirect modules come and go with the versions of the others, and a major version is part of a module's path. */
function go(text: string): string[] {
  const code = text.replace(/^.*\/\/\s*indirect\b.*$|\/\/.*$/gm, '');
  return [...code.matchAll(/^[ \t]*require\b[ \t]*(?:\(([^)]*)\)|(.*))/gm)]
    .flatMap(([, block, line]) => (block ?? line ?? '').split('\n'))
    .flatMap((line) => /^\s*"?([^\s"]+)"?\s+v/.exec(line)?.[1] ?? [])
    .map((module) => module.replace(/[/.]v\d+$/, ''));
}

function cargo(text: string): string[] {
  const groups = ['dependencies', 'dev-dependencies', 'build-dependencies', 'dev_dependencies', 'build_dependencies'];
  const paths = groups.flatMap((group) => [group, `target.*.${group}`, `workspace.${group}`]);
  return tablesAt(parseToml(text), ...paths)
    .flatMap(Object.entries)
    .map(([name, details]) => (stringsAt(details, 'package')[0] ?? name).toLowerCase().replaceAll('_', '-'));
}

function maven(nodes: unknown[]): string[] {
  const elements = (list: unknown[]) => list.filter((node) => node instanceof XmlElement);
  return elements(nodes).flatMap(({ name, children }) => {
    const field = (wanted: string) =>
      elements(children)
        .find((child) => child.name === wanted)
        ?.text.trim();
    const artifact = ['dependency', 'plugin', 'extension'].includes(name) && field('artifactId');
    const own = artifact ? [`${field('groupId') ?? 'org.apache.maven.plugins'}:${artifact}`] : [];
    return [...own, ...maven(children)];
  });
}

/** A build script is a program, so this reads the usual ways to write a dependency. `libs.x` is named in its catalog. */
function gradle(text: string): string[] {
  const code = text.replace(/("[^"\n]*"|'[^'\n]*')|\/\/.*|\/\*[\s\S]*?\*\//g, '$1');
  const inBlocks = (opening: RegExp, ...patterns: RegExp[]) =>
    [...code.matchAll(opening)]
      .map((match) => bracketed(code, match.index + match[0].length))
      .map((block) => block.replace(/\bexclude\b.*/g, ''))
      .flatMap((block) => patterns.flatMap((pattern) => [...block.matchAll(pattern)]))
      .map((match) => match.slice(1).join(':'));
  return [
    ...inBlocks(
      /\bdependencies\s*(?=\{)/g,
      /["']([\w.-]+):([\w.-]+)[^"'\s]*["']/g,
      /\bgroup\s*[:=]\s*["']([^"']+)["']\s*,\s*name\s*[:=]\s*["']([^"']+)["']/g,
      /\b(kotlin)\(\s*"([\w.-]+)"/g,
    ),
    ...inBlocks(/\bplugins\s*(?=\{)/g, /\bid[\s(]*["']([\w-]+\.[\w.-]+)["']/g),
  ];
}

function versionCatalog(text: string): string[] {
  const catalog = parseToml(text);
  const coordinates = (entry: unknown) =>
    isTable(entry) ? stringsAt(entry, 'module', 'id', 'group', 'name').join(':') : String(entry);
  const names = (section: string, parts: number) =>
    tablesAt(catalog, section)
      .flatMap(Object.values)
      .map((entry) => coordinates(entry).split(':').slice(0, parts).join(':'));
  return [...names('libraries', 2), ...names('plugins', 1)];
}
