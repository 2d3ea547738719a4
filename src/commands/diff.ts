import { firstLine, userGit } from '../checkpoints/git.ts';
import { type FileCount, fileCounts, gitDiff } from '../checkpoints/user-diff.ts';
import { isSecretFile } from '../checks/ignored-files.ts';
import { maskSecrets } from '../config/redact.ts';
import { MASK } from '../config/secrets.ts';
import { type Diagnostic, fail, info, warning } from '../diagnostics/diagnostic.ts';
import { clip, count, lines, listUpTo } from '../diagnostics/text.ts';
import { agentTrees, type Trees } from '../loop/agent-changes.ts';
import { requireLoop } from '../loop/owner.ts';
import type { Caller } from '../workspace/caller.ts';
import { projectPath } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Input } from './command.ts';
import { showOnTerminal, visible } from './diff-terminal.ts';
import { PASSED_ON } from './flags.ts';

/** How much a conversation is shown. */
const [MAX_LINES, MAX_LINE_LENGTH, MAX_LENGTH] = [300, 300, 9000];

export const diff: Command = {
  name: 'diff',
  summary: "Show the agent's changes without your own: in the last loop or its iteration N, in all files or these",
  argument: { label: 'N and paths', kind: 'words' },
  flags: [{ name: 'stat', summary: 'List the changed files, with a count of their lines' }],
  writesBytes: true,
  async run(caller, input) {
    const { workspace } = caller;
    const loop = requireLoop(caller);
    const { iteration, paths } = readArguments(caller, input, loop.iteration);
    const specs = paths.map((path) => pathspecOf(workspace, path));
    const namesOwnFiles = specs.some((spec) => /^\.solo(bot|ncode)(\/|$)/.test(spec));
    const { uncaptured, ...trees } = await agentTrees(workspace, loop, iteration, () => namesOwnFiles);
    const files = await fileCounts(workspace, trees, specs);
    const shown = input.flags.stat
      ? await showStat(caller, trees, specs)
      : await showPatch(caller, trees, specs, files);

    const { patch = null, text = '', diagnostics = [] } = shown;
    if (uncaptured.length > 0) {
      const message = `Changed, and not shown since no checkpoint holds them any longer: ${listUpTo(uncaptured, 10)}.`;
      diagnostics.push(warning('oversized', message));
    } else if (files.length === 0) {
      const where = paths.length > 0 ? ` in ${listUpTo(paths, 5)}` : '';
      diagnostics.push(
        info('no-change', `${iteration ? `Iteration ${iteration}` : 'The agent'} changed nothing${where}.`),
      );
    }
    return { data: { iteration: iteration ?? null, files, patch }, text, diagnostics };
  },
};

/** What is left to print, and the patch for the JSON document. */
interface Shown {
  text?: string;
  patch?: string;
  diagnostics?: Diagnostic[];
}

/** A number in first place is an iteration, unless it comes after `--`. */
function readArguments({ workspace, commandName }: Caller, { args, flags }: Input, last: number) {
  // In a conversation, `--` is among the arguments.
  const pathsFrom = (at: number) => args.slice(at).filter((arg) => arg !== '--');
  const [first = ''] = args;
  const digits = first.normalize('NFKC');
  if (!/^\d{1,15}$/.test(digits) || flags[PASSED_ON]?.length === args.length) return { paths: pathsFrom(0) };
  const iteration = Number(digits);
  if ((iteration < 1 || iteration > last) && statOf(`${workspace.system.cwd}/${first}`)) {
    const fix = `For the file of that name, write ${commandName('diff')} ./${first}.`;
    fail('no-iteration', `There is no record of iteration ${iteration}.`, { fix });
  }
  return { iteration, paths: pathsFrom(1) };
}

/** A path as git reads it in the current folder, as a pathspec for the project's root. */
function pathspecOf(workspace: Workspace, typed: string): string {
  const [, excluded, top, path = ''] = /^(:[!^]|:\(exclude\))?(:\/)?(.*)$/s.exec(typed) ?? [];
  const inProject =
    projectPath(workspace, path, top ? workspace.root : undefined) ??
    fail('usage', 'This is outside the project.', { file: typed, fix: 'Name a file in it.' });
  // Git would read a leading colon as the start of its own syntax.
  return `${excluded ? ':(exclude)' : ''}${inProject.replace(/^:/, '\\:') || '.'}`;
}

async function showStat(caller: Caller, trees: Trees, specs: string[]): Promise<Shown> {
  const { workspace, stdout } = caller;
  const stat = visible((await gitDiff(workspace, trees, specs, `--stat=${stdout?.columns || 80}`)).toString());
  if (!stdout?.isTTY) return { text: stdout ? stat.trimEnd() : bounded(caller, stat) };
  await showOnTerminal(workspace, stat, 'stat');
  return {};
}

/** A terminal gets text to read. A pipe or a file gets a patch to apply, which a mask would break. */
async function showPatch(caller: Caller, trees: Trees, specs: string[], files: FileCount[]): Promise<Shown> {
  const { workspace, stdout } = caller;
  if (!stdout) return patchToPassOn(caller, trees, specs, files);
  const text = (await gitDiff(workspace, trees, specs, '--patch')).toString();
  const masked = maskSecrets(workspace, text);
  if (stdout.isTTY) await showOnTerminal(workspace, visible(masked), 'patch');
  else stdout.write(await gitDiff(workspace, trees, specs, '--binary', ...(await fromTopFolder(workspace))));
  const how = stdout.isTTY ? `It is shown as ${MASK}, and the files have it in full.` : 'It is not masked in a patch.';
  return { diagnostics: masked === text ? [] : [warning('secret', `The diff holds a secret. ${how}`)] };
}

/** `git apply` reads paths from the top of the repository, and skips in silence those outside the current folder. */
async function fromTopFolder(workspace: Workspace): Promise<string[]> {
  const prefix = firstLine(await userGit(workspace, ['rev-parse', '--show-prefix'], { allow: [128] }));
  // The header of a rename takes no prefix.
  return prefix ? ['--no-renames', `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`] : [];
}

/** For a conversation or a program: masked, and as on the page without the files that are made for secrets. */
async function patchToPassOn(caller: Caller, trees: Trees, specs: string[], files: FileCount[]): Promise<Shown> {
  const { workspace } = caller;
  const withheld = files
    .map(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path]))
    .filter((paths) => paths.some(isSecretFile))
    .flat();
  const without = withheld.map((path) => `:(exclude,literal)${path}`);
  const patch = maskSecrets(workspace, (await gitDiff(workspace, trees, [...specs, ...without], '--patch')).toString());
  const note = `Changed too, and not shown since such files hold secrets: ${listUpTo(withheld, 10)}.`;
  const diagnostics: Diagnostic[] = withheld.length > 0 ? [info('withheld', note)] : [];
  return { patch, text: bounded(caller, visible(patch)), diagnostics };
}

function bounded({ commandName }: Caller, text: string): string {
  const all = text.trimEnd().split('\n');
  let length = 0;
  const shown = all
    .slice(0, MAX_LINES)
    .map((line) => clip(line, MAX_LINE_LENGTH))
    .filter((line) => {
      length += line.length + 1;
      return length <= MAX_LENGTH;
    });
  const rest = all.length - shown.length;
  const fix = `Give ${commandName('diff')} a path or --stat, or run solobot diff in a terminal.`;
  return lines(shown.join('\n'), rest > 0 && `… ${count(rest, 'more line')} not shown. ${fix}`);
}
