import { forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';

/**
 * Syntax that runs nothing but the commands written in it. The rest can run text that it holds (arithmetic, `[[`,
 * `${x@P}`) or change what a name means (a function, `for PATH in`).
 */
const PLAIN = new Set<SyntaxNode['type']>([
  ...(['Script', 'Statement', 'AndOr', 'Pipeline', 'Time', 'Negation', 'Command', 'Assignment'] as const),
  ...(['Subshell', 'BraceGroup', 'CompoundList', 'If', 'Elif', 'While', 'Redirected'] as const),
  ...(['Redirect', 'FileDescriptor', 'HereString', 'HereDoc', 'HereDocDelimiter', 'HereDocBody'] as const),
  ...(['Word', 'Literal', 'Glob', 'SingleQuoted', 'DoubleQuoted', 'AnsiCQuoted', 'BraceExpansion'] as const),
  ...(['SimpleExpansion', 'CommandExpansion', 'ProcessSubstitution'] as const),
]);

function isPlain(node: SyntaxNode): boolean {
  if (node.type === 'ParameterExpansion') return /^\$\{\w+\}$/.test(node.text);
  if (node.type === 'Script' && node.errors?.length) return false;
  // The parser gives up on what is nested very deeply.
  if ('script' in node && !node.script) return false;
  return PLAIN.has(node.type);
}

const opensFile = ({ operator, target }: Redirect): boolean =>
  target?.text !== '/dev/null' && !(operator.endsWith('&') && /^(\d+|-)$/.test(target?.text ?? ''));

/**
 * What must each be allowed for a line to run unasked: every simple command, and every redirection to or from a file.
 * Empty for a line that cannot be judged that way.
 */
export function partsOf(line: string, isCmd: boolean): string[] {
  // cmd.exe has other rules, and no parser here.
  if (isCmd) return /[&|<>^%!()\r\n]/.test(line) ? [] : [line.trim()];
  const parts: string[] = [];
  const nodes: SyntaxNode[] = [parse(line)];
  for (const node of nodes) {
    if (!isPlain(node)) return [];
    if (node.type === 'Redirect' && opensFile(node)) parts.push(`${node.operator} ${node.target?.text}`);
    if (node.type === 'Command') {
      const words = [...node.prefix.filter((each) => each.type === 'Assignment'), node.name ?? [], ...node.args].flat();
      parts.push(words.map(({ text }) => text).join(' '));
    }
    forEachChild(node, (child) => void nodes.push(child));
  }
  return parts;
}
