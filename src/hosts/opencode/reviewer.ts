import * as z from 'zod';
import { parseJson } from '../../diagnostics/diagnostic.ts';
import { valuesOf } from '../../proof/reviewer/choice.ts';
import { projectSettings, type ReadOnly } from '../shared/reviewer.ts';

/** An agent of its own, since `plan` runs commands, and the user's rules for an agent outrank `OPENCODE_PERMISSION`. */
const AGENT = 'solobot-reviewer';
const permission = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', list: 'allow' };

/** What chooses the model and the account. */
const Settings = z.object({ model: z.string().optional(), provider: z.looseObject({}).optional() });

export const opencodeReadOnly: ReadOnly = (job) => {
  const config = {
    ...projectSettings(job, 'opencode.json', Settings),
    ...projectSettings(job, 'opencode.jsonc', Settings),
    ...Settings.safeParse(parseJson(job.env.OPENCODE_CONFIG_CONTENT ?? '{}')).data,
    // A language server or a formatter may load the project's code.
    ...{ lsp: false, formatter: false, snapshot: false, share: 'disabled' },
    agent: { [AGENT]: { mode: 'primary', permission } },
  };
  return {
    args: ['--pure', `--agent=${AGENT}`, ...valuesOf(job.args, ['--variant']).map((name) => `--variant=${name}`)],
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), OPENCODE_DB: ':memory:' },
  };
};
