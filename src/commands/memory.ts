import { loadConfig } from '../config/config.ts';
import { untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, Failure, fail, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, paragraphs } from '../diagnostics/text.ts';
import { writeCode } from '../memory/code.ts';
import { alwaysOn, pathRules } from '../memory/delivery.ts';
import { explainMemory, type Verdict } from '../memory/explain.ts';
import { firstNotes } from '../memory/first-notes.ts';
import { loadMemory } from '../memory/memory.ts';
import { listNotes } from '../memory/notes/notes.ts';
import type { SourceRef } from '../memory/source.ts';
import { displayPath, projectPath, projectPaths } from '../workspace/paths.ts';
import type { Command } from './command.ts';
import { describeGuard, guardsOf } from './explain-checks.ts';
import { authorOf, guardingNewFolder } from './notes.ts';

const OUTCOMES = {
  created: 'Wrote',
  updated: 'Updated',
  unchanged: 'Nothing to change in',
  appended: 'Kept all that was there, and added to',
};

export const code: Command = {
  name: 'code',
  summary: "Write the project's build and test commands to CODE.md",
  async run(caller) {
    const { workspace } = caller;
    const { file, change, modules, diagnostics } = await guardingNewFolder(workspace, () =>
      writeCode(workspace, { mayAdopt: authorOf(caller) === 'user' }),
    );
    const path = displayPath(workspace, file);
    const commands = modules.flatMap((module) => module.commands);
    const ecosystems = [...new Set(modules.map(({ ecosystem }) => ecosystem))].join(', ');
    const found = commands.length > 0 ? `${count(commands.length, 'command')} for ${ecosystems}` : 'no commands found';
    return { data: { path, change, modules }, text: `${OUTCOMES[change]} ${path}: ${found}.`, diagnostics };
  },
};

const NO_MEMORY = 'No memory applies. Write some in SOLOBOT.md, or put rules in .solobot/rules/.';

const outsideProject = (file: string): Diagnostic =>
  warning('outside-project', 'This is outside the project, so no rule applies to it.', {
    file,
    fix: 'Name a file in the project, relative to the current folder.',
  });

const shown = ({ path, tier }: SourceRef) => ({ path, tier });

export const context: Command = {
  name: 'context',
  summary: 'Show the memory that an agent gets, with the rules for the given files',
  argument: { label: 'path', kind: 'words' },
  async run({ workspace }, { args }) {
    const config = loadConfig(workspace);
    const memory = loadMemory(workspace, config.settings);
    const paths = args.map((arg) => projectPath(workspace, arg));
    const inside = args.flatMap((arg) => projectPaths(workspace, arg));
    const always = alwaysOn(memory, config.settings);
    const deliveries = [always, pathRules(memory, config.settings, inside, new Set())];
    const parts = [...deliveries, await firstNotes(workspace, config.settings, always)];
    const text = paragraphs(...parts.map((part) => part.text));
    return {
      data: {
        text,
        sources: parts.flatMap(({ sources }) => sources.map(shown)),
        leftOut: deliveries.flatMap(({ leftOut }) => leftOut.map(shown)),
      },
      text: text || NO_MEMORY,
      diagnostics: [
        ...[config, memory, memory.nested(inside), ...deliveries, listNotes(workspace)].flatMap(
          ({ diagnostics }) => diagnostics,
        ),
        ...[...config.untrusted, ...memory.untrusted, ...memory.nested(inside).untrusted].map(untrustedWarning),
        ...args.filter((_, index) => paths[index] === undefined).map(outsideProject),
      ],
    };
  },
};

export const explain: Command = {
  name: 'explain',
  summary: 'List every source of memory, with why it does or does not apply to a file, and the checks that guard it',
  argument: { label: 'path', kind: 'words', required: true },
  async run({ workspace }, { args: [typed = '', ...more] }) {
    if (more.length > 0) fail('usage', 'Name one file. A name with spaces needs quotes.');
    const [path, named] = projectPaths(workspace, typed);
    if (path === undefined) throw new Failure([{ ...outsideProject(typed), severity: 'error' }]);
    const config = loadConfig(workspace);
    const { verdicts, diagnostics } = await explainMemory(workspace, config.settings, path, named);
    const checks = guardsOf(workspace, config.settings, path, diagnostics);
    const guarded = checks.length > 0 && lines(`Checks that guard ${path || '.'}:`, ...checks.map(describeGuard));
    const group = (title: string, applies: boolean) => {
      const own = verdicts.filter((verdict) => verdict.applies === applies);
      return own.length > 0 && lines(title, ...own.map(describe));
    };
    return {
      data: { path, sources: verdicts, checks },
      text:
        paragraphs(group(`Applies to ${path || '.'}:`, true), guarded, group('Does not apply:', false)) || NO_MEMORY,
      diagnostics: [...config.diagnostics, ...config.untrusted.map(untrustedWarning), ...diagnostics],
    };
  },
};

const describe = ({ path, tier, size, why }: Verdict) =>
  `  ${path} (${tier}${size === null ? '' : `, ${count(size, 'character')}`}): ${why}`;
