// What the hosts' read-only command lines share.

import { join } from 'node:path';
import type * as z from 'zod';
import { hostSettings } from '../../config/host-files.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { verdictOf } from '../../process/run.ts';
import type { HostInfo, ReviewJob } from '../../workspace/workspace.ts';
import type { Client, Launch } from './headless.ts';
import { listen } from './listen.ts';

/** What follows a client's `headless` arguments to make it a reviewer: it can only read, and keeps no session. */
export type ReadOnly = (job: ReviewJob) => Launch | Promise<Launch>;

export const reviewerWith =
  (client: Client, readOnly: ReadOnly): HostInfo['reviewer'] =>
  async (job, onProgress) => {
    const { args, env } = await readOnly(job);
    const { turn, onOutput, end } = listen(job.workspace, client, (_, { tokens, cost, error }) =>
      onProgress({ tokens, cost, futile: error?.futile ?? false }),
    );
    return {
      args: [...client.headless, ...args, ...(job.model ? [`--model=${job.model}`] : [])],
      env,
      onOutput,
      answer(result) {
        const said = end();
        if (turn.error) return fail('no-answer', turn.error.text);
        if (turn.finished && result.exitCode === 0) return turn.message;
        const ending = result.exitCode === 0 ? 'exited without finishing' : verdictOf({ ...result, passed: false });
        return fail('no-answer', [`It ${ending}.`, ...said].join(' '));
      },
    };
  };

/** The project's own settings for a host, which the copy lacks. Undefined if the worker changed the file. */
export const projectSettings = <T>({ workspace, changed }: ReviewJob, path: string, schema: z.ZodType<T>) =>
  changed.includes(path) ? undefined : hostSettings(workspace, join(workspace.root, path), schema);
