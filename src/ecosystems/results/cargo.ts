// Cargo's results are read from its output, before any pipe of the command's gets it.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseJson } from '../../diagnostics/diagnostic.ts';
import { printable } from '../../diagnostics/text.ts';
import { CARGO_WRAPPER } from './cargo-wrapper.ts';
import type { Collector, TestResult, TestRun } from './results.ts';
import { inProject, type Recording, recordProgram, sourceOf } from './wrapper.ts';

interface Target {
  name: string;
  kind: string[];
  src_path: string;
  /** The name of its package, and that one's folder. */
  owner: string;
  folder: string;
}

interface Metadata {
  workspace_root: string;
  packages: { name: string; manifest_path: string; targets: Omit<Target, 'owner' | 'folder'>[] }[];
}

/** A test program that Cargo said it would run, and what one printed. `at` is the place in the recording. */
interface Program {
  at: number;
  target: Target;
  sources: string[];
  isDoc: boolean;
}
interface Printed {
  at: number;
  lines: string[];
  hasEnded: boolean;
}

export const cargoResults: Collector = (run) => {
  const { env, recordings } = recordProgram<{ metadata: string }>(run, 'cargo', ['test', 't'], CARGO_WRAPPER);
  return {
    env,
    read() {
      const lists = recordings().map(({ metadata, cwd, lines }) => {
        const workspace = parseJson(metadata) as Metadata | undefined;
        return (
          workspace && resultsOf(run, workspace, { cwd, lines: lines.map(([from, text]) => [from, printable(text)]) })
        );
      });
      return lists.length > 0 && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
    },
  };
};

function resultsOf(run: TestRun, workspace: Metadata, recording: Recording): TestResult[] | undefined {
  const base = workspace.workspace_root;
  const targets = workspace.packages.flatMap(({ name, manifest_path, targets }) =>
    targets.map((target) => ({ ...target, owner: name, folder: dirname(manifest_path) })),
  );
  const programs = programsOf(recording, base, targets);
  const outputs = outputsOf(recording);
  const errors = recording.lines.flatMap(([stream, line]) => (stream === 'stderr' ? line : [])).join('\n');
  // A setting has made Cargo quiet.
  if (programs.length === 0) return outputs.length > 0 ? undefined : compileErrors(run, errors, base, targets);
  let index = -1;
  return outputs.flatMap((output, place) => {
    // The two streams may arrive out of step. Their order matters only when a program has its own way to print.
    const latest = programs.findLastIndex(({ at }) => at < output.at);
    index = Math.max(index + 1, Math.min(latest, programs.length - outputs.length + place));
    const program = programs[index];
    return program ? testsOf(run, base, program, output, errors) : [];
  });
}

const isLibrary = ({ kind }: Target): boolean => /lib|proc-macro/.test(kind.join());

function programsOf({ cwd, lines }: Recording, base: string, targets: Target[]): Program[] {
  return lines.flatMap(([stream, text], at) => {
    if (stream !== 'stderr') return [];
    const library = /^ {3}Doc-tests (\S+)$/.exec(text)?.[1]?.replaceAll('-', '_');
    const [, path, command] =
      /^ {5}Running (?:[^`].*? \((.+-\w{16})\)$|`(?:.* )??(\/[^=]+?-\w{16})[ `])/.exec(text) ?? [];
    const binary = path ?? command;
    // The compiler lists a program's sources beside it, the target's own file first.
    const listed = binary ? /: (.*)/.exec(sourceOf(resolve(cwd, `${binary}.d`)))?.[1] : undefined;
    const sources = listed?.split(/(?<!\\) /).map((file) => resolve(base, file.replaceAll('\\ ', ' '))) ?? [];
    const target = targets.find((each) =>
      library ? isLibrary(each) && each.name.replaceAll('-', '_') === library : resolve(each.src_path) === sources[0],
    );
    return target ? [{ at, target, sources, isDoc: Boolean(library) }] : [];
  });
}

/** What lies between one program's first and last line was printed by a runner that its tests started. */
function outputsOf({ lines }: Recording): Printed[] {
  const outputs: Printed[] = [];
  let previous = '';
  for (const [at, [stream, text]] of lines.entries()) {
    if (stream !== 'stdout') continue;
    const open = outputs.findLastIndex(({ hasEnded }) => !hasEnded);
    const output = outputs[open];
    if (/^running \d+ tests?$/.test(text)) outputs.push({ at, lines: [], hasEnded: false });
    else output?.lines.push(text);
    if (output && text.startsWith('test result: ') && previous === '') {
      output.hasEnded = true;
      outputs.length = open + 1;
    }
    previous = text;
  }
  // From the edition of 2024, doctests run in two parts.
  return outputs.reduce<Printed[]>((joined, output) => {
    const last = joined.at(-1);
    const said = lines
      .slice(last?.at, output.at)
      .filter(([, text]) => /^all doctests ran in |^ {3}Doc-tests /.test(text));
    if (last && said.length === 0 && isDoctests(last) && isDoctests(output)) last.lines.push(...output.lines);
    else joined.push(output);
    return joined;
  }, []);
}

const DOCTEST = /^(.+?\.\w+) - (?:(.*) )?\(line (\d+)\)$/;
const isDoctests = ({ lines }: Printed): boolean => lines.some((line) => /^test .+ \(line \d+\).* \.\.\. /.test(line));

function testsOf(
  run: TestRun,
  base: string,
  program: Program,
  { lines, hasEnded }: Printed,
  errors: string,
): TestResult[] {
  const text = lines.join('\n');
  const failed = new Set(
    [...text.matchAll(/^failures:\n((?: {4}.+\n)+)\ntest result: /gm)].flatMap(([, list = '']) =>
      list.trim().split(/\n +/),
    ),
  );
  const reports = new Map(
    [...text.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- .+ stdout ----$|^failures:$)/gm)].map(
      ([, name, said]) => [name, said?.replace(/^note: run with `RUST_BACKTRACE.*/m, '').trim()],
    ),
  );
  const root = inProject(run, program.target.src_path) ?? program.target.name;
  const unit = program.isDoc ? `${root} (doc)` : root;
  const locate = locatorOf(run, program);
  // With `--nocapture`, the tests' own output lies between a name and its verdict.
  const pattern =
    /test ([\p{L}\p{N}_:#]+|\S.*? \(line \d+\))(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)?/gu;
  const found = [...text.matchAll(pattern)].filter(([, , verdict]) => hasEnded || verdict);
  const seen = new Map<string, number>();
  const lineOf = (name = '') => Number(DOCTEST.exec(name)?.[3] ?? 0);
  return found
    .sort(([, a], [, b]) => lineOf(a) - lineOf(b))
    .map(([, id = '', verdict]): TestResult => {
      const [, path, item, line] = DOCTEST.exec(id) ?? [];
      let where: Pick<TestResult, 'name' | 'file' | 'line'>;
      if (path) {
        const file = inProject(
          run,
          [base, program.target.folder].map((folder) => resolve(folder, path)).find(existsSync) ?? base,
        );
        // An item's examples are told apart by their order, since lines move.
        const name = `${item || file} > example`;
        seen.set(name, (seen.get(name) ?? 0) + 1);
        where = { name: `${name} ${seen.get(name)}`, file, line: Number(line) };
      } else where = { name: id.replaceAll('::', ' > '), ...locate(id.split('::')) };
      if (!(hasEnded ? failed.has(id) : verdict === 'FAILED'))
        return { ...where, unit, status: verdict === 'ignored' ? 'skipped' : 'passed' };
      const said = reports.get(id) ?? panicOf(id, errors);
      // A thread's number differs from run to run.
      const message = said.replace(/^(thread '.*') \(\d+\)/gm, '$1') || 'It failed.';
      return { ...where, unit, status: 'failed', message, ...placeIn(run, base, message) };
    });
}

/** With `--nocapture`, a panic is not among the test's own output. */
function panicOf(id: string, errors: string): string {
  const start = errors.indexOf(`thread '${id}' `);
  return start < 0 ? '' : (errors.slice(start).split(/\n(?:\n|note: |thread '|error: )/, 1)[0] ?? '');
}

/** Of the files that define a function of the test's name, the one whose path says most of the test's modules. */
function locatorOf(run: TestRun, { sources }: Program) {
  const functions = new Map<string, { path: string; line: number }[]>();
  for (const path of sources.filter((source) => source.endsWith('.rs'))) {
    for (const [index, text] of sourceOf(path).split('\n').entries()) {
      const name = /\bfn ([\p{L}\p{N}_#]+)/u.exec(text)?.[1];
      if (name) functions.set(name, [...(functions.get(name) ?? []), { path, line: index + 1 }]);
    }
  }
  const [root = ''] = sources;
  const modulesOf = (path: string) =>
    path === root
      ? []
      : path
          .slice(dirname(root).length + 1)
          .replace(/(\/mod)?\.rs$/, '')
          .split('/');
  return (names: string[]): Pick<TestResult, 'file' | 'line'> => {
    const depth = (path: string) =>
      modulesOf(path).every((name, at) => name === names[at]) ? modulesOf(path).length : -1;
    const best = <T extends { path: string }>(all: T[]) => all.sort((a, b) => depth(b.path) - depth(a.path))[0];
    const module = best(sources.map((path) => ({ path })))?.path ?? root;
    // A test that a macro made has no function of its name.
    const all = functions.get(names.at(-1) ?? '') ?? [];
    const defined = all.findLast(({ path }) => path === module) ?? best(all.filter(({ path }) => depth(path) < 0));
    return { file: inProject(run, defined?.path ?? module), line: defined?.line ?? null };
  };
}

function compileErrors(run: TestRun, text: string, base: string, targets: Target[]): TestResult[] {
  const errors = text
    .split(/^(?=error\b|warning\b|For more information|Some errors have| +Compiling )/m)
    .filter((part) => /^error.*\n +--> /.test(part));
  const fileOf = (error: string) => resolve(base, /--> (.+?):\d+/.exec(error)?.[1] ?? '');
  const broken = [...text.matchAll(/^error: could not compile `(.+?)`(?: \((lib|\w+ "(.+?)"))?/gm)].flatMap(
    ([, owner, kind, name]) => {
      const own = targets.filter((target) => target.owner === owner);
      if (name) return own.filter((target) => target.name === name && kind?.startsWith(`${target.kind[0]} `));
      // Older versions name only the package.
      const named = kind ? [] : own.filter((target) => errors.some((error) => fileOf(error) === target.src_path));
      return named.length > 0 ? named : (own.find(isLibrary) ?? own.slice(0, 1));
    },
  );
  return [...new Set(broken)].map((target) => {
    const unit = inProject(run, target.src_path) ?? target.name;
    const isOthers = (error: string) => broken.some((other) => other !== target && other.src_path === fileOf(error));
    const message =
      errors
        .filter((error) => !isOthers(error))
        .join('')
        .trim() || text.trim();
    return {
      name: unit,
      file: unit,
      unit,
      line: null,
      status: 'failed',
      isUnit: true,
      message,
      ...placeIn(run, base, message),
    };
  });
}

function placeIn(run: TestRun, base: string, message: string): { place?: string } {
  for (const [, path = '', line] of message.matchAll(/(?:--> |panicked at (?:'[\s\S]*?', )?)(.+?\.rs):(\d+)/g)) {
    const file = inProject(run, resolve(base, path));
    if (file && existsSync(join(run.root, file))) return { place: `${file}:${line}` };
  }
  return {};
}
