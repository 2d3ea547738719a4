import { join, resolve } from 'node:path';
import * as z from 'zod';
import { valuesOf } from '../../proof/reviewer/choice.ts';
import type { ReviewJob } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';
import { projectSettings, type ReadOnly } from '../shared/reviewer.ts';

/** `--allowedTools` only adds to the user's rules, and `--tools` alone leaves hooks and MCP tools. */
const READ_ONLY = [
  '--safe-mode',
  '--tools=Read,Grep,Glob',
  '--strict-mcp-config',
  '--permission-mode=dontAsk',
  '--no-session-persistence',
];

const Settings = z.object({ model: z.string().optional(), env: z.record(z.string(), z.coerce.string()).default({}) });
const OF_THE_ACCOUNT = /^(ANTHROPIC_|AWS_|CLOUD_ML_|VERTEX_|CLAUDE_CODE_(USE|SKIP|OAUTH)_)/;

/** The worker's `--settings`, or a file with the model and the account that the project's settings choose. */
function accountSettings(job: ReviewJob): string {
  const given = valuesOf(job.args, ['--settings']).at(-1);
  if (given) return given.trim().startsWith('{') ? given : resolve(job.workspace.root, given);
  const [shared, local] = ['settings', 'settings.local'].map((name) =>
    projectSettings(job, `.claude/${name}.json`, Settings),
  );
  const env = Object.entries({ ...shared?.env, ...local?.env }).filter(([name]) => OF_THE_ACCOUNT.test(name));
  const file = join(job.ownFolder, 'settings.json');
  writeFile(file, JSON.stringify({ model: local?.model ?? shared?.model, env: Object.fromEntries(env) }));
  return file;
}

export const claudeReadOnly: ReadOnly = (job) => ({
  args: [...READ_ONLY, `--settings=${accountSettings(job)}`],
  env: {},
});
