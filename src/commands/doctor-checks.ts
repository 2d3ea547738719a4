// What `doctor` finds in the checks of memory and rule files, and in the bullets that could have one.

import { join, posix } from 'node:path';
import { blocksOf, withoutCopies } from '../checks/rule-checks.ts';
import type { RuleBlock } from '../checks/rule-spans.ts';
import { attempt, type Diagnostic, info } from '../diagnostics/diagnostic.ts';
import { code, oneLine } from '../diagnostics/text.ts';
import { locateIn } from '../loop/user-words.ts';
import type { Source } from '../memory/source.ts';
import type { Check } from '../patterns/check-syntax.ts';
import { compileGlobs, globsBelow } from '../patterns/globs.ts';
import { readBans } from '../plan/bans.ts';
import type { Examined } from './doctor-memory.ts';

function inEachFile({ rules }: Examined, find: (source: Source, blocks: RuleBlock[]) => Diagnostic[]): Diagnostic[] {
  const unreadable: Diagnostic[] = [];
  const found = withoutCopies(rules).flatMap((source) =>
    find(source, attempt(unreadable, () => blocksOf(source)) ?? []).map((one) => ({ ...one, file: source.file })),
  );
  return [...unreadable, ...found];
}

export const lookalikes = (examined: Examined): Diagnostic[] =>
  inEachFile(examined, (_, blocks) => blocks.flatMap((block) => block.lookalikes.map(({ diagnostic }) => diagnostic)));

/** Bullets that plainly state a ban and have no check. Leaving one as advice is a choice, so this never warns. */
export const uncheckedBans = (examined: Examined): Diagnostic[] =>
  inEachFile(examined, (source, blocks) => {
    const { place, folder = '' } = source.origin;
    if (place.level === 'policy') return [];
    // A nested file names paths from its own folder, and so do its checks.
    const root = join(examined.workspace.root, folder);
    const locate = locateIn({ ...examined.workspace, root, system: { ...examined.workspace.system, cwd: root } });
    const contexts = contextsOf(blocks);
    return blocks.flatMap((block, at) => {
      if (block.kind !== 'bullet' || block.checks.length > 0 || block.lookalikes.some(({ isSlip }) => isSlip))
        return [];
      const bullet = oneLine(block.text, 2000);
      const checks = readBans(`${contexts[at]}\n- ${bullet}`, locate)
        .bans.filter(({ words }) => bullet.includes(words.slice(-12)) || words.endsWith(bullet))
        .map(({ check }) => check);
      if (checks.length === 0) return [];
      const spans = checks.map((check) => code(check.source)).join(' ');
      const fix = checks.every((check) => isWithinPaths(examined, source, check))
        ? `To enforce it, end the bullet with${/[.!。！]$/.test(bullet) ? '' : ' a full stop and'}: ${spans}`
        : `A check here would cover only this rule's paths. To enforce it, end a bullet of ${posix.join(folder, 'AGENTS.md')} with: ${spans}`;
      return info('unchecked-ban', `Nothing enforces this ban: ${oneLine(bullet, 200)}`, { line: block.line, fix });
    });
  });

/** For each block, the heading above it and the line that leads in to it, as in "Never edit:" or "Before a release:". */
function contextsOf(blocks: RuleBlock[]): string[] {
  let heading = '';
  let leads: string[] = [];
  return blocks.map(({ kind, text, depth }) => {
    const lead = /[:：]\**$/.test(text) ? (text.split('\n').at(-1) ?? '') : '';
    if (kind === 'heading') [heading, leads] = [`# ${text}`, []];
    if (kind === 'paragraph' && depth === 0) leads = [lead];
    if (kind !== 'bullet') return '';
    leads.length = depth + 1;
    const context = `${heading}\n${leads.findLast(Boolean) ?? ''}`;
    leads.push(lead);
    return context;
  });
}

function isWithinPaths({ tree }: Examined, { scope, origin }: Source, check: Check): boolean {
  if (!scope || check.kind !== 'protect') return true;
  const patterns = origin.folder === undefined ? check.patterns : globsBelow(origin.folder, check.patterns);
  return tree.files.filter(compileGlobs(patterns)).every(scope.matches);
}
