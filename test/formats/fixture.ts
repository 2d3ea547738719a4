import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openWorkspace } from '../../src/workspace/workspace.ts';

/** A fixture maps the files of a project and a home to their text or bytes, with marks for this machine's paths. */
export const FIXTURES = join(import.meta.dirname, 'fixtures');

const marksOf = (box) => [
  ['<base>', box.base],
  ['<project>', basename(openWorkspace(box.system).stateDir)],
];

/** The user's repository but for our mark, git's cache of file times, this build's bytecode, and the test's set-up. */
const LEFT_OUT =
  /^\.git\/(?!solobot\.json)|checkpoints\.git\/index$|state\/code-cache\/|^~\/\.gitconfig$|^~\/\.solobot\/(settings\.json|rules\/)/;

export function toFixture(box) {
  const marked = (text) =>
    marksOf(box)
      .reduce((rest, [mark, path]) => rest.replaceAll(path, mark), text)
      .replace(/"boot":"[\da-f-]+"/g, '"boot":"0"');
  const names = [
    ...readdirSync(box.root, { recursive: true }),
    ...readdirSync(box.home, { recursive: true }).map((name) => `~/${name}`),
  ].filter((name) => !LEFT_OUT.test(name) && statSync(box.path(name)).isFile());
  return Object.fromEntries(
    names.sort().map((name) => {
      const bytes = readFileSync(box.path(name));
      return [marked(name), isUtf8(bytes) ? marked(bytes.toString()) : { base64: bytes.toString('base64') }];
    }),
  );
}

/** Writes a fixture into a sandbox, and gives its files' names. */
export function layOut(box, fixture) {
  const marks = marksOf(box);
  const filled = (text) => marks.reduce((rest, [mark, path]) => rest.replaceAll(mark, path), text);
  const files = Object.entries(fixture).map(([name, content]) => [
    filled(name),
    content.base64 ? Buffer.from(content.base64, 'base64') : filled(content),
  ]);
  box.write(Object.fromEntries(files));
  return files.map(([name]) => name);
}

export async function hook(box, host, hook_event_name, fields = {}) {
  const input = JSON.stringify({ hook_event_name, session_id: `in-${host}`, cwd: box.root, ...fields });
  return (await box.cli(['hook', host], { input })).stdout;
}

/** Every kind of record that carries `format`. */
export const RECORDS = {
  owner: /state\/[^/]+\/project\.json$/,
  folderIndex: /state\/folders\/\w+\.json$/,
  journal: /runs\/1\/journal\.ndjson$/,
  seal: /runs\/1\/seal-\d+\.json$/,
  excused: /runs\/1\/excused\.json$/,
  userWork: /runs\/1\/user-work\.json$/,
  baselineResults: /runs\/1\/baseline-results\.json$/,
  latestNotes: /runs\/1\/latest-notes\.json$/,
  userEdits: /user-edits\.json$/,
  trust: /trust\.json$/,
  store: /checkpoints\.git\/format\.json$/,
  uncaptured: /beside\/\w+\/uncaptured\.json$/,
  fingerprints: /beside\/\w+\/[\da-f]+$/,
  fingerprintCache: /checkpoints\.git\/fingerprints\.json$/,
  lastSnapshot: /checkpoints\.git\/last-snapshot\.json$/,
  treePaths: /beside\/\w+\/paths\.json$/,
  modes: /checkpoints\.git\/modes\.json$/,
  session: /\/session\.json$/,
  history: /\/history\.ndjson$/,
  receipt: /installed\/.+\.json$/,
  hooks: /state\/hooks\.json$/,
  context: /contexts\/[\da-f]+\.json$/,
  outbox: /contexts\/outbox-\w+-[\da-f]+\.json$/,
  typedLine: /contexts\/outbox-\w+-typed\.json$/,
  held: /contexts\/held-\w+\.json$/,
  conversation: /contexts\/gemini-\w+\.json$/,
};

/** Plain text, and formats that are git's or SolonCode's. */
export const UNVERSIONED =
  /(told|tasks)\/\d+\.md$|runs\/1\/ignored\/|checkpoints\.git\/(HEAD|config|info|objects|refs)|\.messages\.ndjson$|label\.txt$|TODO\.md$|\.gitignore$/;
