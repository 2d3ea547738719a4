import { isUtf8 } from 'node:buffer';
import { dirname, isAbsolute, join } from 'node:path';
import { firstLine, fromZ, toZ, userGit, withoutGitState } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { EMPTY_TREE } from '../checkpoints/trees.ts';
import { capture, changedPaths } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import { protectedAmong } from '../checks/fingerprints.ts';
import { coveredBy, globsIn, type PlanCheck } from '../checks/kinds/kind.ts';
import { checkChanges, checksOfItems, diffChecksOf, dueCommands, failedCommand } from '../checks/kinds.ts';
import { ruleChecks, untrustedCommands } from '../checks/rule-checks.ts';
import { ruleChecksIn } from '../checks/stored-rules.ts';
import { weakenedTests } from '../checks/weakened-tests.ts';
import { loadConfig } from '../config/config.ts';
import type { Settings } from '../config/schema.ts';
import { type Diagnostic, Failure, fail, formatDiagnostic, isError, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, listUpTo, paragraphs, printable } from '../diagnostics/text.ts';
import { refuseAgent } from '../loop/owner.ts';
import { isExclusion } from '../patterns/globs.ts';
import { withoutReachedGoal } from '../plan/goal.ts';
import { constraintsOf, type Plan, type PlanFiles, parsePlan, readPlanFiles } from '../plan/plan.ts';
import { verdictOf } from '../process/run.ts';
import { type CommandResult, runCommand } from '../proof/run-command.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES, resolveLinks } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command } from './command.ts';
import { TRUST_FLAG } from './flags.ts';
import { requireTrust } from './trust.ts';

export const check: Command = {
  name: 'check',
  summary: "Check the changes since a commit against the plan and the project's rules, with no loop and no model",
  flags: [
    {
      name: 'since',
      summary: 'Compare with this commit and use its plan and rules',
      value: { label: 'REF', kind: 'word' },
    },
    { name: 'format', summary: 'text or github', value: { label: 'FORMAT', kind: 'word' }, terminalOnly: true },
    TRUST_FLAG,
  ],
  async run(caller, input) {
    const [{ workspace }, { flags }] = [caller, input];
    const [since, format = 'text'] = [flags.since?.at(-1), flags.format?.at(-1)];
    if (format !== 'text' && format !== 'github') {
      fail('usage', `"${format}" is not a format.`, { fix: 'Use --format text or --format github.' });
    }
    const baseline = { tree: await openStore(workspace).importCommit(since ?? 'HEAD') };
    const diagnostics: Diagnostic[] = [];
    const files = since === undefined ? readPlanFiles(workspace, diagnostics) : await planIn(workspace, baseline.tree);
    const whole = parsePlan(workspace, withoutReachedGoal(files), diagnostics);
    if (diagnostics.some(isError)) throw new Failure(diagnostics);
    const { settings, diagnostics: ofSettings } = loadConfig(workspace);
    const rules =
      since === undefined
        ? ruleChecks(workspace, settings, 'all')
        : await ruleChecksIn(workspace, settings, baseline.tree);
    if (rules.diagnostics.some(isError)) throw new Failure(rules.diagnostics);
    diagnostics.push(...ofSettings, ...rules.diagnostics);
    const constraints = constraintsOf(whole);
    const plan = { ...whole, items: [...constraints, ...rules.items] };

    // Before the first commit every ignore rule is new, and `.env` is not hiding behind one.
    const earlier = baseline.tree === EMPTY_TREE ? undefined : baseline;
    const { capture: current, oversized, uncaptured } = await capture(workspace, plan, earlier);
    const commands = [
      ...checksOfItems(constraints).flatMap(({ item, check }) => (check.kind === 'run' ? { item, check } : [])),
      ...dueCommands(workspace, rules.items, await changedPaths(workspace, baseline, current)),
    ];
    const untrusted = untrustedCommands(
      workspace,
      commands.map(({ item, check }) => ({ ...item, checks: [check] })),
    );
    // A loop's agent may call `check`, but trust is the user's to give.
    if (untrusted.length > 0 && flags.trust) refuseAgent(caller, 'trust');
    await requireTrust(caller, input, untrusted);

    const ignored = uncaptured.filter((path) => !oversized.includes(path));
    const findings = [
      ...(await checkChanges(workspace, plan.items, baseline, current, { atEnd: true })),
      ...(await ignoredProtections(workspace, plan, [baseline.tree, current.tree], ignored)),
      ...(await failingCommands(caller, settings, commands)),
      ...(await weakenedTests(workspace, baseline.tree, current.tree)),
    ];
    const forLoops = checksOfItems(plan.items).filter(({ check }) => check.kind === 'test');
    diagnostics.push(...forLoops.map(notJudged));
    const forAgents = checksOfItems(plan.items).filter(({ check }) => check.kind === 'never-run').length;
    const checks = checksOfItems(plan.items).length - forLoops.length - forAgents;
    if (checks === 0) diagnostics.push(noChecks(since));
    if (oversized.length > 0)
      diagnostics.push(warning('oversized', `Over 20 MiB, so not read: ${listUpTo(oversized, 5)}.`));

    const errors = findings.filter(isError).length;
    const tally = `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`;
    const summary = lines(
      `${count(checks, 'check')} since ${since ?? 'HEAD'}: ${tally}.`,
      forAgents > 0 && `Not checked: ${count(forAgents, '`never-run` check')}, which no diff can show.`,
    );
    const text =
      format === 'github'
        ? lines(await annotations(workspace, findings), summary)
        : printable(paragraphs(findings.map(describe).join('\n\n'), summary));
    return { data: { since: since ?? 'HEAD', checks, findings }, text, diagnostics, exitCode: errors > 0 ? 1 : 0 };
  },
};

/** The plan as it was committed, so that a change cannot loosen its own checks. */
async function planIn(workspace: Workspace, tree: string): Promise<PlanFiles> {
  const { goal, invariants } = PROJECT_FILES;
  const files = await openStore(workspace).read(tree, [goal, invariants]);
  const textOf = (file: string) => {
    const bytes = files.get(file) ?? Buffer.alloc(0);
    if (isUtf8(bytes) && !bytes.includes(0)) return normalizeText(bytes.toString());
    return fail('encoding', 'In that commit, the file is not UTF-8 text.', { file, fix: 'Commit it as UTF-8.' });
  };
  return { goal: textOf(goal), invariants: textOf(invariants) };
}

/** No commit holds an ignored file, so nothing tells whether one under `protect` was changed or removed. */
async function ignoredProtections(workspace: Workspace, plan: Plan, trees: string[], ignored: string[]) {
  const rules = diffChecksOf(plan.items).flatMap(({ item, check, kind }) =>
    kind.fingerprints ? { item, source: check.source, patterns: kind.fingerprints(check) } : [],
  );
  if (rules.length === 0) return [];
  const held = (await Promise.all(trees.map((tree) => openStore(workspace).list(tree)))).flat();
  const findings: Finding[] = [];
  for (const { item, patterns, source } of rules) {
    const covers = coveredBy(workspace, item);
    const present = protectedAmong(workspace, [patterns], ignored).filter(
      (path) => covers(path) && !held.includes(path),
    );
    const names = present.length > 0 ? present : await ignoredPatterns(workspace, patterns, held, covers);
    if (names.length === 0) continue;
    const message = `\`${source}\` could not be checked for ${listUpTo(names, 5)}, which git ignores and no commit holds.`;
    const fix = 'Look at those files yourself. A loop does watch them.';
    findings.push({
      ...warning('protect-ignored', message, { file: item.file, line: item.line, fix }),
      invariant: item.text,
    });
  }
  return findings;
}

/** A removed file leaves no trace, so git is asked about a path that each pattern would match. */
async function ignoredPatterns(
  workspace: Workspace,
  patterns: string[],
  held: string[],
  covers: (path: string) => boolean,
): Promise<string[]> {
  const matches = globsIn(workspace, patterns);
  // Git refuses a path behind a link.
  const isDirect = (folder: string) => resolveLinks(folder) === folder;
  const samples = patterns.flatMap((pattern) => {
    const path = pattern
      .replace(/^\.?\/|\/$/g, '')
      .replace(/\{([^,}]*)[^}]*\}/g, '$1')
      .replace(/\*+|\?/g, 'x');
    if (isExclusion(pattern) || held.some((file) => `/${file}`.endsWith(`/${path}`))) return [];
    return [path, `${path}/x`]
      .filter((each) => matches(each) && covers(each) && isDirect(dirname(join(workspace.root, each))))
      .map((each) => ({ pattern, path: `./${each}` }));
  });
  if (samples.length === 0) return [];
  const options = { input: toZ(samples.map(({ path }) => path)), allow: [1] };
  const ignored = fromZ(await userGit(workspace, ['check-ignore', '--no-index', '-z', '--stdin'], options));
  return [...new Set(samples.filter(({ path }) => ignored.includes(path)).map(({ pattern }) => pattern))];
}

const OUTPUT_LINES = 20;

async function failingCommands(
  { workspace, progress, signal }: Caller,
  settings: Settings,
  commands: PlanCheck<'run'>[],
) {
  // With a pre-commit hook's GIT_INDEX_FILE, a test that runs git elsewhere would write to the user's index.
  const env = withoutGitState(workspace.system.env);
  const options = { timeoutMs: settings['guard.verifyTimeout'] * 1000, signal, env };
  const results = new Map<string, CommandResult>();
  const findings: Finding[] = [];
  for (const rule of commands) {
    const { command } = rule.check;
    if (!results.has(command)) progress?.(`Running ${command}`);
    const result = results.get(command) ?? (await runCommand(workspace, command, options));
    results.set(command, result);
    const tail = result.output.split('\n').slice(-OUTPUT_LINES).join('\n');
    if (!result.passed) findings.push(failedCommand(rule, verdictOf(result), tail));
  }
  return findings;
}

const notJudged = ({ item: { file, line }, check }: PlanCheck) =>
  warning('not-checked', `\`${check.source}\` is judged only in a loop, from its proof commands.`, {
    file,
    line,
    fix: 'To have it checked here too, add a `run:` for that test.',
  });

const noChecks = (since: string | undefined) =>
  warning(
    'no-checks',
    `The plan and the rules${since ? ` at ${since}` : ''} have no checks for a diff, so nothing was enforced.`,
    {
      file: PROJECT_FILES.invariants,
      fix: `Add a bullet with one, here or in AGENTS.md, such as \`protect: db/migrations/**\`${since ? ', and commit it' : ''}.`,
    },
  );

const describe = (finding: Finding) =>
  lines(formatDiagnostic(finding), finding.invariant && `  invariant: ${finding.invariant}`);

const LEVELS = { error: 'error', warning: 'warning', info: 'notice' };

const escapeData = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string) => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** A finding as one line that GitHub Actions shows on the diff. `prefix` leads from the repository to the project. */
function annotation({ severity, code, message, file, line, fix, invariant }: Finding, prefix: string): string {
  const place = file && !isAbsolute(file) ? { file: prefix + file, line } : {};
  const properties = Object.entries({ ...place, title: `SoloBot ${code}` })
    .flatMap(([name, value]) => (value ? [`${name}=${escapeProperty(`${value}`)}`] : []))
    .join(',');
  return `::${LEVELS[severity]} ${properties}::${escapeData(printable(lines(message, invariant, fix)))}`;
}

async function annotations(workspace: Workspace, findings: Finding[]): Promise<string> {
  const prefix = firstLine(await userGit(workspace, ['rev-parse', '--show-prefix']));
  return findings.map((finding) => annotation(finding, prefix)).join('\n');
}
