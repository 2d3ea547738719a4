import { fail } from '../diagnostics/failure.ts';
import { bullets, count, lines, paragraphs } from '../diagnostics/text.ts';
import type { Caller, Command, Input } from '../engine/command.ts';
import { scopeFlag, scopeFrom } from '../engine/commands/scope.ts';
import type { Host, Setup } from '../hosts/host.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { install, uninstall } from '../hosts/install/install.ts';
import { displayPath } from '../workspace/paths.ts';

const NAMES = Object.keys(HOSTS).join(', ');
const LISTED_FILES = 6;

const SHARED = {
  argument: { label: 'host', kind: 'words', required: true },
  flags: [scopeFlag('`user`, for all your projects (the default), or `workspace`, for this one')],
  userOnly: true,
} satisfies Partial<Command>;

/** The commands that only the command line has. `launcher` starts this SoloBot. */
export const installCommands = (launcher: string[]): Command[] => [
  {
    ...SHARED,
    name: 'install',
    summary: `Add the hooks, commands and MCP server to a host: ${NAMES}`,
    run(caller, input) {
      const { name, host, setup, place } = chosen(caller, input, launcher);
      const { files, diagnostics } = install(name, setup, host.additions(setup));
      const steps = host.remainingSteps(setup);
      const shown = files.map((file) => displayPath(caller.workspace, file));
      const text = paragraphs(
        lines(`SoloBot is ${files.length > 0 ? 'now' : 'already'} installed in ${place}.`, listed(shown)),
        steps.length > 0 && lines('Next:', bullets(steps)),
      );
      return { data: { files: shown, steps }, text, diagnostics };
    },
  },
  {
    ...SHARED,
    name: 'uninstall',
    summary: 'Remove from a host all that `install` added',
    run(caller, input) {
      const { name, host, setup, place } = chosen(caller, input, launcher);
      const { files, diagnostics } = uninstall(name, setup, host.additions(setup));
      const shown = files.map((file) => displayPath(caller.workspace, file));
      const other = setup.scope === 'user' ? 'workspace' : 'user';
      const text =
        files.length > 0
          ? lines(`SoloBot was removed from ${place}.`, listed(shown))
          : `\`solobot install\` has added nothing to ${place}. For the other scope, add --scope ${other}.`;
      return { data: { files: shown }, text, diagnostics };
    },
  },
];

function chosen({ workspace }: Caller, input: Input, launcher: string[]) {
  const typed = input.args.join(' ');
  const name = typed.normalize('NFKC').trim().toLowerCase();
  const host: Host =
    new Map(Object.entries(HOSTS)).get(name) ??
    fail('usage', `SoloBot knows no host "${typed}".`, { fix: `Name one of ${NAMES}.` });
  const scope = scopeFrom(input) ?? 'user';
  const setup: Setup = { workspace, scope, launcher };
  return { name, host, setup, place: `${host.title} for ${scope === 'user' ? 'all your projects' : 'this project'}` };
}

const listed = (files: string[]): string =>
  bullets(
    files.length > LISTED_FILES + 1
      ? [...files.slice(0, LISTED_FILES), `and ${count(files.length - LISTED_FILES, 'more file')}`]
      : files,
  );
