import { forEachChild, parse, type SyntaxNode } from 'unbash';

/**
 * Each line, and each simple command in it, with and without its redirections. A host that splits `cd web && npm test`
 * looks for a rule for every part.
 */
export function withParts(lines: string[]): string[] {
  const parts = lines.flatMap((line) => {
    const found = [line];
    const nodes: SyntaxNode[] = [parse(line)];
    for (const node of nodes) {
      if (node.type === 'Command' && node.name) {
        const words = [...node.prefix.filter(({ type }) => type === 'Assignment'), node.name, ...node.args];
        const [first, last] = [words[0], words.findLast(({ type }) => type !== 'Redirect')];
        found.push(line.slice(node.pos, node.end), line.slice(first?.pos, last?.end));
      } else forEachChild(node, (child) => void nodes.push(child));
    }
    return found;
  });
  return [...new Set(parts.map((part) => part.trim()))];
}
