import { posix } from 'node:path';
import { parsed, stringsAt } from '../ecosystems/data.ts';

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
  /(^|[^a-z])(tests?|check\w*|verify|validate|assert|smoke|lint|ci|e2e|proof|accept(ance)?|mvnw|gradlew)([^a-z]|$)/;
const ASSERTS = /["'](node:)?(assert|assert\/strict|test)["']|^assert\b/m;
const EXPECTATION = /(^|[^a-z])(expected|golden|snapshots?)([^a-z]|$)/;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd)\//;

const wordsOf = (path: string): string => path.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();

/** Putting back the program under test would undo the work, and fail it. */
function isProduct({ path, manifests }: Use): boolean {
  const entries = [...manifests].flatMap(([manifest, text]) =>
    stringsAt(parsed(JSON.parse, text), 'main', 'bin', 'bin.*', 'exports', 'exports.*').map((entry) =>
      posix.join(posix.dirname(manifest), entry),
    ),
  );
  return entries.includes(path) || SOURCE_FOLDER.test(path);
}

/** Whether a file that a command runs judges the work, rather than being the work. */
export function isCheckScript(use: Use): boolean {
  const name = wordsOf(use.path.replace(/^(packages|apps|services)\/[^/]+\//, ''));
  return !isProduct(use) && (use.decidesTests || CHECK_NAME.test(name) || ASSERTS.test(use.text));
}

/** Whether a file that a command is given says what is right: its settings, or the output to compare with. */
export function isExpectation(use: Use, isSetup: boolean): boolean {
  return !isProduct(use) && (isSetup || EXPECTATION.test(wordsOf(use.path)));
}
