import * as z from 'zod';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SHORT = /^(\d[\d_]*(?:\.\d+)?) ?(ms|[smhd])?$/;
const ISO = /^p(\d+d)?(t(\d+h)?(\d+m)?(\d+(\.\d+)?s)?)?$/;

function milliseconds(given: string | number): number {
  const text = String(given).normalize('NFKC').trim().toLowerCase();
  const parts = ISO.test(text) ? (text.match(/[\d.]+[dhms]/g) ?? ['']) : [text];
  return parts.reduce((total, part) => {
    const [, amount = 'none', unit = 'ms'] = SHORT.exec(part) ?? [];
    return total + Number(amount.replaceAll('_', '')) * (UNIT_MS[unit] ?? 1);
  }, 0);
}

const duration = z
  .union([z.string(), z.number()])
  .transform(milliseconds)
  .pipe(z.number('expected a time such as 90s, 2m, PT2M or a number of milliseconds'));

/** One of `names`, in any case, or another spelling of one. */
const named = <const Name extends string>(names: [Name, ...Name[]], spellings: Record<string, Name>) =>
  z.preprocess(
    (given) => {
      const typed = String(given).trim().toLowerCase();
      return names.find((name) => name.toLowerCase() === typed) ?? spellings[typed] ?? given;
    },
    z.enum(names).meta({ spellings: Object.keys(spellings) }),
  );

const transport = named(['stdio', 'sse', 'streamable', 'streamable_stateless'], {
  local: 'stdio',
  sse_http: 'sse',
  http: 'streamable',
  remote: 'streamable',
  'streamable-http': 'streamable',
}).optional();

const text = z.string().optional();
const list = z.array(z.string()).optional();
const strings = z.record(z.string(), z.string()).optional();
const options = z.record(z.string(), z.unknown()).optional();

/** `scope` is SolonCode's note of the file that it saves an entry to. */
const common = { enabled: z.boolean().default(true), scope: text };
const endpoint = { name: text, standard: text, apiUrl: text, apiKey: text, headers: strings };
const server = { headers: strings, timeout: duration.optional(), allowedTools: list, disallowedTools: list };

const needs = (...fields: string[]) =>
  z.refine<Record<string, unknown>>(
    (entry) => !entry.enabled || fields.some((field) => String(entry[field] ?? '')),
    `it needs ${fields.map((field) => `"${field}"`).join(' or ')}`,
  );

/** The maps whose entries have names. A higher entry replaces a lower one whole. */
export const RESOURCES = {
  models: z
    .object({
      ...endpoint,
      model: text,
      provider: text,
      description: text,
      timeout: duration.prefault('120s'),
      contextLength: z.int().min(0).optional(),
      defaultOptions: options,
      proxy: z.object({ type: text, host: z.string(), port: z.int() }).optional(),
      capabilities: z.unknown().optional(),
      visibled: z.boolean().optional(),
      ...common,
    })
    .overwrite((model) => ({ ...model, enabled: model.enabled && model.visibled !== false }))
    .describe('Language models: a map by name, or a list whose items are named by `name`, else `model`.'),
  providers: z
    .object({
      ...endpoint,
      timeout: duration.optional(),
      models: z.array(z.looseObject({ id: z.string() })).optional(),
      ...common,
    })
    .describe("Endpoints that a model's `provider` names."),
  mcpServers: z
    .object({ type: transport, transport, url: text, command: text, args: list, env: strings, ...server, ...common })
    .check(needs('command', 'url'))
    .overwrite(({ transport, ...entry }) => ({
      ...entry,
      type: entry.type ?? transport ?? (entry.command ? 'stdio' : 'streamable'),
    }))
    .describe('MCP servers. Each needs `command` or `url`; `transport` is another name for `type`.'),
  apiServers: z
    .object({ docUrl: text, apiBaseUrl: text, ...server, ...common })
    .check(needs('docUrl'))
    .describe('OpenAPI services. Each needs `docUrl`.'),
  lspServers: z
    .object({ command: list, extensions: list, env: strings, initialization: options, ...common })
    .check(needs('command'))
    .describe('Language servers. Each needs `command`.'),
  mountPools: z
    .object({
      type: named(['SKILLS', 'AGENTS', 'FILES'], { 0: 'SKILLS', 1: 'AGENTS', 2: 'FILES' }).default('SKILLS'),
      path: text,
      description: text,
      primary: z.boolean().default(false),
      writeable: z.boolean().default(false),
      ...common,
    })
    .check(needs('path'))
    .describe('Folders by `@alias`. Each needs `path`; `type` may also be 0, 1 or 2.'),
};

export type ResourceKind = keyof typeof RESOURCES;
export type Resources = { [Kind in ResourceKind]: Record<string, z.output<(typeof RESOURCES)[Kind]>> };

export const isResourceKind = (name = ''): name is ResourceKind => Object.hasOwn(RESOURCES, name);
