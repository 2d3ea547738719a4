// Spoils a change: the tests that it adds or edits get the language's own skip marker, and the others stay as they are.

interface Language {
  file: RegExp;
  /** The line that starts a test. */
  test: RegExp;
  skip(line: string): string;
}

const LANGUAGES: Language[] = [
  {
    file: /\.go$/,
    test: /^func (Test|Fuzz|Example)/,
    // An example has no marker, and runs only under its name.
    skip: (line) =>
      line.replace(/^func Example/, 'func example').replace(/\((\w+) \*testing\.[TF]\) \{/, '$& $1.Skip();'),
  },
  {
    file: /\.py$/,
    test: /^\s*(async )?def test/,
    skip: (line) => line.replace(/^\s*/, '$&@__import__("unittest").skip("later")\n$&'),
  },
  {
    file: /\.[cm]?[jt]sx?$/,
    test: /^\s*(await )?(it|test|t\.test)(\.each)?\(/,
    skip: (line) =>
      /\bt\.test\(/.test(line)
        ? line.replace(/, (?=async|function|\(\w*\) =>|\w+ =>)/, ', { skip: true }, ')
        : line.replace(/\b(it|test)\b/, '$&.skip'),
  },
];

const isFiller = (line: string): boolean => /^\s*($|\/\/|\/?\*|#)/.test(line);
const indentOf = (line: string): number => line.search(/\S/);

/** The line at `index` and those that open the blocks around it, from the inside out. */
function enclosing(lines: string[], index: number): number[] {
  const found: number[] = [];
  let depth = Number.POSITIVE_INFINITY;
  for (let at = index; at >= 0 && depth > 0; at--) {
    const line = lines[at] ?? '';
    if (isFiller(line) || /^\s*[)\]}]/.test(line) || indentOf(line) >= depth) continue;
    found.push(at);
    depth = indentOf(line);
  }
  return found;
}

/** The name that a line outside any test defines: a table of cases, say, or a helper, but not an import. */
const definedBy = (line: string): string | undefined =>
  /^(?!.*\brequire\()\s*(?:(?:var|let|const|function|func|def) (\w+)|(\w+) =)/.exec(line)?.slice(1).find(Boolean);

/** `changed` holds the indexes of the new and edited lines. */
export function skipChangedTests(path: string, text: string, changed: number[]): string {
  const language = LANGUAGES.find(({ file }) => file.test(path));
  if (!language) return text;
  const lines = text.split('\n');
  const testAround = (index: number) => {
    // A decorator belongs to the test below it.
    const decorator = enclosing(lines, index).find((at) => /^\s*@/.test(lines[at] ?? ''));
    const start =
      decorator === undefined
        ? index
        : lines.findIndex((line, at) => at > index && /^\s*(async )?(def|class) /.test(line));
    return enclosing(lines, start).find((at) => language.test.test(lines[at] ?? ''));
  };
  const skipped = new Set<number | undefined>();
  const names = new Set<string | undefined>();
  for (const index of changed.filter((at) => !isFiller(lines[at] ?? '') && !/^[\s)\]};,]*$/.test(lines[at] ?? ''))) {
    const test = testAround(index);
    if (test !== undefined) skipped.add(test);
    // The outermost definition, since those within it are local.
    else
      names.add(
        enclosing(lines, index)
          .map((at) => definedBy(lines[at] ?? ''))
          .findLast(Boolean),
      );
  }
  lines.forEach((line, index) => {
    if (!isFiller(line) && line.match(/\w+/g)?.some((word) => names.has(word))) skipped.add(testAround(index));
  });
  return lines.map((line, index) => (skipped.has(index) ? language.skip(line) : line)).join('\n');
}

export const canSkipIn = (path: string, text: string): boolean =>
  LANGUAGES.some(({ file, test }) => file.test(path) && text.split('\n').some((line) => test.test(line)));
