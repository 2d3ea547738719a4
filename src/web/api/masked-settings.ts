// Editing a settings file as text, with a numbered mask in the place of each secret.
import { isDeepStrictEqual } from 'node:util';
import { missingTrust, writeSettings } from '../../config/change.ts';
import { commentLines } from '../../config/comments.ts';
import { loadConfig } from '../../config/config.ts';
import type { Entry } from '../../config/entries.ts';
import type { Scope } from '../../config/layers.ts';
import { literalPart } from '../../config/placeholders.ts';
import { isPassedOn, secretWords } from '../../config/redact.ts';
import { entryRequest } from '../../config/requests.ts';
import { destinationOf, isSecretName, MASK, maskText, secretsIn } from '../../config/secrets.ts';
import { parseSettings } from '../../config/settings-file.ts';
import { type Node, scalarsOf } from '../../config/tree.ts';
import { refuseUntrusted } from '../../config/trust.ts';
import { Failure, fail, isError } from '../../diagnostics/diagnostic.ts';
import { withUserLock } from '../../workspace/lock.ts';
import type { Workspace } from '../../workspace/workspace.ts';

interface Hidden {
  start: number;
  end: number;
  /** As the file has it. */
  source: string;
  /** The key that holds it, and where that key's entry would send it. */
  place: string;
}

/** Quoted, so that the file is still valid JSON or YAML. */
const NUMBERED = /"\*{4}(\d+)"/g;
const numbered = (index: number) => `"${MASK}${index + 1}"`;

/** A long run of letters and digits, or a UUID. */
const KEY_SHAPE = /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}|[\da-f]{8}(-[\da-f]{4}){3}-/i;

/**
 * Throws for a malformed file, in which no secret can be told from the rest.
 * `known` are words that count as secrets besides the text's own.
 */
function hiddenIn(workspace: Workspace, file: string, text: string, known: string[] = []): Hidden[] {
  const read = parseSettings(workspace, file, text);
  const { everything, locations, entries } = read;
  const scalars = everything.flatMap(scalarsOf);
  const secret = new Set([...everything.flatMap(secretsIn), ...scalars.filter(isPassedOn)]);
  const words = [...known, ...secretWords(read)];
  const quotesSecret = (source: string) => words.some((word) => source.includes(word));
  /** A secret may take its value from here, by a placeholder or an alias. */
  const isSource = (node: Node) =>
    scalars.some((user) =>
      text[user.valueStart] === '*'
        ? secret.has(user) && user.text === node.text && /&\S+\s+$/.test(text.slice(node.start, node.valueStart))
        : (isSecretName(user.name) || isPassedOn(user)) && user.text?.includes(`\${${node.id}}`),
    );
  const values = scalars
    .filter((node) => node.value !== null && literalPart(node.text ?? String(node.value)).trim())
    .filter((node) => secret.has(node) || isSource(node) || quotesSecret(node.text ?? String(node.value)))
    // Through an alias of a map, one place in the text is several keys.
    .filter((node, at, all) => all.findIndex(({ valueStart }) => valueStart === node.valueStart) === at)
    .map(({ id, valueStart: start, end }): Hidden => {
      const paths = locations.flatMap(({ node, isLeaf, path }) =>
        isLeaf && node.start <= start && end <= node.end ? [path] : [],
      );
      const users = entries.filter((entry) => paths.some((path) => isDeepStrictEqual(entry.path, path.slice(0, 2))));
      const place = JSON.stringify([paths[0] ?? id, [...new Set(users.map(({ value }) => destinationOf(value)))]]);
      return { start, end, source: text.slice(start, end), place };
    });
  // A key that was commented out is still a key.
  const comments = commentLines(file, text, scalars).flatMap(({ start, source }) => {
    const plain = source.replace(/["']/g, '').replace(/\s*[:：](?!\/\/)\s*/g, ': ');
    const isSecret =
      [source, plain].some((each) => maskText(each) !== each) || KEY_SHAPE.test(source) || quotesSecret(source);
    return isSecret ? { start, end: start + source.length, source, place: 'comment' } : [];
  });
  return [...values, ...comments].sort((a, b) => a.start - b.start);
}

export const maskSettings = (workspace: Workspace, file: string, text: string): string =>
  hiddenIn(workspace, file, text).reduceRight(
    (rest, { start, end }, index) => rest.slice(0, start) + numbered(index) + rest.slice(end),
    text,
  );

/** Throws if a mask has moved to another key, or its entry to another address. */
function unmaskSettings(workspace: Workspace, file: string, old: string, typed: string): string {
  const known = hiddenIn(workspace, file, old);
  const text = typed.replace(NUMBERED, (mask, number) => known[number - 1]?.source ?? mask);
  const now = hiddenIn(workspace, file, text, secretWords(parseSettings(workspace, file, old)));
  const used = [...typed.matchAll(NUMBERED)].map(([, number]) => known[Number(number) - 1]);
  const copies = (among: (Hidden | undefined)[], { source, place }: Hidden) =>
    among.filter((each) => each?.source === source && each.place === place).length;
  const isStray = used.some((hidden) => !hidden || copies(now, hidden) < copies(used, hidden));
  if (isStray || text.split(MASK).length > old.split(MASK).length) {
    fail('masked', `A mask such as ${numbered(0)} was changed or moved, or its entry has a new address.`, {
      file,
      fix: 'Nothing was written. Put the mask back, or type the secret in its place.',
    });
  }
  return text;
}

/** Saves the user's edit of `maskSettings(read())`. What they changed is trusted by that act. */
export const saveMaskedSettings = (
  workspace: Workspace,
  scope: Scope,
  file: string,
  typed: string,
  read: () => string,
) =>
  withUserLock(workspace, 'config', async () => {
    const old = read();
    const text = unmaskSettings(workspace, file, old, typed);
    const [before, after] = [parseSettings(workspace, file, old), parseSettings(workspace, file, text)];
    const wasKnown = (message: string) => before.problems.some(({ diagnostic }) => diagnostic.message === message);
    const errors = after.problems
      .map(({ diagnostic }) => diagnostic)
      .filter((each) => isError(each) && !wasKnown(each.message));
    if (errors.length > 0) throw new Failure(errors);

    const changed = after.entries.filter(({ key, written }) =>
      before.entries.every((entry) => entry.key !== key || !isDeepStrictEqual(entry.written, written)),
    );
    const { origins } = loadConfig(workspace);
    const isOpen = (entry: Entry) =>
      missingTrust(workspace, entry) ||
      origins.get(entry.key)?.some((origin) => origin.file === file && origin.state === 'untrusted');
    const open = before.entries.find((entry) => changed.some(({ key }) => key === entry.key) && isOpen(entry));
    if (open && scope === 'workspace') refuseUntrusted(entryRequest(workspace, open));
    await writeSettings(workspace, file, text, changed, scope === 'workspace');
  });
