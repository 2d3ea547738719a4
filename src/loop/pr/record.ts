import * as z from 'zod';
import { codec, object } from '../../workspace/stored.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { runFile } from '../runs.ts';

/** Where a loop's work went the last time. */
export interface Published {
  remote: string;
  base: string;
  branch: string;
  commit: string;
  /** The loop's work alone, without what others have added to the branch. */
  tree: string;
  /** The commits that `pr` has made. */
  made: string[];
}

interface PullRequestRecord {
  /** `--pr` was given. */
  wanted: boolean;
  published: Published | null;
}

const RECORD = codec<PullRequestRecord>({
  schema() {
    const text = z.string();
    const names = { remote: text, base: text, branch: text };
    return object<PullRequestRecord>({
      wanted: z.boolean(),
      published: object<Published>({ ...names, commit: text, tree: text, made: z.array(text) }).nullable(),
    });
  },
  ifDamaged: 'refuse',
});

const fileOf = (workspace: Workspace, run: number) => runFile(workspace, run, 'pull-request.json');

export const readPullRequest = (workspace: Workspace, run: number): PullRequestRecord =>
  RECORD.read(fileOf(workspace, run)) ?? { wanted: false, published: null };

export const updatePullRequest = (workspace: Workspace, run: number, change: Partial<PullRequestRecord>): void =>
  RECORD.write(fileOf(workspace, run), { ...readPullRequest(workspace, run), ...change });
