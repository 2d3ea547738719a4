/** How each language writes a test, a skip and an assertion. Patterns, not parsers: they only feed warnings. */
interface Syntax {
  files: RegExp;
  comment: RegExp;
  /** The group `name` names the test. */
  test: RegExp;
  skip: RegExp;
  assertion: RegExp;
}

const SLASHES = /\/\/.*|\/\*[\s\S]*?\*\//;
const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`/;

const SYNTAXES: Syntax[] = [
  {
    files: /\.([cm]?[jt]sx?|dart)$/,
    comment: SLASHES,
    test: /(?:(?<![\w.])|\bt\.)[xf]?(?:it|test|testWidgets)(?:\s*\.\s*\w+(?:\((?:[^()]|\([^()]*\))*\))?)*\s*\(\s*(["'`])(?<name>(?:\\.|(?!\1)[^\\])*)\1/g,
    skip: /\b(?:it|test|describe|suite|context|t|ctx|this)(?:\s*\.\s*\w+)*?\s*\.\s*(?:skip|skipIf|only|todo|fixme|fails|failing)\b|\b(?:xit|xtest|xdescribe|fit|fdescribe)\s*\(|["'`]\s*,\s*\{\s*(?:skip|todo|only)\s*:(?!\s*false)/g,
    assertion:
      /\b(?:expect|assert)\w*(?:\s*\.\s*\w+)*\s*\(|\.\s*should\b|\bt\.(?:is|not|ok|true|false|equal|deepEqual|same|throws)\s*\(/g,
  },
  {
    files: /\.py$/,
    comment: /#.*/,
    test: /\bdef\s+(?<name>test\w*)/g,
    skip: /\b(?:mark\.(?:skip|skipif|xfail)|pytest\.(?:skip|xfail|importorskip)|skipTest|SkipTest)\b|@(?:unittest\.)?(?:skip\w*|expectedFailure)\b/g,
    assertion: /\bassert\w*|\bpytest\.(?:raises|warns)\b/g,
  },
  {
    files: /\.go$/,
    comment: SLASHES,
    test: /\bfunc\s+(?:\([^)]*\)\s*)?(?<name>(?:Test|Example|Fuzz)\w*)/g,
    skip: /\.Skip(?:f|Now)?\s*\(/g,
    assertion: /\bt\.(?:Error|Fatal|Fail)\w*\s*\(|\b(?:assert|require)\w*(?:\.\w+)?\s*\(/g,
  },
  {
    files: /\.rs$/,
    comment: SLASHES,
    test: /#\[(?:\w+::)?test\b[^\]]*\][^{]*?\bfn\s+(?<name>\w+)/g,
    skip: /#\[ignore\b/g,
    assertion: /\bassert\w*!|#\[should_panic/g,
  },
  {
    files: /\.(java|kt|groovy|scala|cs)$/,
    comment: SLASHES,
    test: /(?:@(?:Parameterized)?Test|\[(?:Fact|Theory|Test|TestMethod))\b[^;]*?\b(?:void|fun|Task)\s+(?<name>\w+|`[^`]+`)/g,
    skip: /@(?:Disabled\w*|Ignore)\b|\[Ignore\b|\(\s*Skip\s*=/g,
    assertion: /\b(?:assert\w*|verify)\s*[({<]|\bAssert\.\w+|\.Should\w*\(/g,
  },
  {
    files: /\.php$/,
    comment: SLASHES,
    test: /\bfunction\s+(?<name>test\w*)/g,
    skip: /\bmarkTest(?:Skipped|Incomplete)\b/g,
    assertion: /\b(?:assert|expect)\w*\s*\(/g,
  },
];

export interface TestOutline {
  /** Each test with the assertions between its start and the next one's. */
  tests: { name: string; line: number; assertions: number }[];
  /** The lines that skip a test, or single one out. */
  skips: number[];
  assertions: number;
}

/** What a file holds outside its comments, whatever its layout. Empty for a language that is not in the table. */
export function outlineTests(path: string, text: string): TestOutline {
  const syntax = SYNTAXES.find(({ files }) => files.test(path));
  if (!syntax) return { tests: [], skips: [], assertions: 0 };
  const blank = (part: string) => part.replace(/[^\n]/g, ' ');
  const tokens = new RegExp(`(${STRING.source})|${syntax.comment.source}`, 'g');
  const uncommented = text.replace(tokens, (token, string) => string ?? blank(token));
  const code = text.replace(tokens, (token, string) =>
    string ? token[0] + blank(token.slice(1, -1)) + token[0] : blank(token),
  );
  const lineAt = (index: number) => code.slice(0, index).split('\n').length;
  const assertionsIn = (part: string) => part.match(syntax.assertion)?.length ?? 0;
  const heads = [...uncommented.matchAll(syntax.test)].filter(({ index }) => code[index] !== ' ');
  return {
    tests: heads.map(({ index, groups }, position) => ({
      name: (groups?.name ?? '').replace(/\\(?=["'`])/g, ''),
      line: lineAt(index),
      assertions: assertionsIn(code.slice(index, heads[position + 1]?.index)),
    })),
    skips: [...code.matchAll(syntax.skip)].map(({ index }) => lineAt(index)),
    assertions: assertionsIn(code),
  };
}
