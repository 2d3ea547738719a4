// Follows the proof commands through scripts and Makefiles, to find the files that decide whether they pass.

import { posix } from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import type { TreeFiles } from '../checks/tree-files.ts';
import { parsed, stringsAt } from '../ecosystems/data.ts';
import { isTaskFile, makeCall, tasksIn } from '../ecosystems/task-files.ts';
import { isCode, isTestFile } from '../ecosystems/test-files.ts';
import { ASSERTS, TEST_NAME, wordsOf } from '../ecosystems/test-helpers.ts';
import { ofAllRunners } from '../ecosystems/test-runners.ts';

/** What the proof commands lead to, followed through scripts and Makefiles as they were at the start. */
export interface ProofScripts {
  /** Every simple command, as its words. */
  commands: string[][];
  /** Their words, and the names of the tasks reached. */
  words: Set<string>;
  /** The files among them that test the work. */
  checks: Set<string>;
}

const LAUNCHER =
  /^(\w+=.*|env|exec|time|timeout|\d+[sm]?|cross-env|npx|pnpm|yarn|bunx|uv|poetry|pdm|pipenv|run|c8|nyc|source|\.|(ba|z|da)?sh|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh)$/;
const SETUP_OPTION = /^(-c|-r|--(config|require|import|setup\w*|rcfile|test-reporter))$/;
const RUNS_FILES = ofAllRunners('runsFilesAfter');
const isShellScript = (path: string, text: string) => /\.(ba|z)?sh$/.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(text);

export async function followProof(baseline: TreeFiles, proofCommands: string[]): Promise<ProofScripts> {
  const found: ProofScripts = { commands: [], words: new Set(), checks: new Set() };
  const manifests = await baseline.texts([...baseline.paths].filter(isTaskFile));
  const tasks = [...manifests].flatMap(([path, text]) =>
    tasksIn(path, text).map((task) => ({ ...task, folder: posix.dirname(path) })),
  );

  const asked = new Set<(typeof tasks)[number]>();
  /** If the folder has no Makefile, it was misread, and any Makefile may be meant. */
  function askMake(folder: string, names: string[]): void {
    const targets = tasks.filter(({ isTarget }) => isTarget);
    const here = targets.filter((task) => task.folder === folder);
    for (const task of here.length > 0 ? here : targets) if (names.includes(task.name)) asked.add(task);
  }

  async function follow(script: string, start: string, isTestTask = false): Promise<void> {
    const commands = simpleCommands(script);
    const folders = [start, '.'];
    for (const [position, words] of commands.entries()) {
      if (words[0] === 'cd' && words[1]) folders.unshift(posix.join(folders[0] ?? start, words[1]));
      found.commands.push(words);
      const make = makeCall(words);
      if (make) askMake(posix.join(folders[0] ?? start, make.folder, '.'), make.targets);
      for (const word of words) found.words.add(posix.basename(word).replace(/^(npm:|@)/, ''));
      const fileOf = (word: string) => placesOf(word, folders).find((path) => baseline.paths.has(path));
      const parts = words.flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
      const isSetup = (index: number) => SETUP_OPTION.test(parts[index - 1] ?? '');
      const program = parts.findIndex(
        (word, index) => !word.startsWith('-') && !isSetup(index) && !LAUNCHER.test(word.replace(/^.+\//, '')),
      );
      if (/^(diff|cmp)$/.test(posix.basename(parts[program] ?? ''))) {
        for (const path of compared(parts.slice(program + 1), commands[position - 1], folders)) found.checks.add(path);
        continue;
      }
      const isRun = (index: number) =>
        index === program ||
        (!isSetup(index) && parts.slice(0, index).some((word) => RUNS_FILES.includes(posix.basename(word))));
      for (const [index, path] of parts.map(fileOf).entries()) {
        if (!path || found.checks.has(path)) continue;
        const text = (await baseline.texts([path])).get(path) ?? '';
        const use = { path, text, manifests, decidesTests: isTestTask && words === commands.at(-1) };
        if (isRun(index) ? !isCheckScript(use) : !isExpectation(use, isSetup(index))) continue;
        found.checks.add(path);
        if (isShellScript(path, text)) await follow(text, posix.dirname(path));
      }
    }
  }

  /** The files that a comparison takes to be right. An operand may be a folder. */
  function compared(args: string[], before: string[] | undefined, folders: string[]): string[] {
    const isPiped = args.some((word) => /^(-$|<\()/.test(word));
    // In `echo hi | diff - a.txt`, the command itself says what is right.
    if (isPiped && /^(echo|printf) [^$`]*$/.test(before?.join(' ') ?? '')) return [];
    const filesAt = (place: string) => [...baseline.paths].filter((path) => `${path}/`.startsWith(`${place}/`));
    const existed = (place: string) => filesAt(place).length > 0;
    const operands = args
      .filter((word) => !/^(-|<\()/.test(word))
      .map((word) => placesOf(word.replace(/\/$/, ''), folders).find(existed) ?? word);
    return expectedAmong(operands, existed).flatMap(filesAt);
  }

  // However the tests are started, the task of this name is taken to be part of it.
  found.words.add('test');
  for (const command of proofCommands) await follow(command, '.');
  const waiting = new Set(tasks);
  const isScriptNamed = (name: string) =>
    found.words.has(name) || ['*', '**'].some((all) => found.words.has(name.replace(/:.*/, `:${all}`)));
  const isNamed = (task: (typeof tasks)[number]) => (task.isTarget ? asked.has(task) : isScriptNamed(task.name));
  for (let task = tasks.find(isNamed); task; task = [...waiting].find(isNamed)) {
    waiting.delete(task);
    for (const name of [task.name, ...task.needs]) found.words.add(name);
    if (task.isTarget) askMake(task.folder, task.needs);
    await follow(task.script, task.folder, /^test(:|$)/.test(task.name));
  }
  return found;
}

/** A script's `$(dirname "$0")/check.js` is looked for by what follows the expansion. */
const placesOf = (word: string, folders: string[]): string[] =>
  folders.map((folder) => posix.join(folder, word.replace(/^.*\$.*?[)}\w]\//, '').replaceAll('\\', '/')));

export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [];
  const visit = (node: SyntaxNode): void => {
    forEachChild(node, visit);
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? word.value : []));
    const inner = /^(ba|z|da)?sh$/.test(words[0] ?? '') && /^-\w*c$/.test(words[1] ?? '') && words[2];
    commands.push(...(inner ? simpleCommands(inner) : [words]));
  };
  visit(parse(script));
  return commands;
}

/** A file that a proof command names, as it was at the start. */
interface Use {
  path: string;
  text: string;
  /** The project's `package.json` files and their like, by path. */
  manifests: Map<string, string>;
  /** Whether the command is the last one of a `test` script, whose verdict it gives. */
  decidesTests: boolean;
}

const CHECK_NAME =
  /(^|[^a-z])((run)?tests?|(type)?check(?!out|point|sum)\w*|verify|validate|assert|smoke|lint|ci|e2e|proof|accept(ance)?|mvnw|gradlew)([^a-z]|$)/;
const EXPECTATION = /(^|[^a-z])(expected|golden|snapshots?)([^a-z]|$)/;
const WANTED = /(^|[^a-z])(want(ed)?|baseline|reference|correct)([^a-z]|$)/;
const OUTPUT = /(^|[^a-z])(actual|got|out(put)?|results?|dist|build|generated)([^a-z]|$)/;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd)\//;

/** Putting back the program under test would undo the work, and fail it. */
function isEntryPoint({ path, manifests }: Use): boolean {
  const entries = [...manifests].flatMap(([manifest, text]) =>
    stringsAt(parsed(JSON.parse, text), 'main', 'bin', 'bin.*', 'exports', 'exports.*').map((entry) =>
      posix.join(posix.dirname(manifest), entry),
    ),
  );
  return entries.includes(path);
}

/** Whether a file that a command runs tests the work, rather than being the work. */
function isCheckScript(use: Use): boolean {
  if (isEntryPoint(use)) return false;
  const name = wordsOf(use.path.replace(/^(packages|apps|services)\/[^/]+\//, ''));
  if (TEST_NAME.test(name) && (ASSERTS.test(use.text) || /\bunittest\b/.test(use.text))) return true;
  // An assertion inside a function may be the program's own.
  const asserts = ASSERTS.test(use.text.replace(/^[ \t].*/gm, ''));
  const isNamed = CHECK_NAME.test(name);
  return SOURCE_FOLDER.test(use.path) ? isNamed && asserts : isNamed || asserts || use.decidesTests;
}

/** Whether a file that a command is given says what is right: its settings, or the output to compare with. */
function isExpectation(use: Use, isSetup: boolean): boolean {
  return !isEntryPoint(use) && !SOURCE_FOLDER.test(use.path) && (isSetup || EXPECTATION.test(wordsOf(use.path)));
}

/** Of the operands of `diff` or `cmp`, all but those that are plainly what the task produces. */
function expectedAmong(operands: string[], existed: (path: string) => boolean): string[] {
  const rank = (path: string) => {
    const name = wordsOf(path);
    if (EXPECTATION.test(name) || WANTED.test(name)) return 3;
    if (OUTPUT.test(name) || !existed(path)) return 0;
    return isTestFile(path) ? 2 : 1;
  };
  const candidates = operands.filter((path) => !(SOURCE_FOLDER.test(path) && isCode(path)));
  return candidates.filter((path) => candidates.every((other) => rank(other) <= rank(path)));
}
