// Turns a model's arguments into the request that an operation describes.
import { isObject } from '../../../config/coerce.ts';
import { fail, parseJson } from '../../../diagnostics/diagnostic.ts';
import { markNumbers, parseExact, unmark } from '../numbers.ts';
import type { Operation, Parameter, Payload } from './document.ts';
import { type Outgoing, onlyReads, type Service } from './service.ts';
import { asItIs, keepReserved, pairsOf, styledText, textOf } from './styles.ts';

const fix = 'Read the operation with api_describe, and call it again.';

const TEMPLATE = /\{(.+?)\}/g;

export const askedParameters = ({ ownHeaders, ownCookies, base }: Service, { parameters }: Operation): Parameter[] =>
  parameters.filter(({ name, in: place }) => {
    if (place === 'header') return !ownHeaders.includes(name.toLowerCase());
    return place === 'cookie' ? !ownCookies.includes(name) : place !== 'query' || !base.searchParams.has(name);
  });

/** Each `name=value` of a parameter or a form's field, escaped. */
const fieldsOf = (field: Pick<Parameter, 'name' | 'style' | 'explode' | 'allowReserved'>, value: unknown): string[] =>
  pairsOf(field, value, field.allowReserved ? keepReserved : encodeURIComponent).map(
    ([name, each]) => `${name.replaceAll('=', '%3D')}=${each}`,
  );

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

  const placed = (place: Parameter['in']) =>
    parameters
      .filter((each) => each.in === place && isGiven(each))
      .map((each): [Parameter, unknown] => {
        const [type, media] = Object.entries(Object(each.content))[0] ?? [];
        const value = markNumbers(given[each.name], each.schema ?? Object(media).schema, service.follow);
        // A media type takes the place of a style.
        return type ? [{ ...each, style: '' }, textOf(value)] : [each, value];
      });
  const url = addressOf(service.baseOf(operation), operation.path, placed('path'), placed('query'));
  const headers = new Headers({ accept: `${operation.response?.type ?? 'application/json'}, */*;q=0.8` });
  for (const [parameter, value] of placed('header')) {
    const text = styledText(parameter, value, asItIs);
    if (/[^ -~]/.test(text)) fail('usage', `"${parameter.name}" is a header, and takes one line of ASCII.`, { fix });
    headers.set(parameter.name, text);
  }
  const cookies = placed('cookie')
    .flatMap(([each, value]) => pairsOf(each, value, encodeURIComponent))
    .filter(([name]) => !service.ownCookies.includes(name));
  for (const pair of cookies) headers.append('cookie', pair.join('='));
  if (body === undefined) return { url, method, headers };
  const { type = 'application/json', encoding = {}, schema } = operation.body ?? {};
  const encoded = new Response(encode({ type, encoding }, body, (value) => markNumbers(value, schema, service.follow)));
  // A form's own type names the boundary between its parts.
  headers.set('content-type', type.startsWith('multipart/') ? (encoded.headers.get('content-type') ?? type) : type);
  return { url, method, headers, body: new Uint8Array(await encoded.arrayBuffer()) };
}

type Values = [Parameter, unknown][];

/** Some documents tell two operations on one path apart by a query or a fragment in its key. */
function addressOf(base: URL, key: string, inPath: Values, inQuery: Values): URL {
  const [, path = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(key) ?? [];
  const texts = new Map(inPath.map(([each, value]) => [each.name, styledText(each, value, encodeURIComponent)]));
  const filled = path.replace(TEMPLATE, (_, name) => {
    const text = texts.get(name) ?? '';
    // An address reads these as steps to another operation, escaped or not.
    if (/^\.{0,2}$/.test(text)) fail('usage', `"${name}" is part of the path, and cannot be "${text}".`, { fix });
    return text;
  });
  const fields = inQuery.flatMap(([each, value]) => fieldsOf(each, value));
  const nameOf = (field: string) => field.split('=')[0];
  const fixed = query
    .replace(TEMPLATE, (_, name) => texts.get(name) ?? '')
    .split('&')
    .filter((field) => !fields.some((each) => nameOf(each) === nameOf(field)));
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${filled.replace(/^\//, '')}`;
  url.search = [url.search.slice(1), ...fixed, ...fields].filter(Boolean).join('&');
  return url;
}

function encode({ type, encoding }: Omit<Payload, 'schema'>, given: unknown, mark: (value: unknown) => unknown) {
  const isForm = /^multipart\/|urlencoded/.test(type);
  if (!isForm && !type.includes('json')) return textOf(given);
  // Models often send the JSON as a string.
  const body = mark(
    typeof given === 'string' && /^\s*[[{]/.test(given) && parseJson(given) ? parseExact(given) : given,
  );
  if (!isForm) return unmark(JSON.stringify(body));
  if (!isObject(body)) return fail('usage', 'The body is a form, so it must be an object of fields.', { fix });
  const isMultipart = type.startsWith('multipart/');
  const [parts, fields] = [new FormData(), [] as string[]];
  for (const [name, value] of Object.entries(body).filter(([, each]) => each !== null)) {
    const { contentType = '', style = '', explode, allowReserved } = encoding[name] ?? {};
    const field = { name, style, explode, allowReserved };
    const isStyled = style !== '' || explode !== undefined || allowReserved !== undefined;
    const isJson = !isStyled && contentType.includes('json');
    // With no style, an object goes as JSON, and a list as one field for each item.
    const texts = isJson ? [textOf(value)] : [value].flat().map(textOf);
    if (!isMultipart) {
      fields.push(
        ...(isStyled ? fieldsOf(field, value) : texts.map((text) => `${new URLSearchParams([[name, text]])}`)),
      );
    } else if (isJson) parts.append(name, new Blob(texts, { type: contentType }));
    else for (const pair of pairsOf(field, isStyled ? value : texts, asItIs)) parts.append(...pair);
  }
  return isMultipart ? parts : fields.join('&');
}
