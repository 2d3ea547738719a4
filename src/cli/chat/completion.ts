import { type AutocompleteProvider, CombinedAutocompleteProvider } from '@earendil-works/pi-tui';
import { safeLine } from './blocks.ts';
import { slashCommands } from './commands.ts';
import type { Desk } from './desk.ts';

/** Completes commands by how they start, since Enter runs the first match, and paths on Tab. */
export function completion(desk: Desk): AutocompleteProvider {
  const paths = new CombinedAutocompleteProvider([], desk.workspace.system.cwd);
  let completesCommand = false;

  function commandsFor(typed: string) {
    const name = typed.slice(1).replace(/^solobot:/, '');
    const lead = typed.slice(0, typed.length - name.length);
    return slashCommands(desk)
      .filter((command) => command.name.startsWith(name) && (lead === '/' || command.name !== 'solobot'))
      .map((command) => ({
        value: lead + command.name,
        label: lead + command.name,
        description: safeLine(command.summary),
      }))
      .sort((a, b) => Number(b.value === typed) - Number(a.value === typed));
  }

  return {
    async getSuggestions(lines, line, column, options) {
      const typed = lines.join('\n');
      completesCommand = /^\/[^\s/]*$/.test(typed);
      const found = completesCommand
        ? { items: commandsFor(typed), prefix: typed }
        : options.force && (await paths.getSuggestions(lines, line, column, options));
      if (!found) return null;
      const items = found.items.filter(({ value }) => !/\p{Cc}/u.test(value));
      return items.length > 0 ? { ...found, items } : null;
    },
    applyCompletion(lines, cursorLine, cursorCol, item, prefix) {
      if (!completesCommand) return paths.applyCompletion(lines, cursorLine, cursorCol, item, prefix);
      // Fast typing outruns the list.
      if (!item.value.startsWith(lines.join('\n'))) return { lines, cursorLine, cursorCol };
      return { lines: [`${item.value} `], cursorLine: 0, cursorCol: item.value.length + 1 };
    },
  };
}
