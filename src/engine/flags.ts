import { MAX_COMMAND_SECONDS, type Settings } from '../config/schema.ts';
import { fail } from '../diagnostics/failure.ts';
import { compileGlobs, splitPatterns } from '../patterns/globs.ts';
import type { Flag, Input } from './command.ts';

export const TRUST_FLAG: Flag = { name: 'trust', summary: "Trust what the project's plan and settings ask for" };

/** The flags of every command that sets a loop going. */
export const LOOP_FLAGS: Flag[] = [
  { name: 'max', summary: 'Stop after this many iterations (default 50)', value: { label: 'N', kind: 'word' } },
  {
    name: 'promise',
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
    name: 'anchor-interval',
    summary: 'Iterations between full anchors (default 15)',
    value: { label: 'N', kind: 'word' },
  },
  TRUST_FLAG,
  {
    name: 'agent-cmd',
    summary: 'The agent: a command that reads the prompt on stdin and answers on stdout',
    value: { label: 'CMD', kind: 'text' },
    terminalOnly: true,
  },
];

export const NEW_GOAL_FLAG: Flag = { name: 'new-goal', summary: 'Archive the current goal even if it is not reached' };

/** A whole number as typed, full-width digits included. */
export function wholeNumber(text: string, what: string, least = 1): number {
  const digits = text.normalize('NFKC').trim();
  if (/^\d{1,9}$/.test(digits) && Number(digits) >= least) return Number(digits);
  return fail('usage', `${what} must be a whole number from ${least} up, and "${text}" is not.`);
}

function seconds(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([smh]?)$/i.exec(text.normalize('NFKC').trim()) ?? [];
  const total = Number(amount) * ({ m: 60, h: 3600 }[unit?.toLowerCase() ?? ''] ?? 1);
  if (total > 0 && total <= MAX_COMMAND_SECONDS) return total;
  return fail('usage', `--verify-timeout must be a time of up to a day, such as 90s or 5m, and "${text}" is not.`);
}

const filled = (text: string, flag: string): string => text.trim() || fail('usage', `--${flag} cannot be empty.`);

/** The settings that the given flags stand for. */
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
  for (const time of flags['verify-timeout'] ?? []) settings['guard.verifyTimeout'] = seconds(time);
  if (flags.verify && flags['no-verify']) fail('usage', '--verify and --no-verify contradict each other.');
  if (flags.verify) settings['guard.verify'] = flags.verify.map((command) => filled(command, 'verify'));
  if (flags['no-verify']) Object.assign(settings, { 'guard.verify': [], 'guard.detectTests': false });
  if (flags['allow-test-changes']) {
    const patterns = flags['allow-test-changes'].flatMap(splitPatterns);
    if (patterns.length > 0) compileGlobs(patterns);
    settings['guard.allowTestChanges'] = patterns.length > 0 ? patterns : ['**'];
  }
  return settings;
}

export function agentFrom({ flags }: Input): { command: string } | undefined {
  const command = flags['agent-cmd']?.at(-1);
  return command === undefined ? undefined : { command: filled(command, 'agent-cmd') };
}
