// Keeping the secrets of the settings out of other text: a diff, a message or a server's error may quote one.
import type { Workspace } from '../workspace/workspace.ts';
import { readLayers } from './layers.ts';
import { literalPart } from './placeholders.ts';
import { isSecretName, MASK, maskTokens, secretParts, secretsIn } from './secrets.ts';
import type { SettingsFile } from './settings-file.ts';
import { type Node, scalarsOf } from './tree.ts';

/** Its value is masked wherever it is shown, though it may be as plain as `application/json`. */
export const isPassedOn = ({ id }: Node): boolean => /\.(headers|env)\./.test(id);

/** Hiding a stand-in such as `ollama` or `postgres` wherever it occurs would garble the text. */
const isDistinct = (word: string) => /^\S{8,}$/.test(word) && (/\d/.test(word) || word.length >= 16);
const looksLikeKey = (word: string) => /^(?=.*\d)(?=.*[a-z])[\w.+=-]{12,}$/i.test(word);
const bare = (text: string) => text.replace(/^\s*(Bearer|Basic) +/i, '').trim();
const wordOf = ({ text, value }: Node) => bare(literalPart(text ?? String(value)));

/** The secrets of a file that can be recognised elsewhere, with those that it takes from the environment. */
export function secretWords({ everything, variables }: SettingsFile): string[] {
  const scalars = everything.flatMap(scalarsOf);
  const holders = scalars.filter((node) => isSecretName(node.name));
  const taken = [...variables].flatMap(([name, value = '']) =>
    isSecretName(name) || holders.some(({ text }) => text?.includes(`\${${name}`)) ? bare(value) : [],
  );
  const written = everything.flatMap(secretsIn).flatMap((node) => {
    const parts = secretParts(wordOf(node));
    return isSecretName(node.name) || parts.length === 0 ? wordOf(node) : parts;
  });
  return [...[...written, ...taken].filter(isDistinct), ...scalars.filter(isPassedOn).map(wordOf).filter(looksLikeKey)];
}

const MIN_PIECE = 8;

/** A label, an excerpt or a long line may be cut in the middle of a secret. */
function maskPieces(text: string, word: string): string {
  let rest = text.replaceAll(word, MASK);
  for (let length = word.length - 1; length >= MIN_PIECE && rest.includes('…'); length--) {
    rest = rest.replaceAll(`${word.slice(0, length)}…`, `${MASK}…`).replaceAll(`…${word.slice(-length)}`, `…${MASK}`);
  }
  return rest;
}

/** Masks the secrets of every settings file, and whatever has the shape of a provider's token. */
export function redactor(workspace: Workspace): (text: string) => string {
  const layers = readLayers(workspace, { diagnostics: [], policyDiagnostics: [], untrusted: [] });
  const words = [...new Set(layers.flatMap(secretWords))].sort((a, b) => b.length - a.length);
  return (text) => maskTokens(words.reduce(maskPieces, text));
}
