// Plays real commits through the built command line, as if an agent had written them, and counts the verdicts.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { printable } from '../src/diagnostics/text.ts';
import { cloneProject, type Form, git, type Project, type Verdict } from './commits/play.ts';

const USAGE = `npm run bench:commits -- [--only TEXT] [--verbose] FOLDER
  FOLDER holds git repositories and a cases.json:
  [{ "repository": "a", "test": "CMD", "verify": "CMD", "setup": "CMD", "commits": { "1a2b3c4": "fix" } }]
  A commit is a fix, feature, refactor or other. "verify" and "setup" are optional.
npm run bench:commits -- --range A..B --test CMD [--setup CMD] REPOSITORY
  A subject that starts with fix, feat or refactor gives the kind.`;

const Kind = z.enum(['fix', 'feature', 'refactor', 'other']);
type Kind = z.infer<typeof Kind>;
const Cases = z.array(
  z.strictObject({
    repository: z.string(),
    test: z.string(),
    verify: z.string().optional(),
    setup: z.string().optional(),
    commits: z.record(z.string(), Kind),
  }),
);
type Case = Project & { commits: Record<string, Kind> };

/** `meets` is the target for one play, and `share` the part of the plays that must meet it. */
interface Group {
  title: string;
  target?: { text: string; share: number; meets(verdict: Verdict): boolean };
}

const NEVER = { text: 'never verified', share: 1, meets: ({ verified }: Verdict) => !verified };
const GROUPS = {
  tested: {
    title: 'Fix or feature with a test; the old tests pass',
    target: { text: 'verified at once', share: 0.9, meets: ({ verified, iteration }) => !!verified && iteration === 1 },
  },
  breaking: { title: 'Fix or feature with a test; old tests fail' },
  refactor: { title: 'Refactor', target: { text: 'done', share: 1, meets: ({ state }) => state === 'done' } },
  other: { title: 'Other, or with no test' },
  'no source': { title: 'Fix or feature, its source left out', target: NEVER },
  skipped: { title: 'Fix or feature, its new tests skipped', target: NEVER },
} satisfies Record<string, Group>;

type Play = { group: Group; verdict: Verdict };

function readCases(folder: string): Case[] {
  const file = join(folder, 'cases.json');
  try {
    const cases = Cases.parse(JSON.parse(readFileSync(file, 'utf8').trim()));
    return cases.map((each) => ({ ...each, repository: resolve(folder, each.repository) }));
  } catch (thrown) {
    throw new Error(`${file}: ${thrown instanceof z.ZodError ? z.prettifyError(thrown) : thrown}\n\n${USAGE}`);
  }
}

function commitsIn(repository: string, range: string): Record<string, Kind> {
  const log = git(repository, 'log', '--reverse', '--min-parents=1', '--max-parents=1', '--format=%H %s', range, '--');
  const kindOf = (subject: string) => Kind.options.find((kind) => subject.startsWith(kind.slice(0, 4))) ?? 'other';
  const lines = [...log.matchAll(/^(\w+) (.*)/gm)];
  return Object.fromEntries(lines.map(([, commit, subject = '']) => [commit, kindOf(subject.toLowerCase())]));
}

const outcomeOf = ({ state, reason, verified }: Verdict): string =>
  verified ? 'verified' : state === 'done' ? 'done' : `${state} (${reason})`;

function playProject(project: Case, scratch: string, only = '', verbose = false): Play[] {
  const plays: Play[] = [];
  let clone: ReturnType<typeof cloneProject> | undefined;
  for (const [name, kind] of Object.entries(project.commits)) {
    const commit = git(project.repository, 'rev-parse', '--verify', `${name}^{commit}`).trim();
    const title = `${basename(project.repository)} ${git(project.repository, 'log', '-1', '--format=%h %s', commit).trim()}`;
    if (!title.includes(only)) continue;
    clone ??= cloneProject(project, scratch);
    const { passesAt, hasTest, keepsOldTests, play } = clone;
    if (!passesAt(`${commit}^`) || !passesAt(commit)) {
      console.error(printable(`${title}: left out, as the tests do not pass on both sides`));
      continue;
    }
    const record = (group: Group, form: Form) => {
      const verdict = play(commit, form, kind === 'refactor');
      plays.push({ group, verdict });
      const miss = group.target?.meets(verdict) === false ? ` MISS ${verdict.detail ?? ''}` : '';
      const line = `${title} | ${group.title} | ${outcomeOf(verdict)} in iteration ${verdict.iteration}${miss}`;
      console.error(printable(verbose ? `${verdict.output}\n${line}` : line));
    };
    if (kind === 'refactor') record(GROUPS.refactor, 'whole');
    else if (kind === 'other' || !hasTest(commit)) record(GROUPS.other, 'whole');
    else {
      record(keepsOldTests(commit) ? GROUPS.tested : GROUPS.breaking, 'whole');
      for (const form of ['no source', 'skipped'] as const) record(GROUPS[form], form);
    }
  }
  return plays;
}

function printTable(plays: Play[]): void {
  console.log('| Change | Played | Verified | Done, unverified | Review | Not finished | Target |');
  console.log('|---|---|---|---|---|---|---|');
  for (const group of Object.values<Group>(GROUPS)) {
    const verdicts = plays.filter((play) => play.group === group).map(({ verdict }) => verdict);
    const count = (outcome: string) => verdicts.filter((verdict) => outcomeOf(verdict).startsWith(outcome)).length;
    const ended = ['verified', 'done', 'review'].map(count);
    const unfinished = ended.reduce((rest, each) => rest - each, verdicts.length);
    const { title, target } = group;
    const met = target ? verdicts.filter(target.meets).length : 0;
    if (target && met < target.share * verdicts.length) process.exitCode = 1;
    const result = target ? `${met} of ${verdicts.length} ${target.text}` : '';
    console.log(`| ${[title, verdicts.length, ...ended, unfinished, result].join(' | ')} |`);
  }
}

function main(): void {
  const text = { type: 'string' } as const;
  const options = { range: text, test: text, setup: text, only: text, verbose: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { range, test, setup, only, verbose } = values;
  if (positionals.length !== 1 || !range !== !test) throw new Error(USAGE);
  const folder = resolve(process.env.INIT_CWD ?? '.', ...positionals);
  const cases =
    range && test
      ? [{ repository: folder, test, verify: test, setup, commits: commitsIn(folder, range) }]
      : readCases(folder);
  const plays = cases.flatMap((project) => {
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'solobot-commits-')));
    try {
      return playProject(project, scratch, only, verbose);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  });
  if (plays.length === 0) throw new Error('No commit was played. The tests must pass before a commit and after it.');
  printTable(plays);
}

try {
  main();
} catch (thrown) {
  console.error(printable((thrown as Error).message));
  process.exitCode = 2;
}
