import { fail } from '../diagnostics/diagnostic.ts';

/** Permission for the built-in agent to use a tool unasked: `bash`, `bash(npm *)`, or `*` for every tool. */
export interface AllowRule {
  tool: string;
  pattern?: string;
}

export const RULE_FORM = /^\s*([\w*.-]+)\s*(?:[(（](.+)[)）])?\s*$/s;

export function parseRule(text: string): AllowRule {
  const [, tool, pattern] = RULE_FORM.exec(text) ?? [];
  if (!tool)
    fail('usage', `"${text}" is no rule.`, { fix: 'Write a tool, as in bash, or add a pattern: "bash(npm *)".' });
  return { tool, pattern: pattern?.trim() };
}

/** `*` matches any text. */
function fits(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

/** Whether a call of the tool with one of these names is allowed: whole, or each of its parts by some pattern. */
export function allows(rules: AllowRule[], names: string[], parts: string[]): boolean {
  const own = rules.filter(({ tool }) => names.some((name) => fits(tool.toLowerCase(), name.toLowerCase())));
  // `npm test *` is also meant for `npm test` alone.
  const isCovered = (part: string) => own.some(({ pattern = '' }) => fits(pattern, part) || pattern === `${part} *`);
  return own.some(({ pattern }) => pattern === undefined) || (parts.length > 0 && parts.every(isCovered));
}
