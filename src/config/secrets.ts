import { isObject } from './coerce.ts';
import { literalPart } from './placeholders.ts';
import { type Node, scalarsOf } from './tree.ts';

export const MASK = '****';

const SECRET_WORD = '(?:key|token|secret|pass|passwd|password|pwd|auth|authorization|credentials?|cookie|signature)';
const SECRET_NAME = new RegExp(`${SECRET_WORD}$|secret|password|[-_]pat$`, 'i');
/** No shell syntax, so that a mask never hides a command from someone who is asked to trust it. */
const WORD = String.raw`[^\s;|&$\x60<>(){}"'\\]+`;
const PROVIDER_TOKEN = /()\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|AIza)[\w-]{12,}/g;

/** Secrets inside longer text. The first group stays. */
const IN_TEXT = [
  /(:\/\/[^\s/:@]*:)[^\s/$`;|]+(?=@)/g,
  /(:\/\/)[\w-]{16,}(?=@)/g,
  new RegExp(String.raw`(\b(?:Bearer|Basic) +)${WORD}`, 'g'),
  new RegExp(`(${SECRET_WORD}(?:=|: +(?!Bearer|Basic))["']?)${WORD}`, 'gi'),
  new RegExp(String.raw`((?<!\S)--[\w-]{0,40}${SECRET_WORD} +["']?)(?!-)${WORD}`, 'gi'),
  new RegExp(`([?&](?:ak|sk|sig|code|appcode)=)${WORD}`, 'gi'),
  // Hosted MCP servers put the key in the path. A commit's hash has no capitals.
  /(\/)(?<=:\/\/\S{1,200})(?=[a-z\d]*[A-Z])(?=[A-Z\d]*[a-z])(?=[A-Za-z]*\d)[A-Za-z\d]{24,}[\w=-]*/g,
  PROVIDER_TOKEN,
];

/** `summaryWindowToken` and `maxInputToken` count tokens. */
export const isSecretName = (name: string): boolean => SECRET_NAME.test(name) && !/(window|max).*token$/i.test(name);

const isSecretFlag = (item: unknown): boolean =>
  typeof item === 'string' && /^--[\w-]+$/.test(item) && isSecretName(item);

export const maskText = (text: string): string =>
  IN_TEXT.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);

/** What `maskText` hides. */
export const secretParts = (text: string): string[] =>
  IN_TEXT.flatMap((pattern) => [...text.matchAll(pattern)].map(([whole, kept = '']) => whole.slice(kept.length)));

/** Random enough not to be a word, a number or a dummy value such as `postgres` or `your-key-here`. */
export const looksRandom = (word: string): boolean =>
  /^\S{12,}$/.test(word) &&
  ((/\d/.test(word) && /[a-z]/i.test(word)) || /(?:[a-z][A-Z]+.*?){5}/.test(word.slice(0, 200)));

/** Not inside a word, though it may follow a line break that JSON has escaped. */
const START = String.raw`(?<![A-Za-z\d](?<!\\[nrt]))`;

const KEY_SHAPES = [
  String.raw`(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{12,}`,
  String.raw`(?:[sr]k_(?:live|test)_|whsec_|npm_|hf_|gsk_|xai-)[A-Za-z\d]{24,}`,
  String.raw`(?:pypi-AgE|ya29\.)[\w-]{30,}`,
  String.raw`A[KS]IA[A-Z\d]{12,}`,
  String.raw`(?<![-_])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`,
];
const KEY = new RegExp(`${START}(?:${KEY_SHAPES.join('|')})`, 'g');

/** `sk-learn-model-v2-final` is a name. */
const isKey = (word: string) =>
  word.length >= 20 &&
  !/example|xxxx/i.test(word) &&
  (/^AKIA.{16}$/.test(word) || (looksRandom(word) && /[A-Z]|[a-z\d]{10}/.test(word)));

/** Not a variable, a flag or a path, and without the full stop that may follow. */
const PASSWORD = String.raw`(\w[\w!#$%&*+/=@^~.-]{10,200}[\w!#$%&*+=@^~])`;
/** With digits in two places, unlike in "the password is base64-encoded", and no file's name. */
const IN_PROSE = String.raw`["'\x60“「]?)(?=[!-~]{0,40}\d[a-z!#$%&*@^]{1,40}\d)(?![\w/-]{1,200}\.[a-z])${PASSWORD}`;
const PASSWORD_PLACES = [
  `(--(?:[a-z]{1,20}-)?(?:password|passwd|pass|token|secret|api-key)[ =]["']?)${PASSWORD}`,
  String.raw`(\bcurl\b(?:[^\n|;]|\\\r?\n){0,300}?\s(?:-[a-z]{0,5}u ?|--user[ =])["']?[\w.@+-]{0,100}:)${PASSWORD}`,
  String.raw`(\b(?:password|passphrase|secret|token|api key) is:? ${IN_PROSE}`,
  `((?:密钥|秘钥|密码|口令|令牌) ?(?:[是为][:：]?|[:：=]) ?${IN_PROSE}`,
];

/** Places that hold nothing but a secret. The first group stays. */
const SECRET_PLACES = [
  /(:\/\/[^\s/:@]{0,100}:)([^\s/$`;|@<>{}]+)(?=@)/g,
  /(\bBearer +)([\w.+/~-]{19,}[\w+/]=*)/g,
  // With digits in three places, the value is no identifier.
  /((?:api[_-]?key|(?:access|secret)[_-]?key|[_-]token|(?:access|auth|api)token|secret|password)["']? ?[:=] ?["']?)(?=(?:[a-z_+/-]{0,40}\d{1,40}(?!\d)){3})([\w+/-]{16,}=*)/gi,
  /(hooks\.slack\.com\/services\/|\/bot\/v2\/hook\/|\/robot\/send\?access_token=)([\w/-]{20,})/g,
  ...PASSWORD_PLACES.map((place) => new RegExp(place, 'gi')),
  // A capital P is the port.
  new RegExp(String.raw`(\b(?:mysql|mariadb)[\w-]{0,10}(?: [^\n|;&]{0,300}?)? -p["']?)${PASSWORD}`, 'g'),
];

/** Between the lines of a private key: a line break, plain or escaped, then a diff's sign and an indent. */
const BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n| )[+-]?[ \t]{0,40}`;
/** To its end, or to where it was cut off. */
const PRIVATE_KEY = new RegExp(
  String.raw`(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----${BREAK})[\w+/=]{40,}(?:${BREAK}[\w+/=]{40,})*(?:${BREAK}[\w+/=]+(?=${BREAK}-----END))?`,
  'g',
);

/** For prose and code, which say "key:" all the time: only what has the shape of a secret counts. */
export const maskTokens = (text: string): string =>
  SECRET_PLACES.reduce(
    (rest, place) =>
      rest.replace(place, (whole, kept, word) =>
        looksRandom(word) && !/example|xxxx/i.test(word) ? kept + MASK : whole,
      ),
    text.replace(PRIVATE_KEY, `$1${MASK}`).replace(KEY, (word) => (isKey(word) ? MASK : word)),
  );

/** A value that is safe to print. `name` is its key, and `known` are secrets that placeholders brought in. */
export function mask(value: unknown, name: string, known: string[] = []): unknown {
  const visit = (part: unknown, hidden: boolean): unknown => {
    if (Array.isArray(part)) return part.map((item, index) => visit(item, hidden || isSecretFlag(part[index - 1])));
    if (isObject(part)) {
      const hides = (key: string) => hidden || key === 'headers' || key === 'env' || isSecretName(key);
      return Object.fromEntries(Object.entries(part).map(([key, each]) => [key, visit(each, hides(key))]));
    }
    if (hidden) return part === '' ? part : MASK;
    if (typeof part !== 'string') return part;
    const flag = /^(--[\w-]+)=\S+$/.exec(part)?.[1];
    if (isSecretFlag(flag)) return `${flag}=${MASK}`;
    return maskText(known.reduce((text, secret) => text.replaceAll(secret, MASK), part));
  };
  return visit(value, isSecretName(name));
}

/** Where an entry sends its secrets. One that is stored is kept only while this stays the same. */
export function destinationOf(entry: unknown): string {
  const { apiUrl, url, docUrl, apiBaseUrl, provider } = Object(entry);
  const origin = (address: string) => (URL.canParse(address) ? new URL(address).origin : address);
  return JSON.stringify([[apiUrl, url, docUrl, apiBaseUrl].map(origin), apiUrl ? null : provider]);
}

/** The values that are secrets written out, under any key. A header such as `Accept` is masked but is none. */
export function secretsIn(node: Node): Node[] {
  if (node.kind !== 'scalar') {
    return node.children.flatMap((child, index) =>
      node.kind === 'list' && (isSecretName(node.name) || isSecretFlag(node.children[index - 1]?.value))
        ? scalarsOf(child).filter(literal)
        : secretsIn(child),
    );
  }
  const text = literal(node);
  return text && (isSecretName(node.name) || maskText(text) !== text) ? [node] : [];
}

function literal({ value, text }: Node): string {
  if (value === null || typeof value === 'boolean') return '';
  return literalPart(text ?? String(value))
    .replace(/^(Bearer|Basic)\s*$/, '')
    .trim();
}
