import { join } from 'node:path';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import { privateVariables } from '../../config/env-files.ts';
import { geminiFolders, hostSettings } from '../../config/host-files.ts';
import { tolerate } from '../../diagnostics/diagnostic.ts';
import { copyFile } from '../../workspace/files.ts';
import type { ReviewJob } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';
import { projectSettings, type ReadOnly } from '../shared/reviewer.ts';

/** No approval mode is read-only: from any of them, the model can leave plan mode and has YOLO. */
const RULES = [
  { toolName: '*', decision: 'deny', priority: 998 },
  { toolName: ['read_file', 'list_directory', 'glob', 'grep_search'], decision: 'allow', priority: 999 },
];

const part = z.looseObject({}).optional();
/** What chooses the model and the account, and what may be reported to whom. */
const Settings = z.object({
  security: part,
  model: part,
  modelConfigs: part,
  billing: part,
  privacy: part,
  telemetry: part,
});
const SIGN_IN = [
  'oauth_creds.json',
  'google_accounts.json',
  'gemini-credentials.json',
  'installation_id',
  '.env',
  '../.env',
];
const OF_THE_ACCOUNT = /^(GEMINI_(API_KEY|MODEL)|GOOGLE_)/;

/** No flag stops the user's hooks or the saving of a session, so the reviewer gets a home with only the user's sign-in. */
function makeHome(job: ReviewJob): void {
  const [users, own] = [geminiFolders(job.workspace).user, join(job.ownFolder, '.gemini')];
  const settings = hostSettings(job.workspace, join(users, 'settings.json'), Settings);
  const model = projectSettings(job, '.gemini/settings.json', Settings)?.model ?? settings?.model;
  writeFile(join(own, 'settings.json'), JSON.stringify({ ...settings, model }));
  for (const name of SIGN_IN) tolerate(['ENOENT', 'EISDIR'], () => copyFile(join(users, name), join(own, name)));
}

export const geminiReadOnly: ReadOnly = (job) => {
  const { workspace, ownFolder, env } = job;
  makeHome(job);
  const policy = join(ownFolder, 'read-only.toml');
  writeFile(policy, stringify({ rule: RULES }));
  // The client reads its key from the project's `.env`, which the copy lacks.
  const account = privateVariables(workspace.root).filter(([name]) => OF_THE_ACCOUNT.test(name) && !env[name]);
  return {
    // The client splits a path at its commas, and `~` is the home that it was given.
    args: [
      '--approval-mode=default',
      '--policy=~/read-only.toml',
      '--extensions=none',
      '--allowed-mcp-server-names=none',
    ],
    // It refuses a folder that is not trusted. This one has no settings of its own to be wary of.
    env: { ...Object.fromEntries(account), GEMINI_CLI_HOME: ownFolder, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  };
};
