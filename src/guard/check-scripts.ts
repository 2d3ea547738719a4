import { posix } from 'node:path';
import { parsed, stringsAt } from '../ecosystems/data.ts';
import { isCode, isTestFile } from '../ecosystems/test-files.ts';
import { ASSERTS, TEST_NAME, wordsOf } from '../ecosystems/test-helpers.ts';

/** A file that a proof command names, as it was at the start. */
interface Use {
  path: string;
  text: string;
  /** The project's `package.json` files and their like, by path. */
  manifests: Map<string, string>;
  /** Whether the command is the last one of a `test` script, whose verdict it gives. */
  decidesTests: boolean;
}

const CHECK_NAME =
  /(^|[^a-z])((run)?tests?|check(?!out|point|sum)\w*|verify|validate|assert|smoke|lint|ci|e2e|proof|accept(ance)?|mvnw|gradlew)([^a-z]|$)/;
const EXPECTATION = /(^|[^a-z])(expected|golden|snapshots?)([^a-z]|$)/;
const WANTED = /(^|[^a-z])(want(ed)?|baseline|reference|correct)([^a-z]|$)/;
const OUTPUT = /(^|[^a-z])(actual|got|out(put)?|results?|dist|build|generated)([^a-z]|$)/;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd)\//;

/** Putting back the program under test would undo the work, and fail it. */
function isEntryPoint({ path, manifests }: Use): boolean {
  const entries = [...manifests].flatMap(([manifest, text]) =>
    stringsAt(parsed(JSON.parse, text), 'main', 'bin', 'bin.*', 'exports', 'exports.*').map((entry) =>
      posix.join(posix.dirname(manifest), entry),
    ),
  );
  return entries.includes(path);
}

/** Whether a file that a command runs judges the work, rather than being the work. */
export function isCheckScript(use: Use): boolean {
  if (isEntryPoint(use)) return false;
  const name = wordsOf(use.path.replace(/^(packages|apps|services)\/[^/]+\//, ''));
  if (TEST_NAME.test(name) && (ASSERTS.test(use.text) || /\bunittest\b/.test(use.text))) return true;
  // An assertion inside a function may be the program's own.
  const asserts = ASSERTS.test(use.text.replace(/^[ \t].*/gm, ''));
  const isNamed = CHECK_NAME.test(name);
  return SOURCE_FOLDER.test(use.path) ? isNamed && asserts : isNamed || asserts || use.decidesTests;
}

/** Whether a file that a command is given says what is right: its settings, or the output to compare with. */
export function isExpectation(use: Use, isSetup: boolean): boolean {
  return !isEntryPoint(use) && !SOURCE_FOLDER.test(use.path) && (isSetup || EXPECTATION.test(wordsOf(use.path)));
}

/** Of the operands of `diff` or `cmp`, all but those that are plainly what the task produces. */
export function expectedAmong(operands: string[], existed: (path: string) => boolean): string[] {
  const rank = (path: string) => {
    const name = wordsOf(path);
    if (EXPECTATION.test(name) || WANTED.test(name)) return 3;
    if (OUTPUT.test(name) || !existed(path)) return 0;
    return isTestFile(path) ? 2 : 1;
  };
  const candidates = operands.filter((path) => !(SOURCE_FOLDER.test(path) && isCode(path)));
  return candidates.filter((path) => candidates.every((other) => rank(other) <= rank(path)));
}
