// Turns a model's arguments into the request that an operation describes.
import { isObject } from '../../../config/coerce.ts';
import { fail, parseJson } from '../../../diagnostics/diagnostic.ts';
import { markNumbers, parseExact, unmark } from '../numbers.ts';
import type { Operation, Parameter } from './document.ts';
import { type Outgoing, onlyReads, type Service } from './service.ts';

type Pair = [name: string, value: string];

const SEPARATORS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|' };
const fix = 'Read the operation with api_describe, and call it again.';

export const askedParameters = ({ ownHeaders, base }: Service, { parameters }: Operation): Parameter[] =>
  parameters.filter(({ name, in: place }) =>
    place === 'header' ? !ownHeaders.includes(name.toLowerCase()) : place !== 'query' || !base.searchParams.has(name),
  );

const textOf = (value: unknown): string => unmark(typeof value === 'object' ? JSON.stringify(value) : String(value));
const joined = (value: unknown, separator = ','): string => [value].flat().map(textOf).join(separator);

function queryPairs({ name, style, explode = !style || style === 'form', content }: Parameter, value: unknown): Pair[] {
  if (content) return [[name, textOf(value)]];
  if (isObject(value)) {
    const fields = Object.entries(value).flatMap(([key, each]) => formPairs(key, each));
    if (style === 'deepObject') return fields.map(([key, each]) => [`${name}[${key}]`, each]);
    return explode ? fields : [[name, fields.flat().join()]];
  }
  return explode ? formPairs(name, value) : [[name, joined(value, SEPARATORS[style])]];
}

const formPairs = (name: string, value: unknown): Pair[] => [value ?? []].flat().map((each) => [name, textOf(each)]);

/** Checks what is missing or unknown. The service judges the values: documents are often wrong about their types. */
export async function requestFor(
  service: Service,
  operation: Operation,
  given: Record<string, unknown>,
  body: unknown,
): Promise<Outgoing> {
  const { method } = operation;
  const parameters = askedParameters(service, operation);
  const names = parameters.map(({ name }) => name);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown) {
    const known = `It takes ${names.join(', ') || 'none'}${operation.body ? ', and a body' : ''}.`;
    fail('usage', `${operation.name} has no parameter "${unknown}". ${known}`, { fix });
  }
  const isGiven = ({ name }: Parameter) => Object.hasOwn(given, name) && given[name] !== null;
  const missing = parameters.filter((each) => each.required && !isGiven(each)).map(({ name }) => name);
  if (operation.body?.required && body === undefined) missing.push('a body');
  if (missing.length > 0) fail('usage', `${operation.name} needs ${missing.join(' and ')}.`, { fix });
  if (body !== undefined && onlyReads(method)) fail('usage', `A ${method} request cannot have a body.`, { fix });

  const url = new URL(service.base);
  const path = operation.path.replace(/\{(.+?)\}/g, (_, name) => segment(name, given[name]));
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
  const headers = new Headers({ accept: `${operation.response?.type ?? 'application/json'}, */*;q=0.8` });
  for (const parameter of parameters.filter(isGiven)) {
    const { name, in: place } = parameter;
    const [media] = Object.values(Object(parameter.content));
    const value = markNumbers(given[name], parameter.schema ?? Object(media).schema, service.follow);
    if (place === 'query') for (const pair of queryPairs(parameter, value)) url.searchParams.append(...pair);
    if (place === 'cookie') headers.append('cookie', `${name}=${encodeURIComponent(joined(value))}`);
    if (place !== 'header') continue;
    if (/[^ -~]/.test(joined(value))) fail('usage', `"${name}" is a header, and takes one line of ASCII.`, { fix });
    headers.set(name, joined(value));
  }
  if (body === undefined) return { url, method, headers };
  const type = operation.body?.type ?? 'application/json';
  const encoded = new Response(
    encode(type, body, (value) => markNumbers(value, operation.body?.schema, service.follow)),
  );
  // A form's own type names the boundary between its parts.
  headers.set('content-type', type.startsWith('multipart/') ? (encoded.headers.get('content-type') ?? type) : type);
  return { url, method, headers, body: new Uint8Array(await encoded.arrayBuffer()) };
}

function segment(name: string, value: unknown): string {
  const text = joined(value);
  // An address reads these as steps to another operation, escaped or not.
  if (/^\.{0,2}$/.test(text)) fail('usage', `"${name}" is part of the path, and cannot be "${text}".`, { fix });
  return encodeURIComponent(text);
}

function encode(type: string, given: unknown, mark: (value: unknown) => unknown): string | URLSearchParams | FormData {
  const isForm = /^multipart\/|urlencoded/.test(type);
  if (!isForm && !type.includes('json')) return textOf(given);
  // Models often send the JSON as a string.
  const body = mark(
    typeof given === 'string' && /^\s*[[{]/.test(given) && parseJson(given) ? parseExact(given) : given,
  );
  if (!isForm) return unmark(JSON.stringify(body));
  if (!isObject(body)) return fail('usage', 'The body is a form, so it must be an object of fields.', { fix });
  const form = type.startsWith('multipart/') ? new FormData() : new URLSearchParams();
  for (const pair of Object.entries(body).flatMap((field) => formPairs(...field))) form.append(...pair);
  return form;
}
