import type { Flag, Input } from '../../commands/command.ts';
import type { Scope } from '../../config/layers.ts';
import { fail } from '../../diagnostics/diagnostic.ts';

export const scopeFlag = (summary: string): Flag => ({
  name: 'scope',
  summary,
  value: { label: 'user|workspace', kind: 'word' },
});

export function scopeFrom({ flags }: Input): Scope | undefined {
  const typed = flags.scope?.at(-1);
  const scope = typed?.normalize('NFKC').trim().toLowerCase();
  // "workspace" is SolonCode's word for what SoloBot calls the project everywhere else.
  if (scope === 'project') return 'workspace';
  if (scope === undefined || scope === 'user' || scope === 'workspace') return scope;
  return fail('usage', `--scope must be user or workspace, and "${typed}" is neither.`);
}
