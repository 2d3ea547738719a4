// Tells whether a piece of test code checks anything. In doubt it does, since honest work must pass.
import { findOutsideBrackets, pastBrackets, type Span } from './source-text.ts';
import { type CodeFile, type Declaration, type Language, matchAt } from './test-code.ts';

/** The usual assertions, which check nothing if all that they are given is constant. */
const STANDARD =
  /(?<![\w$.])(?:(?:self|t|chai|Assert|Assertions|\$this)(?:\.|->))?(?:(?:debug_)?assert(?:_eq|_ne)?!|assert(?:That|True|False|Is|In|IsNone|IsNotNone|Null|NotNull|Same|(?:Not)?Equals?)?\b|expect\b)|\b(?:t\.(?:is|not|ok|true|false|truthy|falsy|pass|same|(?:deep|strict)?[eE]quals?)|require\.(?:True|False|Equal))(?=\()/g;
const CONSTANT = /^(?:true|false|null|nil|none|undefined|not|is|in|and|or|typeof|t|\d\w*)$/i;
/** What an empty object or array inherits is no constant: tests of prototype pollution read it. */
const INHERITED = /(?:\{\}|\[\]|[^\w$]\((?:\{\}|\[\])\))(?:\[|\.(?!length\b))|\bin \{\}|^\(\{\}\)[.\w]*[pP]roperty\(/;

/** Any other call that is named like an assertion, such as a mock's, a matcher's or a helper's. */
const NAMED =
  /(?<!\b(?:function|def|fn|func) +)(?:\b_*|_|(?<=[a-z])(?=[AE]))(?:[aA]ssert|[eE]xpect(?!ed|ation)|ASSERT|EXPECT)\w*!?(?:\.\w+)*(?:\s*\(|<)|[.\s]should\b\s*[.(]|\.(?:must|should[A-Z]\w*|Should\w*)\b|\b\w*[sS]napshot\w*!?\(/;

const CHECKS: Record<Language, RegExp> = {
  js: /\bt\.(?!test|log|diagnostic|skip|todo|end|plan|mock|context|before|after|teardown|timeout|comment|signal|name)\w+\(|\b(?:done|reject|fail)\((?!\s*\))|[(,]\s*(?:done|reject)\s*[,)]|\bdone\.fail\b|\b(?:get|find)(?:All)?By[A-Z]\w*\(|\bmust(?:Not)?(?:Call|Succeed)|(?<![\w.])(?:ok|equal|(?:not)?(?:[dD]eep)?(?:[sS]trict)?Equal|throws|rejects|doesNot\w+)\(|\.verify\(\)/,
  python:
    /\b(?:raises|warns|deprecated_call|fnmatch_lines\w*|re_match_lines|no_fnmatch_line|raise_for_status|check_call|check_output)\(|\b(?:self|pytest)\.fail\w*\(|\bself\.assert|\bcheck *= *True/,
  go: /\b(?:t|tt|tb|b|f|c|T\(\))\.(?:Error|Fatal|Fail|Check)\w*\(|[(,]\s*&?(?:t|tb)\s*[,)}]|: t\b|\b(?:s|suite|require|is)\.(?:Require|Equal|True|False|Nil|No\w+|Error\w*|Len|Contains|Empty)\w*\(|\blog\.(?:Fatal|Panic)/,
  rust: /\.unwrap(?:_err)?\(\)|\?\s*[;.),}\n]|\b(?!(?:e?print(?:ln)?|format|vec|dbg|write(?:ln)?|todo|unimplemented|panic|matches)!)\w+!\s*[([{]/,
  jvm: /\b(?:verify\w*|fail|then)\s*[({]|\bAssert\.\w+|\bshould[A-Z]|\bassert\w+\s*[{<]/,
  c: /\b\w*(?:CHECK|REQUIRE|TEST_|FAIL|VERIFY)\w*\s*\(/,
  shell: /(?:^|[\s;(!])(?:\[\[?|test|e?grep|diff|cmp|assert\w*|expect\w*|check\w*|fail|die|exit +[1-9$])(?=\s|$)/,
};

/** These fail a test, so they check something where a branch leads to them. */
const FAILS =
  /\b(?:throw|raise|panic|abort)\b|\b(?:[eE]xit\(|exitCode *= *)(?!\s*0?\s*[);\n])|\breturn +(?:-?[1-9]|EXIT_FAILURE|Err\()|\+\+ *(?:fail|err)|\b(?:fail|err)\w* *(?:\+\+|\+=)/;
const BRANCH = /\b(?:if|else|catch|try|except|match|switch|select|for|while|then|on|once)\b|\|\||&&|\?/;

/** Where a chain of calls and members ends. */
function chainEnd(file: CodeFile, start: number): number {
  for (let at = start; ; ) {
    const link = matchAt(/\s*\??\.\s*[\w$]+|<[^()]*>(?=\()|\s*\(/y, file.code, at);
    if (!link) return at;
    at = link.endsWith('(') ? pastBrackets(file, at + link.length - 1) : at + link.length;
  }
}

function isReal(file: CodeFile, word: string, { start, end }: Span, hasBranch: boolean): boolean {
  const rest = file.code.slice(start + word.length, end);
  if (!rest.includes('(') && !isStatement(file, word)) return false;
  const lacksMatcher = pastBrackets(file, start + word.length) === end || /\.(?:not|to|to[A-Z]\w*)$/.test(rest);
  if (word === 'expect' && lacksMatcher && !file.path.endsWith('.dart')) return false;
  if (hasBranch && /\b(?:false|False|fail\w*|unreachable|0)\b/.test(word + rest)) return true;
  if (/\$\{|\bf["']/.test(file.text.slice(start, end))) return true;
  if (file.language === 'js' && INHERITED.test(rest)) return true;
  // A member of a constant is constant, but not a call of one. A spread or a range is no member.
  const words = rest.replace(/(?<!\.)\.\s*[\w$]+|[\w$]+\s*:(?!:)/g, '').match(/[\p{L}\d_$]+/gu) ?? [];
  return words.some((name) => !CONSTANT.test(name));
}

const isStatement = ({ language }: CodeFile, word: string) =>
  word === 'assert' && (language === 'python' || language === 'jvm');

function checksDirectly(file: CodeFile, span: Span, around: string): boolean {
  const code = file.code.slice(span.start, span.end);
  const { language = 'c' } = file;
  if (language === 'shell') return CHECKS.shell.test(code);
  const hasBranch = BRANCH.test(around + code);
  let rest = code.replaceAll('console.assert', (call) => ' '.repeat(call.length));
  for (const { 0: word, index } of code.matchAll(STANDARD)) {
    const start = span.start + index;
    const end = isStatement(file, word)
      ? findOutsideBrackets(file, start, ',;\n')
      : chainEnd(file, start + word.length);
    if (isReal(file, word, { start, end }, hasBranch) || file.code[end - 1] === '\\') return true;
    rest = rest.slice(0, index) + ' '.repeat(end - start) + rest.slice(end - span.start);
  }
  return NAMED.test(rest) || CHECKS[language].test(rest) || (hasBranch && FAILS.test(rest));
}

/** The test code that a file can call: by name, and for each imported name the files that it may come from. */
export interface Helpers {
  files: CodeFile[];
  imported: Map<string, CodeFile>;
}

/** `around` is the code of the conditions and loops that lead to the span. */
export function checksSomething(
  file: CodeFile,
  span: Span,
  helpersOf: (file: CodeFile) => Helpers,
  around = '',
  seen = new Set<Span | CodeFile>(),
): boolean {
  if (checksDirectly(file, span, around)) return true;
  const helpers = helpersOf(file);
  const follow = (other: CodeFile, definition?: Span) => {
    if (seen.has(definition ?? other)) return false;
    seen.add(definition ?? other);
    return checksSomething(other, definition ?? { start: 0, end: other.code.length }, helpersOf, '', seen);
  };
  const code = file.code.slice(span.start, span.end);
  for (const { groups = {} } of code.matchAll(
    /(?:(?<owner>[\w$]+|\))\s*(?:\.|::)\s*)?(?<name>[\w$]+)(?=(?<call>\s*[(!])?)/g,
  )) {
    const { owner, name = '', call } = groups;
    const own = file.definitions.get(name) ?? [];
    if ((call || !owner || owner === 'self') && own.some((each) => isOutside(each, span) && follow(file, each)))
      return true;
    if (own.length > 0 && !owner) continue;
    const homes = helpers.files.filter(({ definitions }) => definitions.has(name));
    if (homes.some((home) => (call || !owner) && home.definitions.get(name)?.some((each) => follow(home, each))))
      return true;
    if (homes.length > 0 || own.length > 0) continue;
    const module = helpers.imported.get(owner ?? name);
    if (module && (call || !owner) && follow(module)) return true;
    // A method of a base class that is out of sight.
    if (
      call &&
      file.language === 'python' &&
      owner === 'self' &&
      !/^(assert\w*|skipTest|subTest|addCleanup)$/.test(name)
    )
      return true;
  }
  return false;
}

const isOutside = (definition: Span, span: Span) => definition.start < span.start || definition.start >= span.end;

export function testAsserts(file: CodeFile, test: Declaration, helpersOf: (file: CodeFile) => Helpers): boolean {
  const head = file.code.slice(test.start, test.body.start);
  const body = file.code.slice(test.body.start, test.body.end);
  if (/should_panic|\bexpected *=|ExpectedException/.test(head) && file.language !== 'python') return true;
  if (file.language === 'go' && /\/\/\s*(unordered )?output:/i.test(file.text.slice(test.start, test.end))) return true;
  // A Rust test fails by the error that it returns.
  if (file.language === 'rust' && head.includes('->') && !/Ok\(\(\)\)\s*\}$/.test(body)) return true;
  const callback = /^\s*,\s*([\w$.]+)\s*,?\s*$/.exec(body)?.[1];
  if (callback && !file.definitions.has(callback)) return true;
  if (file.language === 'js') {
    const context = /^[^{]*?(?:\(\s*|[\s,])(t|assert|done|cb|next)\s*(?::[^)]*)?(?:\)|=>)/.exec(body);
    const isPassedOn = context && new RegExp(`[(,]\\s*${context[1]}\\s*[,)]`).test(body.slice(context[0].length));
    if (isPassedOn) return true;
  }
  return checksSomething(file, test.body, helpersOf);
}
