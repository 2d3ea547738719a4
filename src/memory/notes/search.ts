import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Stop words: those of grammar, and those that nearly every request to an agent holds. */
export const ENGLISH = words(`
  a about above after again all also always am an and another any anything are aren as at be because been before being
  below between both but by can cannot could couldn did didn do does doesn doing don done down during each else even ever
  every everything few for from had has hasn have haven he her here him his how i if in instead into is isn it its just
  let like ll many may me might more most much must my never no nor not nothing now of off ok okay on once one only or
  other our out over own per re same shall she should shouldn since so some something still such than that the their them
  then there these they this those through to too under until up us ve very via was wasn we were what when where whether
  which while who whom whose why will with within without won would yes yet you your
  add change code continue file fix get give go good help keep know look made make need new please project put run see
  show sure take tell thank thing think try update use want way work write`);

const CHINESE = words(`
  为什么 是不是 有没有 能不能 什么 怎么 怎样 如何 哪里 哪个 哪些 这个 那个 这些 那些 这里 那里 这样 一个 一下 一些 一次
  所有 每个 可以 可能 应该 需要 必须 不要 不能 不用 没有 已经 现在 目前 之前 之后 以后 时候 然后 但是 因为 所以 如果 或者
  以及 还是 还有 是否 关于 对于 通过 进行 一律 统一 总是 帮我 帮忙 麻烦 谢谢 继续 看看 使用 项目 代码 文件 修改 修复
  添加 增加 新增 更新 运行 问题`);

/** Characters that are nearly always words by themselves, and so end the word before them. */
const CHINESE_PARTICLES = '的了吗呢吧啊呀我你您他她它们这那是把被也都就很';

/** Characters that also occur within words. Two of them together are no subject. */
const CHINESE_WEAK = '在有不要用和与或及请帮给让对从到为会能可一个些上下里中前后再还只又去来做写加改看说想好新';

/** Made at its first use, since every hook loads this file. */
let stopStems: Set<string> | undefined;
const HAN_STOPS = new RegExp([...CHINESE, ...CHINESE_PARTICLES].join('|'), 'g');
const HAN = /\p{sc=Han}+/gu;

/** What a text is searched by: the stems of its words, and pairs of Han characters, since Chinese has no spaces. */
function termsOf(text: string): string[] {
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
  stopStems ??= new Set(ENGLISH.map((stop) => stemmer(stop)));
  return [...new Set([word, ...word.split(/(?<=\p{Ll})(?=\p{Lu})/u)])]
    .filter((part) => part.length > 1 && !/^\d\d$/.test(part))
    .map((part) => stemmer(part))
    .filter((stem) => !stopStems?.has(stem));
}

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
