// Reads the operations of an OpenAPI document. Real ones are seldom valid, so a part that is wrong costs only that part.
import { $RefParser } from '@apidevtools/json-schema-ref-parser';
import { upgradeFromTwoToThree } from '@scalar/openapi-upgrader/2.0-to-3.0';
import { parse } from 'yaml';
import * as z from 'zod';
import { isObject } from '../../../config/coerce.ts';
import { logFailure } from '../../../workspace/log.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { exactNumber, parseExact } from '../numbers.ts';
import type { Blame } from '../server.ts';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options'];

const text = z.string().catch('');
const flag = z.boolean().optional().catch(undefined);
const list = z.array(z.unknown()).catch([]);
const map = z.record(z.string(), z.unknown()).catch({});

const PARAMETER = z.object({
  name: z.string(),
  in: z.enum(['path', 'query', 'header', 'cookie']),
  ...{ description: text, required: flag, style: text, explode: flag, allowReserved: flag },
  schema: z.unknown().optional(),
  content: z.unknown().optional(),
});
const OPERATION = z.object({
  ...{ operationId: text, summary: text, description: text, tags: list, parameters: list, responses: map },
  requestBody: z.unknown().optional(),
  servers: list,
});
const PAYLOAD = z.object({ required: flag, content: map });
const ENCODING = z
  .record(z.string(), z.object({ contentType: text, style: text, explode: flag, allowReserved: flag }))
  .catch({});
const SERVERS = z
  .array(
    z.object({ url: z.string(), variables: z.record(z.string(), z.object({ default: z.coerce.string() })).catch({}) }),
  )
  .catch([]);

export type Parameter = z.infer<typeof PARAMETER>;

export interface Operation {
  /** Its `operationId` or, if it has none or an earlier operation has the same, its method and path. */
  name: string;
  id: string;
  method: string;
  path: string;
  summary: string;
  description: string;
  tags: string;
  parameters: Parameter[];
  /** Its own or its path's, which replace the document's. */
  servers: string[];
  body?: Payload;
  response?: Payload;
}

export interface Payload {
  type: string;
  required?: boolean;
  schema: unknown;
  /** How each field of a form is written. */
  encoding: z.infer<typeof ENCODING>;
}

/** What a `$ref` leads to; anything else as it is. Nothing outside the document is read. */
export type Follow = (node: unknown) => unknown;

export async function readDocument(workspace: Workspace, source: string, blame: Blame) {
  const fix = 'Point "docUrl" at the JSON or YAML itself, such as /openapi.json or /v3/api-docs, not at its web page.';
  let given: unknown;
  try {
    // YAML's parser reads JSON too, but takes seconds over a large document.
    given = /^\s*\{/.test(source)
      ? parseExact(source)
      : parse(source, (_, value) => (typeof value === 'bigint' ? exactNumber(String(value)) : value), {
          intAsBigInt: true,
          uniqueKeys: false,
          merge: true,
          logLevel: 'error',
        });
  } catch (thrown) {
    throw blame('has a document that is not JSON or YAML', fix, thrown);
  }
  if (!isObject(given) || !(given.openapi || given.swagger)) throw blame('has no OpenAPI document at "docUrl"', fix);
  // Unquoted in YAML, the version is a number.
  const document: Record<string, unknown> = given.swagger ? upgradeFromTwoToThree({ ...given, swagger: '2.0' }) : given;
  const references = await new $RefParser().resolve(document, { resolve: { external: false } });
  const follow: Follow = (node) =>
    isObject(node) && typeof node.$ref === 'string'
      ? logFailure(workspace, `follow the OpenAPI reference ${node.$ref}`, () =>
          references.get(node.$ref as string, { resolve: { external: false } }),
        )
      : node;
  return {
    follow,
    operations: operationsOf(map.parse(document.paths), follow),
    servers: serversOf(document.servers),
  };
}

const serversOf = (node: unknown): string[] =>
  SERVERS.parse(node).map(({ url, variables }) =>
    url.replace(/\{(.+?)\}/g, (whole, name) => variables[name]?.default ?? whole),
  );

function operationsOf(paths: Record<string, unknown>, follow: Follow): Operation[] {
  const taken = new Set<string>();
  return Object.entries(paths).flatMap(([path, node]) => {
    const item = map.parse(follow(node));
    return METHODS.flatMap((verb) => {
      const found = OPERATION.safeParse(item[verb]).data;
      if (!found) return [];
      const { operationId, summary, description, responses } = found;
      const method = verb.toUpperCase();
      const name = operationId && !taken.has(operationId) ? operationId : `${method} ${path}`;
      taken.add(name);
      const undeclared = [...path.matchAll(/\{(.+?)\}/g)].map(([, name]) => ({ name, in: 'path' }));
      const parameters = [...undeclared, ...list.parse(item.parameters), ...found.parameters]
        .flatMap((each) => PARAMETER.safeParse(follow(each)).data ?? [])
        .map((each) => (each.in === 'path' ? { ...each, required: true } : each));
      const success = Object.keys(responses).find((status) => status.startsWith('2')) ?? 'default';
      return {
        ...{ name, id: operationId, method, path, summary, description, tags: found.tags.join(' ') },
        // The later of two declarations is the more particular.
        parameters: [...new Map(parameters.map((each) => [`${each.in} ${each.name}`, each])).values()],
        servers: serversOf(found.servers.length > 0 ? found.servers : item.servers),
        body: payloadOf(follow(found.requestBody)),
        response: payloadOf(follow(responses[success])),
      };
    });
  });
}

function payloadOf(node: unknown): Payload | undefined {
  const { required, content = {} } = PAYLOAD.safeParse(node).data ?? {};
  const types = Object.keys(content);
  const type = types.find((each) => /json|\*\/\*/.test(each)) ?? types[0];
  if (!type) return undefined;
  const { schema, encoding } = map.parse(content[type]);
  return { type: type.includes('*') ? 'application/json' : type, required, schema, encoding: ENCODING.parse(encoding) };
}
