import { type AgentName, BUILTIN } from '../config/schema.ts';
import { builtinClient } from './builtin/headless.ts';
import { claudeClient } from './claude/headless.ts';
import { inspectClaude, marketplacePlugins } from './claude/inspect.ts';
import { claudeInstaller } from './claude/install.ts';
import { claudeReadOnly } from './claude/reviewer.ts';
import { codexClient } from './codex/headless.ts';
import { inspectCodex } from './codex/inspect.ts';
import { codexInstaller } from './codex/install.ts';
import { codexReadOnly } from './codex/reviewer.ts';
import { geminiClient } from './gemini/headless.ts';
import { inspectGemini } from './gemini/inspect.ts';
import { geminiInstaller } from './gemini/install.ts';
import { geminiReadOnly } from './gemini/reviewer.ts';
import type { Host } from './host.ts';
import { checkHooks } from './install/health.ts';
import { opencodeClient } from './opencode/headless.ts';
import { inspectOpencode } from './opencode/inspect.ts';
import { opencodeInstaller } from './opencode/install.ts';
import { opencodeReadOnly } from './opencode/reviewer.ts';
import { reviewerWith } from './shared/reviewer.ts';

/**
 * Every host, by the name that `install`, `hook` and `run --agent` take, which is also the name of its program.
 * The compiler keeps the rows in step with `AGENT_NAMES`.
 */
export const HOSTS: Record<Exclude<AgentName, typeof BUILTIN>, Host> = {
  claude: {
    title: 'Claude Code',
    hooks: () => import('./claude/hooks.ts'),
    client: claudeClient,
    reviewer: reviewerWith(claudeClient, claudeReadOnly),
    inspect: inspectClaude,
    checkHooks: (workspace) => checkHooks('claude', HOSTS.claude, workspace),
    marketplacePlugins,
    ...claudeInstaller,
  },
  codex: {
    title: 'Codex',
    hooks: () => import('./codex/hooks.ts'),
    client: codexClient,
    reviewer: reviewerWith(codexClient, codexReadOnly),
    inspect: inspectCodex,
    checkHooks: (workspace) => checkHooks('codex', HOSTS.codex, workspace),
    ...codexInstaller,
  },
  gemini: {
    title: 'Gemini CLI',
    hooks: () => import('./gemini/hooks.ts'),
    client: geminiClient,
    reviewer: reviewerWith(geminiClient, geminiReadOnly),
    inspect: inspectGemini,
    checkHooks: (workspace) => checkHooks('gemini', HOSTS.gemini, workspace),
    ...geminiInstaller,
  },
  opencode: {
    title: 'OpenCode',
    hooks: () => import('./opencode/hooks.ts'),
    client: opencodeClient,
    reviewer: reviewerWith(opencodeClient, opencodeReadOnly),
    inspect: inspectOpencode,
    checkHooks: (workspace) => checkHooks('opencode', HOSTS.opencode, workspace),
    ...opencodeInstaller,
  },
};

/** What `solobot run` can start: a host, or the built-in agent, which has no hooks and needs no installing. */
export const agentNamed = (name: AgentName): Pick<Host, 'title' | 'client'> =>
  name === BUILTIN ? { title: 'the built-in agent', client: builtinClient } : HOSTS[name];
