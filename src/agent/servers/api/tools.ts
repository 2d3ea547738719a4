// Three tools serve every API, so the prompt is the same size for three operations or three thousand.
import * as z from 'zod';
import { diagnose, fail } from '../../../diagnostics/diagnostic.ts';
import { count, lines, listUpTo } from '../../../diagnostics/text.ts';
import { find } from '../../../memory/notes/search.ts';
import type { Scene } from '../../scene.ts';
import { defineTool, type Kit } from '../../tools/tool.ts';
import { unless } from '../../waiting.ts';
import type { Operation } from './document.ts';
import { headline, outline } from './outline.ts';
import { requestFor } from './request.ts';
import { onlyReads, openService, type Service } from './service.ts';

const PAGE = 15;
const MAX_ANSWER_BYTES = 30_000;
const SHOWN_HEADERS = ['content-type', 'location', 'link', 'retry-after'];

/** A document is read when it is first needed, and again after a failure: the agent may have started the service since. */
export function openApis(scene: Scene): Kit {
  const entries = new Map(Object.entries(scene.resources.apiServers));
  const names = [...entries.keys()];
  const closing = new AbortController();
  const opened = new Map<string, Promise<Service>>();
  const reported = new Set<string>();

  function serviceNamed(name: string): Promise<Service> {
    const entry =
      entries.get(name) ?? fail('usage', `There is no API "${name}".`, { fix: `Use ${names.join(' or ')}.` });
    const service =
      opened.get(name) ??
      openService(scene, name, entry, closing.signal).then(
        (opening) => {
          for (const each of opening.warnings) scene.report(each);
          return opening;
        },
        (thrown) => {
          opened.delete(name);
          if (!reported.has(name) && !closing.signal.aborted) {
            for (const diagnostic of diagnose(thrown)) scene.report({ ...diagnostic, severity: 'warning' });
          }
          reported.add(name);
          throw thrown;
        },
      );
    opened.set(name, service);
    return service;
  }

  async function lookUp(api: string, wanted: string) {
    const service = await serviceNamed(api);
    const { operations } = service;
    const operation =
      operations.find(({ name }) => name === wanted) ??
      operations.find(({ method, path }) => `${method} ${path}` === wanted);
    if (operation) return { service, operation };
    const near = matches(operations, wanted).slice(0, 3);
    const guess = near.length > 0 ? `The nearest are ${near.map(({ name }) => name).join(', ')}. ` : '';
    return fail('usage', `"${api}" offers no operation "${wanted}".`, { fix: `${guess}Find it with api_search.` });
  }

  const api = z.string().describe(`One of: ${names.join(', ')}`);
  const group = 'openapi';
  const search = defineTool({
    ...{ name: 'api_search', group },
    description:
      "Find operations of the user's HTTP APIs by keywords, in the API's own language. An empty query lists them.",
    input: z.object({ api, query: z.string().default(''), page: z.int().min(1).default(1) }),
    prepare: ({ api, query, page }) => ({
      subject: `${api} ${query}`.trim(),
      run: async ({ signal }) => listing(await unless(signal, serviceNamed(api)), query.trim(), page),
    }),
  });
  const describe = defineTool({
    ...{ name: 'api_describe', group },
    description: 'Show the parameters, body and answer of an operation.',
    input: z.object({ api, operation: z.string() }),
    prepare: (input) => ({
      subject: `${input.api} ${input.operation}`,
      async run({ signal }) {
        const { service, operation } = await unless(signal, lookUp(input.api, input.operation));
        return outline(service, operation);
      },
    }),
  });
  const call = defineTool({
    ...{ name: 'api_call', group },
    description: 'Call an operation. Credentials are added for you.',
    input: z.object({
      api,
      operation: z.string(),
      parameters: z.record(z.string(), z.unknown()).default({}).describe('Path, query and header values by name'),
      body: z.unknown().optional(),
    }),
    async prepare(input) {
      const { service, operation } = await lookUp(input.api, input.operation);
      const body = input.body ?? undefined;
      const request = await requestFor(service, operation, input.parameters, body);
      const values = Object.keys(input.parameters).length > 0 ? input.parameters : undefined;
      const given = [values, body].flatMap((part) => JSON.stringify(part) ?? []);
      return {
        subject: [input.api, operation.method, operation.path, ...given].join(' '),
        asks: onlyReads(operation.method) ? undefined : [`${input.api}/${operation.name}`],
        run: async ({ signal }) => answerText(await service.send(request, MAX_ANSWER_BYTES, signal)),
      };
    },
  });
  return { tools: [search, describe, call], close: async () => closing.abort() };
}

function matches(operations: Operation[], query: string): Operation[] {
  const items = operations.map((operation) => {
    const { name, method, path, summary, tags, description } = operation;
    return { operation, key: name, text: lines(`${method} ${path}`, summary, tags, description.slice(0, 500)) };
  });
  return query ? find(items, query).map(({ operation }) => operation) : operations;
}

function listing({ operations }: Service, query: string, page: number): string {
  const found = matches(operations, query);
  const shown = found.slice((page - 1) * PAGE, page * PAGE);
  if (shown.length > 0) {
    const left = found.length - page * PAGE;
    return lines(...shown.map(headline), left > 0 && `[${left} more. Narrow the query, or ask for page ${page + 1}.]`);
  }
  const tags = [...new Set(operations.map(({ tags }) => tags).filter(Boolean))];
  return lines(
    `Nothing${found.length > 0 ? ' more' : ''} matches among ${count(operations.length, 'operation')}. Try other words, or an empty query.`,
    tags.length > 0 && `Their tags: ${listUpTo(tags, 40)}`,
  );
}

function answerText({ status, headers, bytes, isCut }: Awaited<ReturnType<Service['send']>>): string {
  const text = lines(
    `HTTP ${status}`,
    ...SHOWN_HEADERS.map((name) => headers.has(name) && `${name}: ${headers.get(name)}`),
    bytes.includes(0) ? '[The answer is not text.]' : bytes.toString(),
    isCut && `[Cut at ${MAX_ANSWER_BYTES} bytes. Ask for less, with a filter or a smaller page.]`,
  );
  return status < 400 ? text : fail('api', text);
}
