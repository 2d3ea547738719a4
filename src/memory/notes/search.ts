import MiniSearch from 'minisearch';
import { termsOf } from './terms.ts';

export interface Searchable {
  text: string;
  key?: string;
  importance?: number;
}

/** Of a pasted log or document, the start is enough to tell the subject. */
const MAX_QUERY = 8000;

/** The items that share a term with `query`, best first. Import this lazily: most events search nothing. */
export function rank<T extends Searchable>(items: T[], query: string): { item: T; score: number }[] {
  const terms = [...new Set(termsOf(query.slice(0, MAX_QUERY)))];
  if (terms.length === 0) return [];
  const results = indexOf(items).search(terms.join(' '), {
    tokenize: (joined) => joined.split(' '),
    // "postgres" finds PostgreSQL, but "port" must not find "portal".
    prefix: (term) => term.length > 4,
    // Importance settles near ties, and never outweighs a further word in common.
    boostDocument: (id) => 1 + (items[id]?.importance ?? 0) / 50,
  });
  return results.flatMap(({ id, score }) => (items[id] ? [{ item: items[id], score }] : []));
}

/** For someone who asks on purpose: `rank`, and then whatever holds the query letter for letter, such as 锁. */
export function find<T extends Searchable>(items: T[], query: string): T[] {
  const fold = (text: string) => text.normalize('NFKC').toLowerCase();
  const folded = fold(query);
  const literal = items.filter(({ key = '', text }) => fold(`${key}\n${text}`).includes(folded));
  const named = literal.filter(({ key = '' }) => fold(key) === folded);
  return [...new Set([...named, ...rank(items, query).map(({ item }) => item), ...literal])];
}

let last: { content: string; index: MiniSearch } | undefined;

/** A long-lived server searches the same notes at every prompt. */
function indexOf(items: Searchable[]): MiniSearch {
  const documents = items.map(({ key = '', text }, id) => ({ id, text: `${key}\n${text}` }));
  const content = JSON.stringify(documents);
  if (last?.content === content) return last.index;
  const index = new MiniSearch({ fields: ['text'], tokenize: termsOf });
  index.addAll(documents);
  last = { content, index };
  return index;
}
