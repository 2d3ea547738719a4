// The checks that memory and rule files carry on their bullets.

import type { Settings } from '../config/schema.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { loadMemory } from '../memory/memory.ts';
import { type Item, parseInvariants } from '../plan/parse.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface RuleChecks {
  /** Each has a check, `rule: true` and, in a path rule or a nested file, its `paths`. */
  items: Item[];
  /** Spans that look like a check and enforce nothing. They stop no conversation and no loop. */
  diagnostics: Diagnostic[];
}

/**
 * The checks of every memory and rule file, whichever of them the host loads by itself. Nested files count for the
 * folders of `paths`, which are relative to the project. With 'all', it finds every nested file, which is slow.
 */
export function ruleChecks(workspace: Workspace, settings: Settings, paths: string[] | 'all'): RuleChecks {
  const memory = loadMemory(workspace, settings);
  const sources = [...memory.sources, ...memory.nested(paths === 'all' ? undefined : paths).sources];
  const items = sources.flatMap(({ body, path, scope }) =>
    parseInvariants(body, path)
      .items.filter(({ checks }) => checks.length > 0)
      .map((item): Item => ({ ...item, heading: '', rule: true, paths: scope?.patterns })),
  );
  return { items, diagnostics: [] };
}
