// Whether a program's arguments amount to a command that someone has named, such as `git push --force`.

import type { Invocation } from './shell-line.ts';
import { GIT_VALUED, programNamed, readOption } from './shell-programs.ts';

type Command = Pick<Invocation, 'name' | 'args'>;

/** Their `-name` is one option, and not four. */
const ONE_DASH = ['find', 'go', 'java', 'terraform', 'tofu', 'xcodebuild', 'openssl', 'ffmpeg'];
/** Each operand is a job of its own, so `make build deploy` runs `make deploy`. */
const TASK_RUNNERS = ['make', 'gradle', 'gradlew', 'mvn', 'mvnw', 'rake'];
/** An option of an unknown program may take the next word as its value, unless it or that word is one of these. */
const NO_VALUE = /^(?:--no-.*|--(?:silent|quiet|verbose|debug|yes|force|global|recursive|offline)|-[qy]|.*=.*|\+.*)$/s;
const NOT_A_VALUE = ['run', 'exec', 'help'];

const isOption = (word: string): boolean => /^(?:--?[^\s=-][^\s=]*(?:=|$)|\+[a-z])/.test(word);

/** The words before the first flag are the subcommand. The flags, and the words after them, may stand anywhere. */
export function isCommand(actual: Command, wanted: Command): boolean {
  if (actual.name !== wanted.name) return false;
  const firstFlag = wanted.args.findIndex(isOption);
  const isList = TASK_RUNNERS.includes(actual.name) || programNamed(actual.name).operands === 'write';
  const subcommand = isList ? [] : wanted.args.slice(0, firstFlag < 0 ? undefined : firstFlag);
  const args = actual.name === 'git' ? afterGitOptions(actual.args) : actual.args;
  if (!startsWith(args, subcommand, actual.name === 'git')) return false;

  const { options, letters, values } = optionsOf(actual, args[0]);
  if (options.includes('--help') && !wanted.args.includes('--help')) return false;
  const has = (word: string) => {
    if (!isOption(word)) return word === '--' ? args.includes(word) : values.includes(tidy(word));
    if (options.some((option) => option === word || option.startsWith(`${word}=`))) return true;
    const [, option, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    if (option) return args.some((arg, at) => arg === option && args[at + 1] === value);
    return /^-[a-z]{1,4}$/i.test(word) && [...word.slice(1)].every((letter) => letters.includes(letter));
  };
  return wanted.args.slice(subcommand.length).every(has);
}

/** `./dist/` is `dist`. */
const tidy = (word: string): string => word.replace(/^\.\/(?=.)|(?<=.)\/$/g, '');

function afterGitOptions(args: string[]): string[] {
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !GIT_VALUED.includes(args[index - 1] ?? ''));
  return at < 0 ? [] : args.slice(at);
}

/** Whether these words come first, but for options and their values. With `isBare`, no option is before the first. */
function startsWith(args: string[], words: string[], isBare: boolean): boolean {
  let found = isBare && words.length > 0 && args[0] !== words[0] ? -1 : 0;
  for (const [at, arg] of args.entries()) {
    const [word, before = ''] = [words[found], args[at - 1]];
    if (word === undefined) break;
    const mayBeValue = isOption(before) && !NO_VALUE.test(before) && !NOT_A_VALUE.includes(arg);
    if (tidy(arg) === tidy(word)) found += 1;
    else if (!isOption(arg) && arg !== '--' && !mayBeValue) return false;
  }
  return found === words.length;
}

/** The options, the letters of the short ones, and every other word. A commit's message is no option. */
function optionsOf({ name, args }: Command, subcommand: string | undefined) {
  const program = programNamed(name === 'git' ? `git-${subcommand}` : name);
  const valued = [program.valued, program.output, program.leading].flatMap((list) => list?.split(' ') ?? []);
  const found = { options: [] as string[], letters: [] as string[], values: [] as string[] };
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') found.values.push(...rest.splice(0).map(tidy));
    else if (!isOption(word)) found.values.push(tidy(word));
    else {
      const [option, attached = word.split('=')[1] ?? ''] = readOption(word, valued);
      found.options.push(word);
      found.values.push(tidy(option ? attached || (rest.shift() ?? '') : attached));
      const cluster = /^-([a-z]+)/i.exec(word.slice(0, word.length - attached.length))?.[1] ?? '';
      if (!ONE_DASH.includes(name)) found.letters.push(...cluster);
    }
  }
  return found;
}
