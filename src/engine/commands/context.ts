import type { Command } from '../command.ts';

export const context: Command = {
  name: 'context',
  summary: 'Show the memory that an agent gets, with the rules for the given files',
  argument: { label: 'path', kind: 'words' },
  run: () => ({ data: {}, text: '' }),
};
