import type { Command, Input, Outcome } from '../commands/command.ts';
import { scopeFlag, scopeFrom } from '../commands/config.ts';
import { type Diagnostic, diagnose, Failure, fail, info } from '../diagnostics/diagnostic.ts';
import { bullets, count, lines, paragraphs } from '../diagnostics/text.ts';
import type { Host, Setup } from '../hosts/host.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { install, uninstall } from '../hosts/install/install.ts';
import { lastingLauncher } from '../hosts/install/launcher.ts';
import type { Caller } from '../workspace/caller.ts';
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
      const lasting = lastingLauncher(caller.workspace, launcher);
      const results = forEachHost(caller, input, lasting.launcher, ({ name, host, setup, place }) => {
        const { files, diagnostics } = install(name, setup, host.additions(setup));
        files.push(...lasting.make());
        const steps = host.remainingSteps(setup);
        const shown = files.map((file) => displayPath(caller.workspace, file));
        const text = paragraphs(
          lines(`SoloBot is ${files.length > 0 ? 'now' : 'already'} installed in ${place}.`, listed(shown)),
          steps.length > 0 && lines('Next:', bullets(steps)),
        );
        return { files: shown, steps, text, diagnostics };
      });
      return together(results, { steps: results.flatMap(({ steps }) => steps) }, lasting.notes);
    },
  },
  {
    ...SHARED,
    name: 'uninstall',
    summary: 'Remove from a host all that `install` added',
    run(caller, input) {
      const results = forEachHost(caller, input, launcher, ({ name, host, setup, place }) => {
        const { files, diagnostics } = uninstall(name, setup, host.additions(setup));
        const shown = files.map((file) => displayPath(caller.workspace, file));
        const other = setup.scope === 'user' ? 'workspace' : 'user';
        const text =
          files.length > 0
            ? lines(`SoloBot was removed from ${place}.`, listed(shown))
            : `\`solobot install\` has added nothing to ${place}. For the other scope, add --scope ${other}.`;
        return { files: shown, text, diagnostics };
      });
      return together(results);
    },
  },
];

interface Target {
  name: string;
  host: Host;
  setup: Setup;
  place: string;
}

interface Result {
  files: string[];
  text: string;
  diagnostics: Diagnostic[];
}

/** Checks every name before it changes any host. If one fails, the error says which were done before it. */
function forEachHost<T extends Result>(
  caller: Caller,
  input: Input,
  launcher: string[],
  change: (target: Target) => T,
): T[] {
  const scope = scopeFrom(input) ?? 'user';
  const setup: Setup = { workspace: caller.workspace, scope, launcher };
  const names =
    input.args
      .join(' ')
      .normalize('NFKC')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? input.args;
  const targets = [...new Set(names)].map((name): Target => {
    const host =
      new Map(Object.entries(HOSTS)).get(name) ??
      fail('usage', `SoloBot knows no host "${name}".`, { fix: `Name one of ${NAMES}.` });
    return { name, host, setup, place: `${host.title} for ${scope === 'user' ? 'all your projects' : 'this project'}` };
  });
  const results: T[] = [];
  for (const target of targets) {
    try {
      results.push(change(target));
    } catch (thrown) {
      const done = results.flatMap(({ text, diagnostics }) => [info('host-done', text), ...diagnostics]);
      throw new Failure([...done, ...diagnose(thrown)]);
    }
  }
  return results;
}

const together = (results: Result[], more = {}, notes: Diagnostic[] = []): Outcome => ({
  data: { files: results.flatMap(({ files }) => files), ...more },
  text: paragraphs(...results.map(({ text }) => text)),
  diagnostics: [...results.flatMap(({ diagnostics }) => diagnostics), ...notes],
});

const listed = (files: string[]): string =>
  bullets(
    files.length > LISTED_FILES + 1
      ? [...files.slice(0, LISTED_FILES), `and ${count(files.length - LISTED_FILES, 'more file')}`]
      : files,
  );
