import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { alwaysOn, pathRules, section } from '../../memory/delivery.ts';
import { nestedFiles } from '../../memory/memory.ts';
import type { Examined } from './examined.ts';

/** What is left out of the always-on memory, and of the rules for any one of the project's files. */
export function overBudget({ memory, tree, config: { settings } }: Examined): Diagnostic[] {
  const rules = [...memory.sources, ...memory.nested(nestedFiles(tree.files)).sources].filter(({ scope }) => scope);
  const allFit = rules.map(section).join('').length <= settings['memory.rulesBudget'];
  // Files that bring the same rules overflow alike, so one stands for them all.
  const kindOf = (path: string) => rules.map(({ scope }) => Number(scope?.matches(path))).join('');
  const samples = new Map(allFit ? [] : tree.files.map((path) => [kindOf(path), path]));
  const deliveries = [...samples.values()].map((path) => pathRules(memory, settings, [path], new Set()));
  return [alwaysOn(memory, settings), ...deliveries].flatMap(({ diagnostics }) => diagnostics);
}
