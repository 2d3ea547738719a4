// Shows a diff with the user's git colours and pager. Git cannot colour it: its escapes and a file's would look alike.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { userGit, withoutGitState } from '../checkpoints/git.ts';
import { spelledOut } from '../diagnostics/text.ts';
import { gitProgram } from '../process/find.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A clone can hold a folder that looks like a bare repository, with settings that name a pager. */
const OWN_SETTINGS_ONLY = ['-c', 'safe.bareRepository=explicit'];

/** The slots of `color.diff`, with git's defaults. */
const COLOURS = { meta: 'bold', frag: 'cyan', func: '', old: 'red', new: 'green', context: '' };
type Slot = keyof typeof COLOURS;
type Paint = (slot: Slot, text: string) => string;

/** Spells out what a terminal would obey, or what would reorder a line. As in git, only an added line shows its CR. */
export const visible = (text: string): string =>
  spelledOut(
    text.replace(/[^\n]+/g, (line) => (line.endsWith('\r') && !line.startsWith('+') ? line.slice(0, -1) : line)),
  );

const gitConfig = async (workspace: Workspace, ...args: string[]): Promise<string> =>
  (await userGit(workspace, [...OWN_SETTINGS_ONLY, 'config', ...args], { allow: [1] })).toString().replace(/\n$/, '');

/** `text` must be `visible`. Ends when the pager does. */
export async function showOnTerminal(workspace: Workspace, text: string, kind: 'patch' | 'stat'): Promise<void> {
  if (!text) return;
  const pager = await gitConfig(workspace, '--type=bool-or-str', '--default=true', '--get', 'pager.diff');
  const paint = await painter(workspace, pager !== 'false');
  const painted = kind === 'patch' ? paintPatch(text, paint) : paintStat(text, paint);

  // Git pages what an alias prints, so it chooses the pager and sets LESS and the like just as for its own diff.
  const choice = pager === 'false' ? ['--no-pager'] : ['--paginate'];
  if (pager !== 'true' && pager !== 'false') choice.push('-c', `core.pager=${pager}`);
  const { env } = workspace.system;
  const args = [...OWN_SETTINGS_ONLY, ...choice, '-c', 'alias.solobot-diff=!cat', 'solobot-diff'];
  const child = spawn(gitProgram(workspace.system), ['-C', workspace.root, ...args], {
    env: { ...env, ...withoutGitState(env) },
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  // The user may leave the pager before it has read everything.
  child.stdin.on('error', () => {}).end(painted);
  // In a pager, Ctrl+C stops a search. If it ended this process, the shell and the pager would share the terminal.
  const stay = () => {};
  process.on('SIGINT', stay);
  await once(child, 'close').finally(() => process.off('SIGINT', stay));
}

async function painter(workspace: Workspace, isPaged: boolean): Promise<Paint> {
  const isOn =
    !workspace.system.env.NO_COLOR &&
    (await gitConfig(workspace, '--get-colorbool', 'color.diff', 'true')) === 'true' &&
    (!isPaged || (await gitConfig(workspace, '--type=bool', '--get', 'color.pager')) !== 'false');
  const escapeOf = async ([slot, colour]: [string, string]) =>
    [slot, await gitConfig(workspace, '--get-color', `color.diff.${slot}`, colour)] as const;
  const escapes = new Map(isOn ? await Promise.all(Object.entries(COLOURS).map(escapeOf)) : []);
  return (slot, text) => (text && escapes.get(slot) ? `${escapes.get(slot)}${text}\x1b[m` : text);
}

function paintPatch(patch: string, paint: Paint): string {
  let inHeader = true;
  const paintLine = (line: string) => {
    const [, range, heading = ''] = /^(@@ .*? @@)(.*)/s.exec(line) ?? [];
    if (range || line.startsWith('diff ')) inHeader = !range;
    if (range) return paint('frag', range) + paint('func', heading);
    if (inHeader) return paint('meta', line);
    return paint(line.startsWith('+') ? 'new' : line.startsWith('-') ? 'old' : 'context', line);
  };
  return patch.split('\n').map(paintLine).join('\n');
}

const paintStat = (stat: string, paint: Paint): string =>
  stat.replace(
    /(\| +\d+ )(\+*)(-*)$/gm,
    (_, total: string, added: string, removed: string) => total + paint('new', added) + paint('old', removed),
  );
