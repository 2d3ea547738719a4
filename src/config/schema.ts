import * as z from 'zod';

export const DIALECTS = ['solobot', 'hawa', 'soloncode', 'agents', 'claude', 'cursor', 'copilot', 'kiro'] as const;
export type Dialect = (typeof DIALECTS)[number];

/** SoloBot's own agent, as a host. */
export const BUILTIN = 'builtin';

/** The hosts that `solobot run` can drive, in the order in which it looks for them. */
export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode', BUILTIN] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

const cap = () => z.number().min(0).default(0);
const positive = () => z.int().min(1);
const filled = () => z.string().trim().min(1);

/** A day. The Stop hook's own time-out is set to outlast many of these. */
export const MAX_COMMAND_SECONDS = 86_400;

/** Every setting, by its dotted key, with its default. */
export const SETTINGS = {
  'memory.dialects': z
    .array(z.enum(DIALECTS))
    .default(['solobot', 'hawa', 'soloncode', 'agents'])
    .describe("Which tools' memory files are read."),
  'memory.budget': positive().default(30_000).describe('Characters of always-on memory.'),
  'memory.rulesBudget': positive().default(30_000).describe('Characters in one delivery of path rules.'),
  'memory.rulesBeforeWrite': z
    .boolean()
    .default(true)
    .describe('Refuse once a write that is the first touch of a file with rules, so that the rules come first.'),
  'loop.maxIterations': positive().default(50).describe('Iterations before a loop ends `exhausted`.'),
  'loop.promise': filled().default('TASK_COMPLETE').describe('The text with which the agent claims to be done.'),
  'loop.anchorInterval': positive().default(15).describe('Iterations between full anchors.'),
  'loop.anchorToolCalls': positive().default(60).describe('Tool calls between full anchors within one iteration.'),
  'loop.stagnationThreshold': positive().default(3).describe('Iterations without progress before a warning.'),
  'loop.stallAfter': positive().default(5).describe('Iterations without progress before a pause.'),
  'loop.maxConsecutiveErrors': positive().default(3).describe('Failures of the agent in a row before a pause.'),
  'loop.agent': z
    .enum(['auto', ...AGENT_NAMES])
    .default('auto')
    .describe('The agent of `solobot run`; `auto` is the first one installed, else `builtin`.'),
  'loop.defaultMaxDurationMinutes': cap().describe('Minutes for which `solobot run` drives one loop; 0 is no limit.'),
  'loop.defaultMaxTokens': z.int().min(0).default(0).describe('Tokens that it spends on one loop; 0 is no limit.'),
  'loop.maxCost': cap().describe('US dollars that it spends on one loop; 0 is no limit.'),
  'loop.iterationTimeout': z
    .number()
    .positive()
    .max(MAX_COMMAND_SECONDS)
    .default(3600)
    .describe('Seconds that its agent may take in one iteration.'),
  'loop.backoff': z
    .number()
    .positive()
    .default(5)
    .describe('Seconds that it waits after a fault; four times longer after each further one.'),
  'loop.worktreeSetup': z
    .string()
    .trim()
    .default('')
    .describe('A command that prepares each new worktree of `--worktree`, such as `npm ci`.'),
  'loop.worktreeSetupTimeout': z
    .number()
    .positive()
    .max(MAX_COMMAND_SECONDS)
    .default(1800)
    .describe('Seconds that this command may take.'),
  'guard.verify': z.array(filled()).default([]).describe('Commands that must pass before a promise is accepted.'),
  'guard.detectTests': z
    .boolean()
    .default(true)
    .describe("With no other command, use the project's own test command as the proof."),
  'guard.allowTestChanges': z
    .array(filled())
    .default([])
    .describe('Patterns of tests and runner set-up that the agent may change without a replay.'),
  'guard.allowFailing': z
    .array(filled())
    .default([])
    .describe('Patterns of the names or files of tests that may go on failing, if they failed at the start.'),
  'guard.testReports': z
    .array(filled())
    .default([])
    .describe('Patterns of the JUnit XML files that the commands write, for a runner that SoloBot does not know.'),
  'guard.verifyTimeout': z
    .number()
    .positive()
    .max(MAX_COMMAND_SECONDS)
    .default(1800)
    .describe('Seconds that one command may take.'),
  'guard.judge': z
    .string()
    .trim()
    .default('')
    .describe("An entry of `models` that reads each iteration's diff, and may warn."),
  'guard.reviewer': filled()
    .default('auto')
    .describe("Who reviews finished work: `auto` for the loop's own agent, a host, an entry of `models`, or `none`."),
  'guard.reviewerCommand': z
    .string()
    .trim()
    .default('')
    .describe('A command that reviews finished work instead, unless `guard.reviewer` is `none`.'),
  'guard.reviewerTimeout': z
    .number()
    .positive()
    .max(MAX_COMMAND_SECONDS)
    .default(900)
    .describe('Seconds that one review may take.'),
  'sessions.record': z.boolean().default(true).describe("Keep each conversation's messages and checkpoint."),
  'sessions.keepDays': z.int().min(0).default(30).describe('Days that an unused session is kept; 0 keeps it for ever.'),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: z.output<(typeof SETTINGS)[Key]> };

export const isSettingKey = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key);

export const DEFAULTS = Object.fromEntries(
  Object.entries(SETTINGS).map(([key, schema]) => [key, schema.parse(undefined)]),
) as Settings;

const raisesCap = (value: number, below: number) => (value || Infinity) > (below || Infinity);

/** When a project's value needs the user's trust: it runs a command, or is looser than the value below it. */
export const NEEDS_TRUST: { [Key in SettingKey]?: (value: Settings[Key], below: Settings[Key]) => boolean } = {
  // Leaving out `agents` overrules the user only if they have named it.
  'memory.dialects': (value, below) =>
    below.some(
      (dialect) => !value.includes(dialect) && (dialect !== 'agents' || below !== DEFAULTS['memory.dialects']),
    ),
  'memory.budget': (value, below) => value < below,
  'memory.rulesBudget': (value, below) => value < below,
  'memory.rulesBeforeWrite': (value, below) => below && !value,
  'loop.maxIterations': (value, below) => value > below,
  'loop.anchorInterval': (value, below) => value > below,
  'loop.anchorToolCalls': (value, below) => value > below,
  'loop.stallAfter': (value, below) => value > below,
  'loop.agent': (value, below) => value !== below,
  'loop.defaultMaxDurationMinutes': raisesCap,
  'loop.defaultMaxTokens': raisesCap,
  'loop.maxCost': raisesCap,
  'loop.iterationTimeout': (value, below) => value > below,
  'loop.backoff': (value, below) => value < below,
  'loop.worktreeSetup': (value, below) => value !== below,
  'guard.verify': (value, below) => value.join('\n') !== below.join('\n'),
  'guard.allowTestChanges': (value, below) => value.some((pattern) => !below.includes(pattern)),
  'guard.allowFailing': (value, below) => value.some((pattern) => !below.includes(pattern)),
  'guard.detectTests': (value, below) => value !== below,
  'guard.judge': (value, below) => value !== below,
  'guard.reviewer': (value, below) => value !== below,
  'guard.reviewerCommand': (value, below) => value !== below,
  'guard.reviewerTimeout': (value, below) => value < below,
  'sessions.record': (value, below) => value && !below,
  'sessions.keepDays': (value, below) => (value || Infinity) < (below || Infinity),
};
