// The one collector of the runners that run on Node.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { printable } from '../../diagnostics/text.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import { listenToJest } from './node-jest.ts';
import { listenToMocha } from './node-mocha.ts';
import { type PreloadSettings, preload, type Reported } from './node-preload.ts';
import { listenToNodeTest } from './node-test.ts';
import { listenToVitest } from './node-vitest.ts';
import type { Collector, TestResult, TestRun } from './results.ts';
import { quoted, RESULTS_VARIABLE, wrapPrograms } from './wrapper.ts';

const LISTENERS = [listenToNodeTest, listenToVitest, listenToJest, listenToMocha];

/** That of a SoloBot whose proof command started this one. */
const OUTER_PRELOAD = /--require "[^"]*solobot-results\.cjs"/g;

export const nodeResults: Collector = (run) => {
  const { root, folder, env, only } = run;
  const scripts = scriptsOf(run);
  if (LIMITS_READING.test(scripts)) return { read: () => undefined };
  // Coverage tools and compilers leave alone what is in a folder of this name.
  const script = join(folder, 'node_modules', 'solobot-results.cjs');
  const option = `--require "${script.replaceAll(sep, '/').replace(/["\\]/g, '\\$&')}"`;
  const wrapped = SETS_OPTIONS.test(scripts) ? wrapPrograms(run, ['node'], putBack(option)) : {};
  const shim = wrapped.PATH ? join(folder, 'bin') + delimiter : '';
  const stems = only?.map((file) => parse(file).name) ?? null;
  const settings: PreloadSettings = { folder, option, only: stems, shim, variable: RESULTS_VARIABLE };
  mkdirSync(join(folder, 'node_modules'));
  writeFileSync(script, `'use strict';(${preload})(require, ${JSON.stringify(settings)}, [${LISTENERS.join()}]);\n`);
  return {
    env: {
      NODE_OPTIONS: `${option} ${env.NODE_OPTIONS?.replace(OUTER_PRELOAD, '') ?? ''}`.trim(),
      ...wrapped,
      // A task that comes from their caches runs no test, and its tests would seem to be gone.
      TURBO_FORCE: env.TURBO_FORCE ?? 'true',
      NX_SKIP_NX_CACHE: env.NX_SKIP_NX_CACHE ?? 'true',
      [RESULTS_VARIABLE]: root,
    },
    read() {
      const files = readdirSync(folder).filter((name) => name.endsWith('.jsonl'));
      if (files.length === 0) return undefined;
      return files
        .sort()
        .flatMap((name) => recordsIn(join(folder, name)))
        .map(resultsIn(root));
    },
  };
};

/** Jest's guide to ES modules has a script do so, which drops the preload. A wrapper of `node` puts it back. */
const SETS_OPTIONS = /NODE[_-]OPTIONS *:?=/i;
/** Node may then not read the preload, and ends with an error. */
const LIMITS_READING = /--(experimental-)?permission(?![\w-])/;

/** The texts that usually say how Node is started. */
function scriptsOf({ root, command, env }: TestRun): string {
  const read = (name: string) => tolerate(UNREADABLE, () => readFileSync(join(root, name), 'utf8'));
  return [command, env.NODE_OPTIONS, ...['package.json', '.npmrc', 'Makefile'].map(read)].join('\n');
}

const putBack = (option: string) =>
  `case $NODE_OPTIONS in *${quoted(option)}*) ;; *) export NODE_OPTIONS=${quoted(option)}" $NODE_OPTIONS" ;; esac`;

function recordsIn(file: string): Reported[] {
  // A process that was killed may have left half a line.
  const whole = readFileSync(file, 'utf8').split('\n').slice(0, -1);
  return whole.map((line) => {
    const record: Reported | { problem: string } = JSON.parse(line);
    if ('problem' in record) throw new Error(record.problem);
    return record;
  });
}

/** A stack's frame, or the line with which Node starts to show an uncaught error. */
const FRAME = /^(?:\s*at (?:async )?(?:.*? \()?)?(\S.*?)(?:\?[^:\s]*)?:(\d+)(?::\d+)?\)?(?: \{)?$/gm;

function resultsIn(project: string): (reported: Reported) => TestResult {
  const root = resolveLinks(project);
  const rootUrl = `${pathToFileURL(root).href}/`;
  const inProject = (path: string) => within(root, path) ?? within(project, path) ?? within(root, resolveLinks(path));
  /** The same in the project and in its scratch copy. */
  const rootless = (text: string) =>
    text
      .replaceAll(rootUrl, '')
      .replaceAll(root + sep, '')
      .replaceAll(resolve(project) + sep, '');

  function placeIn(stack: string, cwd: string | undefined): string | undefined {
    for (const [, where = '', line] of stack.matchAll(FRAME)) {
      const path = where.startsWith(rootUrl) ? join(root, percentDecoded(where.slice(rootUrl.length))) : where;
      const whole = cwd && existsSync(resolve(cwd, path)) ? resolve(cwd, path) : path;
      const file = isAbsolute(whole) ? inProject(whole) : undefined;
      if (file && !file.split('/').includes('node_modules')) return `${file}:${line}`;
    }
    return undefined;
  }

  const lineOf = lineFinder(root);

  return ({ file: path, name, line: given, status, message, stack, cwd, isUnit, flaky }) => {
    const file = (path && inProject(path)) || null;
    const unit = file ?? (path ? relative(root, path).replaceAll(sep, '/') : '.');
    const line = file && name ? (lineOf(file, name) ?? given ?? null) : null;
    const result: TestResult = { name: isUnit ? unit : rootless(name ?? ''), file, unit, line, status };
    if (isUnit) result.isUnit = true;
    if (flaky) result.flaky = true;
    if (status !== 'failed') return result;
    const place = placeIn(printable(stack ?? ''), cwd) ?? (file && line ? `${file}:${line}` : undefined);
    return { ...result, message: rootless(withoutFrames(printable(message ?? ''))), ...(place && { place }) };
  };
}

const withoutFrames = (message: string) =>
  message.replace(/^\s+at .*(?::\d+|\))(?: \{)?$\n?|^Node\.js v.*$/gm, '').trim();

/** Something like `it('title'` or `test.skip("title"`. */
const DECLARATION = /\b(?:test|it|specify)(?:\.\w+)*\(\s*(['"`])((?:\\.|(?!\1)[^\\\n])*)\1/g;

/** Finds the one line that declares a test of that title. Most runners give none, and a compiler may shift Node's. */
function lineFinder(root: string): (file: string, name: string) => number | null | undefined {
  const known = new Map<string, Map<string, number | null>>();
  function titlesIn(file: string) {
    const text = tolerate(UNREADABLE, () => readFileSync(join(root, file), 'utf8')) ?? '';
    const titles = new Map<string, number | null>();
    let [line, counted] = [1, 0];
    for (const { 2: written = '', index } of text.matchAll(DECLARATION)) {
      line += text.slice(counted, index).split('\n').length - 1;
      counted = index;
      const title = written.replace(/\\(.)/g, '$1');
      titles.set(title, titles.has(title) ? null : line);
    }
    known.set(file, titles);
    return titles;
  }
  return (file, name) => (known.get(file) ?? titlesIn(file)).get(name.split(' > ').at(-1) ?? '');
}
