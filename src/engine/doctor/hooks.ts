import { inspectClaude } from '../../commands/doctor-claude.ts';
import { inspectCodex } from '../../commands/doctor-codex.ts';
import { inspectGemini } from '../../commands/doctor-gemini.ts';
import type { Installation } from '../../commands/doctor-installation.ts';
import { inspectOpencode } from '../../commands/doctor-opencode.ts';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { hookActivity } from '../context.ts';
import type { Examined } from './examined.ts';

interface Host {
  title: string;
  /** Undefined if SoloBot is not installed there for this project. */
  inspect(workspace: Workspace): Installation | undefined;
  /** How to get the hooks to fire. */
  fix: string;
}

const HOSTS: Record<string, Host> = {
  claude: {
    title: 'Claude Code',
    inspect: inspectClaude,
    fix: 'Start a new Claude Code session. If this stays, see that `node` 20 or later is on its PATH, and run `claude --debug`.',
  },
  codex: {
    title: 'Codex',
    inspect: inspectCodex,
    fix: 'Start a new Codex session, and send a message. If this stays, see that Codex trusts the project and, in /hooks, each hook.',
  },
  opencode: {
    title: 'OpenCode',
    inspect: inspectOpencode,
    fix: 'Restart OpenCode without --pure, and send a message. If this stays, run `solobot install opencode` again.',
  },
  gemini: {
    title: 'Gemini CLI',
    inspect: inspectGemini,
    fix: 'Start a new Gemini CLI session, without --skip-trust, and trust the folder.',
  },
};

export function silentHooks({ workspace }: Examined): Diagnostic[] {
  const activity = hookActivity(workspace);
  return Object.entries(HOSTS).flatMap(([host, { title, inspect, fix }]) => {
    const found = inspect(workspace);
    if (!found) return [];
    if (found.obstacles.length > 0 || activity[host]) return found.obstacles;
    const message = `SoloBot is installed in ${title}, but its hooks have never fired.`;
    return [warning('hooks-silent', message, { file: found.file, fix })];
  });
}
