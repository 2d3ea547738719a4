// The flags of a loop, the settings that they set, and which flag a mistyped one was meant to be.
import { distance } from 'fastest-levenshtein';
import { AGENT_NAMES, MAX_COMMAND_SECONDS, type Settings } from '../config/schema.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { compileGlobs, splitPatterns } from '../patterns/globs.ts';
import type { Flag, Input } from './command.ts';

export const TRUST_FLAG: Flag = { name: 'trust', summary: "Trust what the project's plan and settings ask for" };

/** The key in `Input.flags` of the arguments after `--`, which are for the host. */
export const PASSED_ON = '--';

const inTerminal = (name: string, summary: string, label?: string): Flag => ({
  name,
  summary,
  value: label ? { label, kind: 'word' } : undefined,
  terminalOnly: true,
});

const RUNNER_FLAGS: Flag[] = [
  inTerminal('agent', `The agent: ${AGENT_NAMES.join(', ')}. Arguments after -- are passed on to it`, 'NAME'),
  inTerminal('agent-cmd', 'The agent: a command that reads the prompt on stdin and answers on stdout', 'CMD'),
  inTerminal('skip-permissions', "Switch off the host's permission checks, and Codex's sandbox"),
  inTerminal('max-time', 'Stop after this long: 90m or 8h', 'TIME'),
  inTerminal('max-tokens', 'Stop after this many tokens: 500k or 20m', 'N'),
  inTerminal('max-cost', 'Stop after this many US dollars, if the host reports a cost', 'USD'),
  inTerminal('iteration-timeout', 'How long the agent may take in one iteration (default 1h)', 'TIME'),
  inTerminal('commit', "Commit the agent's work after each clean iteration"),
  inTerminal('pr', 'Open a pull request when the loop stops'),
];

/** The flags of every command that starts or resumes a loop. */
export const LOOP_FLAGS: Flag[] = [
  {
    name: 'max',
    alias: 'max-iterations',
    summary: 'Stop after this many iterations (default 50)',
    value: { label: 'N', kind: 'word' },
  },
  {
    name: 'promise',
    alias: 'completion-promise',
    summary: 'The text with which the agent claims to be done (default TASK_COMPLETE)',
    value: { label: 'TEXT', kind: 'text' },
  },
  { name: 'verify', summary: 'A command that must pass; may be repeated', value: { label: 'CMD', kind: 'text' } },
  { name: 'no-verify', summary: "Do not use the project's test command as the proof" },
  {
    name: 'verify-timeout',
    summary: 'How long one command may take: 90, 90s, 5m or 2h (default 30m)',
    value: { label: 'TIME', kind: 'word' },
  },
  {
    name: 'allow-test-changes',
    summary: 'Accept changes to these tests, or to all, without a replay',
    value: { label: 'GLOBS', kind: 'word', optional: true },
  },
  {
    name: 'allow-failing',
    summary: 'Let the tests with these names or files, or all, go on failing if they failed at the start',
    value: { label: 'PATTERNS', kind: 'word', optional: true },
  },
  {
    name: 'reviewer',
    summary: "Who reviews the finished work: a host, an entry of `models`, or none (default: the loop's own agent)",
    value: { label: 'NAME', kind: 'word' },
  },
  {
    name: 'reviewer-cmd',
    summary: 'The reviewer: a command that reads the request and the diff on stdin, and answers on stdout',
    value: { label: 'CMD', kind: 'text' },
  },
  {
    name: 'protect',
    summary: 'Keep the agent from changing these files; may be repeated',
    value: { label: 'GLOBS', kind: 'word' },
  },
  { name: 'only', summary: 'Let the agent change these files and no others', value: { label: 'GLOBS', kind: 'word' } },
  { name: 'no-new-deps', summary: 'Keep the agent from adding a dependency' },
  {
    name: 'anchor-interval',
    summary: 'Iterations between full anchors (default 15)',
    value: { label: 'N', kind: 'word' },
  },
  TRUST_FLAG,
  ...RUNNER_FLAGS,
];

/** The flags of every command that starts a new loop. */
export const START_FLAGS: Flag[] = [
  ...LOOP_FLAGS,
  { name: 'new-goal', summary: 'Archive the current goal even if it is not reached' },
  inTerminal('worktree', 'Work in a new git worktree, on a branch of its own'),
  {
    ...inTerminal('setup', 'A command that prepares the new worktree, such as "npm ci"'),
    value: { label: 'CMD', kind: 'text' },
  },
  inTerminal('dry-run', 'Show the checks and the first prompt; write nothing and run nothing'),
];

/** A whole number as typed, full-width digits included. */
export function wholeNumber(text: string, what: string, least = 1): number {
  const digits = text.normalize('NFKC').trim();
  if (/^\d{1,9}$/.test(digits) && Number(digits) >= least) return Number(digits);
  return fail('usage', `${what} must be a whole number from ${least} up, and "${text}" is not.`);
}

/** A number with one of `units` after it, or none. NaN for anything else. */
function amount(text: string, units: Record<string, number> = {}): number {
  const [, digits, unit] = /^(\d+(?:\.\d+)?)\s*([a-z]?)$/.exec(text.normalize('NFKC').trim().toLowerCase()) ?? [];
  return Number(digits) * (unit ? (units[unit] ?? Number.NaN) : 1);
}

const TIME_UNITS = { s: 1, m: 60, h: 3600 };

function seconds(text: string, flag: string): number {
  const total = amount(text, TIME_UNITS);
  if (total > 0 && total <= MAX_COMMAND_SECONDS) return total;
  return fail('usage', `--${flag} must be a time of up to a day, such as 90s or 5m, and "${text}" is not.`);
}

/** The runner's caps, for each of which 0 means none. */
const CAPS = [
  {
    flag: 'max-time',
    key: 'loop.defaultMaxDurationMinutes',
    like: 'a time, such as 90m or 8h',
    read: (text: string) => amount(text, TIME_UNITS) / 60,
  },
  {
    flag: 'max-tokens',
    key: 'loop.defaultMaxTokens',
    like: 'a number, such as 500k or 20m',
    read: (text: string) => Math.ceil(amount(text, { k: 1e3, m: 1e6 })),
  },
  {
    flag: 'max-cost',
    key: 'loop.maxCost',
    like: 'US dollars, such as 20 or 2.50',
    read: (text: string) => amount(text.replace(/^\$/, '')),
  },
] as const;

export const filled = (text: string, flag: string): string =>
  text.trim() || fail('usage', `--${flag} cannot be empty.`);

/** The settings that the given flags set. */
export function settingsFrom({ flags }: Input): Partial<Settings> {
  const settings: Partial<Settings> = {};
  for (const max of flags.max ?? []) settings['loop.maxIterations'] = wholeNumber(max, '--max');
  for (const every of flags['anchor-interval'] ?? []) {
    settings['loop.anchorInterval'] = wholeNumber(every, '--anchor-interval');
  }
  for (const promise of flags.promise ?? []) {
    if (/<\/?promise>/.test(promise)) fail('usage', '--promise takes the text alone, without the <promise> tag.');
    settings['loop.promise'] = filled(promise, 'promise');
  }
  for (const time of flags['verify-timeout'] ?? []) settings['guard.verifyTimeout'] = seconds(time, 'verify-timeout');
  for (const time of flags['iteration-timeout'] ?? [])
    settings['loop.iterationTimeout'] = seconds(time, 'iteration-timeout');
  for (const { flag, key, like, read } of CAPS) {
    for (const text of flags[flag] ?? []) {
      settings[key] = read(text) >= 0 ? read(text) : fail('usage', `--${flag} must be ${like}, and "${text}" is not.`);
    }
  }
  if (flags.setup && !flags.worktree)
    fail('usage', '--setup prepares a new worktree, and there would be none.', {
      fix: 'Add --worktree, or run the command yourself first.',
    });
  if (flags.setup)
    settings['loop.worktreeSetup'] =
      flags.setup.length > 1
        ? fail('usage', '--setup takes one command.', { fix: 'Join them with &&.' })
        : flags.setup.join('').trim();
  if (flags.reviewer && flags['reviewer-cmd']) fail('usage', '--reviewer and --reviewer-cmd contradict each other.');
  for (const name of flags.reviewer ?? [])
    Object.assign(settings, { 'guard.reviewer': filled(name, 'reviewer'), 'guard.reviewerCommand': '' });
  for (const command of flags['reviewer-cmd'] ?? [])
    Object.assign(settings, { 'guard.reviewer': 'auto', 'guard.reviewerCommand': filled(command, 'reviewer-cmd') });
  if (flags.verify && flags['no-verify']) fail('usage', '--verify and --no-verify contradict each other.');
  if (flags.verify) settings['guard.verify'] = flags.verify.map((command) => filled(command, 'verify'));
  if (flags['no-verify']) Object.assign(settings, { 'guard.verify': [], 'guard.detectTests': false });
  if (flags['allow-test-changes']) settings['guard.allowTestChanges'] = patternsOrAll(flags['allow-test-changes']);
  if (flags['allow-failing']) settings['guard.allowFailing'] = patternsOrAll(flags['allow-failing']);
  return settings;
}

function patternsOrAll(values: string[]): string[] {
  const patterns = values.flatMap(splitPatterns);
  if (patterns.length === 0) return ['**'];
  compileGlobs(patterns);
  return patterns;
}

/** Before the prompt, this tells a flag's optional value from the prompt's first word. */
export const looksLikePattern = (text: string): boolean => /^\S*(\*|\w\/)/.test(text);

/** A Chinese keyboard gives a full-width hyphen, and a web page or PDF a typeset one or a minus sign. */
export const DASH = '[-－\u2010\u2011\u2212]';
/** Editors turn `--` into a long dash. */
export const DASHES = `(?:${DASH}{2}|-?[—–\u2012\u2015]{1,2})`;

/** The flags that limit a loop, each with the names under which people and other tools know it. */
const CAP_NAMES: Record<string, RegExp> = {
  max: /^(max(imum)?|(max(imum)?|num)?iter(ation)?s?|max(turn|loop|run|step|round)s?)$/,
  'max-time': /^(max(duration|runtime|minutes|hours)|timelimit)$/,
  'max-tokens': /^token(limit|budget)$/,
  'max-cost': /^((max)?budget(usd)?|max(usd|spend)|costlimit)$/,
  'iteration-timeout': /^itertimeout$/,
};

export const isCap = ({ name }: Flag): boolean => Object.hasOwn(CAP_NAMES, name);

const namesOf = ({ name, alias }: Flag): string[] => (alias ? [name, alias] : [name]);

export const flagNamed = (flags: Flag[], name: string | undefined): Flag | undefined =>
  flags.find((flag) => name !== undefined && namesOf(flag).includes(name));

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
const sorted = (letters: string): string => [...letters].sort().join('');

/** Kept tight, since `--max-size`, `--tax` and `--project` are some other program's flags. */
const isTypo = (typed: string, name: string): boolean =>
  typed !== 'project' &&
  (sorted(typed) === sorted(name) || (typed[0] === name[0] && distance(typed, name) <= (name.length > 10 ? 2 : 1)));

/** The flag that someone who typed `name` most likely meant. */
export function flagMeant(flags: Flag[], name: string): Flag | undefined {
  const typed = lettersOf(name);
  return (
    flagNamed(flags, name) ??
    flags.find((flag) => isCap(flag) && CAP_NAMES[flag.name]?.test(typed)) ??
    flags.find((flag) => namesOf(flag).some((each) => isTypo(typed, lettersOf(each))))
  );
}

/** As `flagMeant`, for a place where a cap is likely. Elsewhere `--timeout` is some other program's flag. */
export const capMeant = (flags: Flag[], name: string): Flag | undefined =>
  [flagMeant(flags, name === 'timeout' ? 'max-time' : name)].find((flag) => flag && isCap(flag));

/** `--max N` */
export const flagUsage = ({ name, value }: Flag): string => `--${name}${value ? ` ${value.label}` : ''}`;
