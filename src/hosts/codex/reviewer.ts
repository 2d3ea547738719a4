import * as z from 'zod';
import { fail, parseJson } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { runProgram } from '../../process/run.ts';
import { valuesOf } from '../../proof/reviewer/choice.ts';
import type { ReviewJob } from '../../workspace/workspace.ts';
import { projectSettings, type ReadOnly } from '../shared/reviewer.ts';

const disabled = (...features: string[]) => features.flatMap((feature) => ['--disable', feature]);
const configured = (...pairs: string[]) => pairs.flatMap((pair) => ['-c', pair]);

const NO_EXTRAS = disabled('hooks', 'plugins', 'apps', 'multi_agent');

/** The sandbox alone is not read-only: a command that a rule allows runs outside it, and so does an MCP server. */
const READ_ONLY = [
  ...['--sandbox', 'read-only', '--ephemeral', '--ignore-rules', ...NO_EXTRAS],
  ...configured('approval_policy="never"', 'web_search="disabled"', 'project_doc_max_bytes=0', 'notify=[]'),
];

const OF_THE_ACCOUNT = /^\s*(model|openai_base_url|chatgpt_base_url|oss_provider|profile|service_tier)/;
const Settings = z.object({ model: z.string() });
const Servers = z.array(z.object({ name: z.string() }));

/** No setting turns off all servers, and naming one that it does not know is an error. */
async function withoutServers({ program, folder, env, signal, workspace }: ReviewJob, profile: string[]) {
  const options = { cwd: folder, env, signal, platform: workspace.system.platform, timeoutMs: 60_000 };
  const { stdout, output } = await runProgram(program, [...profile, ...NO_EXTRAS, 'mcp', 'list', '--json'], options);
  const servers =
    Servers.safeParse(parseJson(stdout)).data ??
    fail('no-answer', `Codex did not list its MCP servers, so they could not be turned off. ${oneLine(output, 200)}`);
  return configured(...servers.map(({ name }) => `mcp_servers.${name}.enabled=false`));
}

export const codexReadOnly: ReadOnly = async (job) => {
  const { args } = job;
  const profile = valuesOf(args, ['--profile', '-p']).map((name) => `--profile=${name}`);
  const model = projectSettings(job, '.codex/config.toml', Settings)?.model;
  const account = [
    ...profile,
    ...args.filter((arg) => arg === '--oss'),
    ...valuesOf(args, ['--local-provider']).map((name) => `--local-provider=${name}`),
    ...(model && profile.length === 0 ? configured(`model=${JSON.stringify(model)}`) : []),
    ...configured(...valuesOf(args, ['--config', '-c']).filter((pair) => OF_THE_ACCOUNT.test(pair))),
  ];
  return { args: [...account, ...READ_ONLY, ...(await withoutServers(job, profile))], env: {} };
};
