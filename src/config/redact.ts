// Masks text on its way into git, a report, a notice or a prompt: any of it may quote a secret.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { privateVariables, type Variable } from './env-files.ts';
import { layersOf } from './layers.ts';
import { readJsonObject } from './parse.ts';
import { literalPart } from './placeholders.ts';
import { isSecretName, looksRandom, MASK, maskTokens, secretParts, secretsIn } from './secrets.ts';
import type { SettingsFile } from './settings-file.ts';
import { type Node, scalarsOf } from './tree.ts';
import { trustedPath } from './trust.ts';

/** Its value is masked wherever it is shown, though it may be as plain as `application/json`. */
export const isPassedOn = ({ id }: Node): boolean => /\.(headers|env)\./.test(id);

/** Hiding a dummy value such as `ollama` or `postgres` wherever it occurs would garble the text. */
const isDistinct = (word: string) => /^\S{8,}$/.test(word) && (/\d/.test(word) || word.length >= 16);
const looksLikeKey = (word: string) => /^(?=.*\d)(?=.*[a-z])[\w.+=-]{12,}$/i.test(word);
/** A header or a variable that holds a name, such as `claude-3-5-sonnet`, which honest text has too. */
const holdsName = ({ name }: Node) =>
  /(model|version|beta|name|region|host|project|database|bucket|branch)$/i.test(name);
export const bare = (text: string) => text.replace(/^\s*(Bearer|Basic) +/i, '').trim();
const wordOf = ({ text, value }: Node) => bare(literalPart(text ?? String(value)));

/** The secrets of a file that can be recognised elsewhere, with those that it takes from the environment. */
export function secretWords({ everything, variables }: SettingsFile): string[] {
  const scalars = everything.flatMap(scalarsOf);
  const holders = scalars.filter((node) => isSecretName(node.name));
  const taken = [...variables].flatMap(([name, value = '']) =>
    isSecretName(name) || holders.some(({ text }) => text?.includes(`\${${name}`)) ? bare(value) : [],
  );
  const passedOn = scalars.filter((node) => isPassedOn(node) && !holdsName(node));
  const written = everything.flatMap(secretsIn).flatMap((node) => {
    const parts = secretParts(wordOf(node));
    return isSecretName(node.name) || parts.length === 0 ? wordOf(node) : parts;
  });
  return [...[...written, ...taken].filter(isDistinct), ...passedOn.map(wordOf).filter(looksLikeKey)];
}

/** Whole words, unlike in a settings file: `PWD`, `GIT_ASKPASS` and `SECRETS_DIR` are none. */
const SECRET_VARIABLE =
  /(?:(?:^|_)(?:key|pass|auth|pat|credentials?|cookie)|_pwd|apikey|token|secret|passw(?:or)?d|passphrase|key_base)(?:_?\d+)?$/i;
/** These name or locate something, and their values turn up in honest text. */
const PLAIN_VARIABLE = /(?:public|publishable|cache|sort|partition|primary|project|issue|gpg)_?key$/i;
const isPath = (value: string) =>
  /^(?:[~.]{1,2}[\\/]|[a-z]:[\\/]|\/[a-z.][a-z\d_.-]*\/)/.test(value) || /^[A-Z]:[\\/]/.test(value);

const isReference = (value: string) => /^\$(?:\{.*\}|[A-Z\d_]+)$/.test(value);
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/;

function variableWords(variables: Variable[]): string[] {
  const inUrls = variables.flatMap(([, value]) => URL_PASSWORD.exec(value)?.[1] ?? []);
  const named = variables
    .filter(([name]) => SECRET_VARIABLE.test(name) && !PLAIN_VARIABLE.test(name))
    .map(([, value]) => bare(value));
  return [...named, ...inUrls, ...inUrls.map((password) => percentDecoded(password))].filter(
    (value) => looksRandom(value) && !isPath(value) && !isReference(value),
  );
}

/** A channel with one of these errors is reported where it is used. */
const BAD_CHANNEL = [...UNREADABLE, 'bad-json', 'untrusted'];

/** A bot's address is its password, so the random parts of it count too. */
function channelWords(workspace: Workspace): string[] {
  const wordsIn = (file: string) => {
    const { url = '', secret = '', headers, command = '' } = Object(readJsonObject(file));
    const inAddress = String(url)
      .replace(/^.*?\/\/[^/]*/, '')
      .split(/[/?&=]/)
      .filter((part) => /[a-z\d]{12}/i.test(part));
    const parts = [...inAddress, ...Object.values(Object(headers)).map(String), ...secretParts(String(command))];
    return [...parts.map(bare).filter(looksLikeKey), ...[String(secret).trim()].filter(isDistinct)];
  };
  return [...new Set([workspace.system.home, workspace.root])].flatMap((base) => {
    const folder = join(base, PROJECT_FILES.channels);
    const names = tolerate(BAD_CHANNEL, () => (statOf(folder)?.isDirectory() ? readdirSync(folder) : [])) ?? [];
    const files = names.filter((name) => name.endsWith('.json')).map((name) => join(folder, name));
    const isUsers = base === workspace.system.home;
    const read = (file: string) => tolerate(BAD_CHANNEL, () => wordsIn(isUsers ? file : trustedPath(workspace, file)));
    return files.flatMap((file) => logFailure(workspace, `read the secrets of ${file}`, () => read(file)) ?? []);
  });
}

const MIN_PIECE = 8;

/** A stored label or an excerpt may have been cut in the middle of a secret. */
function maskPieces(text: string, word: string): string {
  let rest = text.replaceAll(word, MASK);
  for (let length = word.length - 1; length >= MIN_PIECE && rest.includes('…'); length--) {
    rest = rest.replaceAll(`${word.slice(0, length)}…`, `${MASK}…`).replaceAll(`…${word.slice(-length)}`, `…${MASK}`);
  }
  return rest;
}

export type Mask = (text: string) => string;

/** A word in Markdown, which has a backslash before each of these signs. */
const ESCAPED_WORD = /(?:[\w+/=.-]|\\[_*~$&])+/g;

/** `maskSecrets` for many texts. It reads the settings once, when the first text comes that could hold a secret. */
export function redactor(workspace: Workspace): Mask {
  let words: string[] | undefined;
  const mask = (text: string) => {
    words ??= knownSecrets(workspace);
    return maskTokens(words.reduce(maskPieces, text));
  };
  const maskEscaped = (word: string) => {
    const plain = word.replaceAll('\\', '');
    return plain === word || mask(plain) === plain ? word : mask(plain);
  };
  return (text) =>
    text.length < MIN_PIECE ? text : mask(/\\[_*~$&]/.test(text) ? text.replace(ESCAPED_WORD, maskEscaped) : text);
}

/** Whoever gets these sends them back to name a thing. */
const HANDLES = ['path', 'file', 'id', 'key'];

/** A copy of plain data, with every text in it masked. */
export const maskWithin = <Data extends object>(mask: Mask, data: Data): Data =>
  JSON.parse(JSON.stringify(data), (name, value) =>
    typeof value === 'string' && !HANDLES.includes(name) ? mask(value) : value,
  );

/** Longest first, since one may hold another. */
function knownSecrets(workspace: Workspace): string[] {
  const words = [
    ...layersOf(workspace).flatMap(secretWords),
    ...channelWords(workspace),
    ...variableWords(Object.entries(workspace.system.env).map(([name, value = '']) => [name, value])),
    ...variableWords(privateVariables(workspace.root)),
  ];
  return [...new Set(words)].sort((a, b) => b.length - a.length);
}

/**
 * Masks the secrets of the settings, the channels, the environment and the `.env` files, and whatever has the shape
 * of a key. Call it before the text is cut short: half a key has no shape.
 */
export const maskSecrets = (workspace: Workspace, text: string): string => redactor(workspace)(text);
