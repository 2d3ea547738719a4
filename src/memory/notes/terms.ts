import { stemmer } from 'stemmer';
import { CHINESE, CHINESE_PARTICLES, CHINESE_WEAK, ENGLISH } from './stop-words.ts';

const STOP_STEMS = new Set(ENGLISH.map((word) => stemmer(word)));
const HAN_STOPS = new RegExp([...CHINESE, ...CHINESE_PARTICLES].join('|'), 'g');
const HAN = /\p{sc=Han}+/gu;

/** What a text is searched by: the stems of its words, and pairs of Han characters, since Chinese has no spaces. */
export function termsOf(text: string): string[] {
  const plain = text.normalize('NFKC');
  const runs = plain.replace(HAN_STOPS, ' ').match(HAN) ?? [];
  const words = plain.replace(HAN, ' ').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...runs.flatMap(pairs), ...words.flatMap(knownStems)];
}

function pairs(run: string): string[] {
  const characters = [...run];
  return characters
    .slice(1)
    .map((second, index) => `${characters[index]}${second}`)
    .filter((pair) => [...pair].some((character) => !CHINESE_WEAK.includes(character)));
}

const MAX_KNOWN_WORDS = 20_000;
const known = new Map<string, string[]>();

/** The same words come again and again. */
function knownStems(word: string): string[] {
  if (known.size >= MAX_KNOWN_WORDS) known.clear();
  const found = known.get(word) ?? stems(word);
  known.set(word, found);
  return found;
}

/** `retryPayment` is found by its whole name and by each part. */
function stems(word: string): string[] {
  return [...new Set([word, ...word.split(/(?<=\p{Ll})(?=\p{Lu})/u)])]
    .filter((part) => part.length > 1 && !/^\d\d$/.test(part))
    .map((part) => stemmer(part))
    .filter((stem) => !STOP_STEMS.has(stem));
}
