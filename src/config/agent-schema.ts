import * as z from 'zod';
import { RULE_FORM } from './allow-rules.ts';

const on = z.boolean().default(true);
const off = z.boolean().default(false);
const text = z.string().optional();
const whole = z.int().min(0);
const percent = whole.max(100);
const names = z.array(z.string().min(1));

/**
 * The built-in agent's settings, by SolonCode's names; `ignored.ts` lists those with no effect.
 * They stay out of `Settings`, which every loop's seal copies.
 */
export const AGENT_SETTINGS = {
  defaultModel: text.describe('The entry of `models` to use; if unset, the first that can work.'),
  'general.maxTurns': whole.min(1).default(20).describe('Model calls in one task.'),
  'general.sessionWindowSize': whole.default(12).describe('Recent messages that a compaction keeps whole.'),
  'general.compressionThresholdMessages': whole.default(100).describe('Messages before compaction.'),
  'general.compressionThresholdPercent': percent.default(75).describe('Share of the context used before compaction.'),
  'general.summaryWindowSize': whole.default(100).describe('Messages before compaction, in older files.'),
  'general.summaryWindowToken': whole.default(256_000).describe('Tokens before compaction, in older files.'),
  'general.summaryModel': text.describe('The model that writes summaries.'),
  'general.autoRethink': on.describe('Reconsider and go on when the turns run out.'),
  'general.subagentEnabled': on.describe('Offer subagents.'),
  'general.goalsEnabled': on.describe('Offer goals.'),
  'general.memoryEnabled': on.describe('Offer the tools for notes.'),
  'general.memoryIsolation': on.describe("Keep that memory in the project, not in the user's folder."),
  'general.memoryRelevanceCount': whole.default(6).describe('Memories recalled for their relevance.'),
  'general.memoryPriorityCount': whole.default(5).describe('Memories recalled for their importance.'),
  'general.memorySummaryLength': whole.default(80).describe("Characters of a memory's summary."),
  'general.mcpEnabled': on.describe('Connect to `mcpServers`.'),
  'general.openApiEnabled': on.describe('Connect to `apiServers`.'),
  'general.lspEnabled': on.describe('Start `lspServers`.'),
  'general.sandboxMode': on.describe('Keep file tools inside the project and its mounts.'),
  'general.sandboxAllowUserHome': on.describe('Let them read the skills in your home folder too.'),
  'general.sandboxSystemRestrict': off.describe("SolonCode's system sandbox. It has no effect, and the agent says so."),
  'general.hitlEnabled': off.describe('Ask before every `write` and `edit` too.'),
  'general.bashAsyncEnabled': off.describe("SolonCode's background commands. It has no effect, and the agent says so."),
  'general.cliPrintSimplified': on.describe('Print tool calls briefly.'),
  'general.cliThinkPrinted': off.describe("Print the model's reasoning."),
  'general.modelRetries': whole.default(3).describe('Retries of a model request.'),
  'general.mcpRetries': whole.default(3).describe('Retries of an MCP call.'),
  'general.apiRetries': whole.default(3).describe('Retries of an API call.'),
  'general.userAgent': text.describe('The User-Agent of web requests.'),
  'general.proxyHost': text.describe('The HTTP proxy.'),
  'general.proxyPort': whole.max(65_535).optional().describe("The proxy's port."),
  'general.noProxy': text.describe('Hosts that are reached without the proxy.'),
  'general.webAuthUser': text.describe("The web page's user name."),
  'general.webAuthPass': text.describe("The web page's password."),
  'general.logLevel': z.string().default('INFO').describe('The least level that is logged.'),
  'general.logFileMaxSize': z.string().default('10 MB').describe('The size of one log file.'),
  'general.logMaxHistory': whole.default(7).describe('Days that logs are kept.'),
  'permission.tools': names
    .overwrite((tools) => (tools.length > 0 ? tools : ['**']))
    .default(['**'])
    .describe('The tools on offer; an empty list means all.'),
  'permission.disallowedTools': names.default([]).describe('Tools that are never offered. The lists add up.'),
  'permission.allow': z
    .array(z.string().regex(RULE_FORM, 'expected a tool, as in bash, or a tool and a pattern, as in bash(npm *)'))
    .default([])
    .describe('What the agent may do unasked: `bash(npm *)`, `webfetch`, `mcp`.'),
  'permission.disallowedSkills': names.default([]).describe('Skills that are never offered. The lists add up.'),
  'loop.budgetWarningPercent': percent.default(70).describe("Share of a goal's budget used before a warning."),
  'loop.budgetCriticalPercent': percent.default(85).describe('Share used before the last warning.'),
  'loop.validatorEnabled': on.describe("Run SolonCode's validators when a goal is complete."),
};

type AgentKey = keyof typeof AGENT_SETTINGS;
export type AgentSettings = { [Key in AgentKey]: z.output<(typeof AGENT_SETTINGS)[Key]> };

export const DENY_LISTS: string[] = ['permission.disallowedTools', 'permission.disallowedSkills'] satisfies AgentKey[];

const turnsOn = (value: boolean, below: boolean) => value && !below;
const turnsOff = (value: boolean, below: boolean) => below && !value;
const changes = (value: unknown, below: unknown) => value !== below;

/** When a project's value needs the user's trust: it is looser than the value that it overrides. */
export const AGENT_NEEDS_TRUST: {
  [Key in AgentKey]?: (value: AgentSettings[Key], below: AgentSettings[Key]) => boolean;
} = {
  'general.memoryEnabled': turnsOff,
  'general.mcpEnabled': turnsOn,
  'general.openApiEnabled': turnsOn,
  'general.lspEnabled': turnsOn,
  'general.sandboxMode': turnsOff,
  'general.sandboxAllowUserHome': turnsOn,
  'general.hitlEnabled': turnsOff,
  'general.proxyHost': changes,
  'general.proxyPort': changes,
  'general.noProxy': changes,
  'permission.tools': (value, below) => !below.includes('**') && value.some((tool) => !below.includes(tool)),
  'permission.allow': (value, below) => value.some((rule) => !below.includes(rule)),
};
