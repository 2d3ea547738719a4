import { type Stats, statSync } from 'node:fs';
import { basename, isAbsolute, join, resolve, sep } from 'node:path';
import { forEachChild, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { NO_SUCH_FILE } from './find.ts';
import { GIT_VALUED, type Program, programNamed, sortArguments, UNKNOWN } from './shell-programs.ts';

/** The values that each variable may have: one for an assignment, several for a loop's variable. */
export type Variables = Map<string, string[]>;

const MAX_VALUES = 200;
const MAX_LENGTH = 100_000;

/** What a word expands to, as far as the line itself tells. Wildcards stay as they are. */
function expandWord(word: Word, variables: Variables, home: string): string[] {
  const values = word.parts ? expandParts(word.parts, variables) : [word.value];
  return /^~(?:\/|$)/.test(word.text) ? values.map((value) => home + value.slice(1)) : values;
}

function expandParts(parts: readonly WordPart[], variables: Variables): string[] {
  let values = [''];
  for (const part of parts) {
    const tails = expandPart(part, variables);
    values = values
      .flatMap((head) => tails.map((tail) => (head.length > MAX_LENGTH ? UNKNOWN : head + tail)))
      .slice(0, MAX_VALUES);
  }
  return values;
}

function expandPart(part: WordPart, variables: Variables): string[] {
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
      return expandParts(part.parts, variables);
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return variables.get(part.text.replace(/^\$\{?|\}$/g, '')) ?? [UNKNOWN];
    case 'BraceExpansion':
      return /^\{[^{}$"'`]*\}$/.test(part.text) && part.text.includes(',')
        ? part.text.slice(1, -1).split(',')
        : [UNKNOWN];
    default:
      return [UNKNOWN];
  }
}

export interface NamedFile {
  /** Absolute. It may be a folder, and may hold the line's wildcards. */
  path: string;
  access: 'read' | 'write';
}

/** A program that a line runs. `sudo git tag` has two. */
export interface Invocation {
  /** Without its folder. */
  name: string;
  args: string[];
  /** Undefined after a `cd` to somewhere unknown. */
  cwd: string | undefined;
}

/** One shell's state while the line is read. A subshell gets a copy, which shares `files` and `commands`. */
interface Shell {
  /** Undefined after a `cd` to somewhere unknown. */
  cwd: string | undefined;
  home: string;
  variables: Variables;
  files: Map<string, NamedFile['access']>;
  commands: Invocation[];
}

interface Place {
  cwd: string;
  home: string;
}

/** The files that a shell line names, each once, without running it. */
export const filesNamedIn = (command: string, place: Place): NamedFile[] =>
  [...read(command, place).files].map(([path, access]) => ({ path, access }));

/** The programs that a shell line would run, as far as the line itself tells. */
export const commandsIn = (command: string, place: Place): Invocation[] => read(command, place).commands;

/** `git` for `/usr/bin/git` or `git.exe`, and `prisma` for `prisma@5`. */
export const programName = (word: string): string => basename(word).replace(/(?<=.)(?:\.exe|\.cmd|@[^@]+)$/, '');

function read(command: string, { cwd, home }: Place): Shell {
  const shell: Shell = { cwd, home, variables: new Map([['HOME', [home]]]), files: new Map(), commands: [] };
  enter(shell, cwd);
  try {
    visit(parse(command), shell);
  } catch (thrown) {
    // A line nested deeper than the stack still gives the files found so far.
    if (!(thrown instanceof RangeError)) throw thrown;
  }
  return shell;
}

const subshell = (shell: Shell): Shell => ({ ...shell, variables: new Map(shell.variables) });

function visit(node: SyntaxNode, outer: Shell): void {
  const forks = node.type === 'Subshell' || node.type === 'Script' || (node.type === 'Statement' && node.background);
  const shell = forks ? subshell(outer) : outer;
  const expand = (word: Word) => expandWord(word, shell.variables, shell.home);
  if (node.type === 'For') shell.variables.set(node.name.value, node.wordlist?.flatMap(expand) ?? [UNKNOWN]);
  // A group's redirects are opened before any `cd` inside it.
  if (node.type === 'Redirected') for (const child of [...node.redirects, node.command]) visit(child, shell);
  else {
    const piped = node.type === 'Pipeline' && node.commands.length > 1;
    forEachChild(node, (child) => visit(child, piped ? subshell(shell) : shell));
  }

  if (node.type === 'Assignment' && node.value.type === 'Word') shell.variables.set(node.name, expand(node.value));
  if (node.type === 'Redirect' && node.target && !(node.operator.endsWith('&') && /^[\d-]+$/.test(node.target.value))) {
    for (const word of expand(node.target)) note(shell, word, node.operator.includes('>') ? 'write' : 'read');
  }
  if (node.type === 'Command' && node.name) {
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? expand(word) : []));
    run(words, shell);
    const last = shell.commands.at(-1);
    // A here-document is only text, unless a shell reads it.
    if (!last || !SHELL.test(last.name) || scriptIn(last.args).words.length > 0) return;
    for (const input of node.redirects) {
      if (input.type === 'HereDoc') visit(parse(input.body.text), shell);
      if (input.type === 'HereString' && input.target) visit(parse(expand(input.target).join(' ')), shell);
    }
  }
}

function run([first = '', ...args]: string[], shell: Shell): void {
  const name = programName(first);
  const isAssignment = /^\w+=/.test(first);
  if (!isAssignment) shell.commands.push({ name, args, cwd: shell.cwd });
  if (isAssignment) run(args, shell);
  // This only says where a program is.
  else if (name === 'command' && /^-p?[vV]/.test(args[0] ?? '')) return;
  else if (name === 'eval') forEachChild(parse(args.join(' ')), (child) => visit(child, shell));
  else if (name === 'find') runFind(args, shell);
  else if (name === 'xargs') runProgram(programNamed(name), withoutPlaceholder(args), shell);
  else if (programNamed(`${name}-${args[0]}`).operands === 'command') {
    runProgram(programNamed(`${name}-${args[0]}`), args.slice(1), shell);
  } else if (name === 'cd' || name === 'pushd') enter(shell, args.find((arg) => !/^-./.test(arg)) ?? shell.home);
  else if (name === 'popd') enter(shell, '-');
  else if (name === 'git') runGit(args, shell);
  else if (name === 'dd') {
    for (const arg of args) if (/^[io]f=/.test(arg)) note(shell, arg.slice(3), arg[0] === 'o' ? 'write' : 'read');
  } else if (SHELL.test(name) && scriptIn(args).isText) {
    visit(parse(scriptIn(args).words[0] ?? ''), shell);
  } else {
    const [script, ...rest] = INTERPRETER.test(name) || SHELL.test(name) ? scriptIn(args).words : [];
    // `sh -n` only checks the syntax.
    if (script && args[0] !== '-n') shell.commands.push({ name: programName(script), args: rest, cwd: shell.cwd });
    if (first.includes('/') && stat(shell, first)?.isFile() && !isAbsolute(first)) note(shell, first, 'read');
    runProgram(programNamed(name), args, shell);
  }
}

const SHELL = /^(?:ba|z|da|k)?sh$/;
const INTERPRETER = /^(?:source|\.|node|python[\d.]*)$/;

/** What follows an interpreter's own options. With `-c`, the first word is the script's text, and otherwise its name. */
function scriptIn(args: string[]): { words: string[]; isText: boolean } {
  const at = args.findIndex((arg, index) => !/^[-+]/.test(arg) && !/^[-+][a-z]*o$/i.test(args[index - 1] ?? ''));
  return { words: at < 0 ? [] : args.slice(at), isText: args.slice(0, at).some((arg) => /^-[a-z]*c[a-z]*$/.test(arg)) };
}

function runFind(args: string[], shell: Shell): void {
  args.forEach((arg, at) => {
    if (!/^-(?:exec|ok)(?:dir)?$/.test(arg)) return;
    const end = args.findIndex((word, index) => index > at && (word === ';' || word === '+'));
    const words = args.slice(at + 1, end < 0 ? undefined : end).map((word) => word.replaceAll('{}', UNKNOWN));
    run(words, arg.endsWith('dir') ? enter(subshell(shell), UNKNOWN) : shell);
  });
}

/** What `xargs -I` puts in for its placeholder is not known, and the placeholder is no file. */
function withoutPlaceholder(args: string[]): string[] {
  const at = args.findIndex((arg) => arg.startsWith('-I'));
  const placeholder = args[at]?.slice(2) || (at < 0 ? '{}' : args[at + 1]) || '{}';
  return args.map((arg, index) => (index > at ? arg.replaceAll(placeholder, UNKNOWN) : arg));
}

function runGit([first, ...rest]: string[], shell: Shell): void {
  if (first === '-C') runGit(rest.slice(1), enter(subshell(shell), rest[0] ?? '.'));
  else if (first?.startsWith('-')) runGit(rest.slice(GIT_VALUED.includes(first) ? 1 : 0), shell);
  else runProgram(programNamed(`git-${first}`), rest, shell);
}

function runProgram(program: Program, args: string[], shell: Shell): void {
  const { operands, outputs } = sortArguments(program, args);
  const kind = program.operands;
  if (kind === 'command') run(operands, shell);
  else if (kind === 'copy' || kind === 'move') {
    const target = outputs[0] ?? operands.pop() ?? '';
    const isFolder =
      outputs.length > 0 || operands.length > 1 || target.endsWith('/') || stat(shell, target)?.isDirectory();
    for (const source of operands) {
      note(shell, source, kind === 'move' ? 'write' : 'read');
      note(shell, isFolder ? join(target, basename(source)) : target, 'write');
    }
  } else {
    const writes = kind === 'write' || args.some((arg) => program.writesWith?.test(arg));
    // Only the disk can tell `node build.js` from `npm install chart.js`.
    const isFile = (word: string) => (kind === 'unknown' ? stat(shell, word)?.isFile() : kind !== 'none');
    for (const word of operands.filter(isFile)) note(shell, word, writes ? 'write' : 'read');
    for (const word of outputs) note(shell, word, 'write');
  }
}

function enter(shell: Shell, folder: string): Shell {
  const previous = shell.cwd ?? UNKNOWN;
  shell.cwd = locate(shell, folder === '-' ? (shell.variables.get('OLDPWD')?.[0] ?? UNKNOWN) : folder);
  shell.variables.set('OLDPWD', [previous]).set('PWD', [shell.cwd ?? UNKNOWN]);
  return shell;
}

function locate({ cwd }: Shell, word: string): string | undefined {
  if (word === '' || word === '-' || word.includes(UNKNOWN)) return undefined;
  // Git Bash, the agents' shell on Windows, writes C:\ as /c/.
  const path =
    sep === '/' ? word : word.replace(/^\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:/`);
  return isAbsolute(path) ? resolve(path) : cwd && resolve(cwd, path);
}

function note(shell: Shell, word: string, access: NamedFile['access']): void {
  const path = locate(shell, word);
  if (path && !word.startsWith('/dev/') && shell.files.get(path) !== 'write') shell.files.set(path, access);
}

function stat(shell: Shell, word: string): Stats | undefined {
  return tolerate(NO_SUCH_FILE, () => statSync(locate(shell, word) ?? '', { throwIfNoEntry: false }));
}
