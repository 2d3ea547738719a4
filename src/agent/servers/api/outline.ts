// An operation, as a model reads it.
import { isObject } from '../../../config/coerce.ts';
import { clip, lines, oneLine } from '../../../diagnostics/text.ts';
import { unmark } from '../numbers.ts';
import type { Follow, Operation } from './document.ts';
import { askedParameters } from './request.ts';
import type { Service } from './service.ts';

/** For each schema. Large APIs have ones that would take megabytes in full. */
const BUDGET = 6000;
const MAX_DEPTH = 8;
const NOISE = /^(x-.*|xml|externalDocs|examples|originalRef)$/;

export function headline({ name, method, path, summary, description }: Operation): string {
  const route = `${method} ${path}`;
  const about = oneLine(summary || description, 160);
  return `${name === route ? route : `${name} (${route})`}${about && `: ${about}`}`;
}

export function outline(service: Service, operation: Operation): string {
  const { description, body, response } = operation;
  const shape = (schema: unknown) => schemaText(schema, service.follow);
  return lines(
    headline(operation),
    operation.summary || description.length > 160 ? clip(description, 2000) : '',
    ...askedParameters(service, operation).map((each) => {
      const about = oneLine(each.description, 300);
      return `parameter ${each.name} (${each.in}${each.required ? ', required' : ''}) ${shape(each.schema ?? each.content)} ${about}`.trim();
    }),
    body && `body (${body.type}${body.required ? ', required' : ''}) ${shape(body.schema)}`,
    response && `answer (${response.type}) ${shape(response.schema)}`,
  );
}

/** With its references written out as deep as the budget allows. */
function schemaText(schema: unknown, follow: Follow): string {
  let best = '';
  for (let depth = 1; depth <= MAX_DEPTH; depth++) {
    const text = unmark(JSON.stringify(expand(schema ?? {}, follow, [], depth)));
    if (text === best || (best && text.length > BUDGET)) break;
    best = text;
  }
  return clip(best, BUDGET * 3);
}

/** `isNames` is for `properties`, whose keys are the API's and not keywords. */
function expand(node: unknown, follow: Follow, open: string[], depth: number, isNames = false): unknown {
  if (Array.isArray(node)) return node.map((item) => expand(item, follow, open, depth));
  if (!isObject(node)) return typeof node === 'string' ? clip(node, 300) : node;
  const { $ref } = node;
  if (typeof $ref === 'string') {
    const target = open.length < depth && !open.includes($ref) ? follow(node) : undefined;
    return target ? expand(target, follow, [...open, $ref], depth) : { $ref: $ref.split('/').at(-1) };
  }
  return Object.fromEntries(
    Object.entries(node)
      .filter(([key]) => isNames || !NOISE.test(key))
      .map(([key, part]) => [key, expand(part, follow, open, depth, !isNames && key === 'properties')]),
  );
}
