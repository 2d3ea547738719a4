import { loadConfig } from '../config/config.ts';
import { untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { alwaysOn, pathRules } from '../memory/delivery.ts';
import { firstNotes } from '../memory/first-notes.ts';
import { loadMemory } from '../memory/memory.ts';
import { listNotes } from '../memory/notes/notes.ts';
import type { SourceRef } from '../memory/source.ts';
import { projectPath } from '../workspace/paths.ts';
import type { Command } from './command.ts';

export const NO_MEMORY = 'No memory applies. Write some in SOLOBOT.md, or put rules in .solobot/rules/.';

export const outsideProject = (file: string): Diagnostic =>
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
    const inside = paths.filter((path) => path !== undefined);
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
        ...[...config.untrusted, ...memory.untrusted].map(untrustedWarning),
        ...args.filter((_, index) => paths[index] === undefined).map(outsideProject),
      ],
    };
  },
};
