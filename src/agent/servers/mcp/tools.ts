import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  type ContentBlock,
  fromJsonSchema,
  type Tool as Listed,
  ProtocolError,
} from '@modelcontextprotocol/client';
import { isObject } from '../../../config/coerce.ts';
import { fail } from '../../../diagnostics/diagnostic.ts';
import { clip, paragraphs } from '../../../diagnostics/text.ts';
import { logFailure } from '../../../workspace/log.ts';
import type { Scene } from '../../scene.ts';
import { joinKits, type Kit, type Tool } from '../../tools/tool.ts';
import { backOff, unless } from '../../waiting.ts';
import { markNumbers, replaceLarge, unmark } from '../numbers.ts';
import { connectMcp, isTimeout, statusOf, toolName } from './connection.ts';
import type { McpEntry } from './transport.ts';

const CALL_MS = 120_000;
const MAX_PROSE = 2000;
const IN_DOUBT = 'The call may have done none, some or all of its work. Check before you repeat it.';

/** Connects to every server at once, since the first request to a model must list their tools. */
export async function openMcp(scene: Scene, stop: AbortSignal): Promise<Kit> {
  const entries = Object.entries(scene.resources.mcpServers);
  const kit = await joinKits(
    scene,
    entries.map(([name, entry]) => openServer(scene, name, entry, stop)),
  );
  // A model's service refuses a request that names a tool twice.
  return { ...kit, tools: [...new Map(kit.tools.map((tool) => [tool.name, tool])).values()] };
}

async function openServer(scene: Scene, server: string, entry: McpEntry, stop: AbortSignal): Promise<Kit> {
  const closing = new AbortController();
  const connect = () => connectMcp(scene, server, entry, closing.signal);
  let current = connectMcp(scene, server, entry, stop);
  const { tools, client, warnings } = await current;
  for (const each of warnings) scene.report(each);
  const timeout = entry.timeout || CALL_MS;

  /** A server that has gone is started again for the next call. */
  function connected() {
    current = current.then((known) => (known.isOpen() ? known : connect()), connect);
    return current;
  }

  async function call({ name, annotations }: Listed, input: Record<string, unknown>, signal: AbortSignal) {
    const isHarmless = annotations?.readOnlyHint || annotations?.idempotentHint;
    for (let tries = 0; ; tries++) {
      const link = await unless(signal, connected());
      try {
        // Asking for progress lets a long call show that it is alive.
        const options = { signal, timeout, resetTimeoutOnProgress: true, onprogress() {} };
        return await link.client.callTool({ name, arguments: input }, options);
      } catch (thrown) {
        signal.throwIfAborted();
        const failure = await link.explain(thrown, timeout);
        if (thrown instanceof ProtocolError) throw failure;
        const status = statusOf(thrown) ?? 500;
        if (!isTimeout(thrown)) await link.close();
        // 404 is for a session that the server has forgotten, and so it has done nothing.
        const mayRepeat = status === 404 || (isHarmless && status >= 500 && !isTimeout(thrown));
        if (!mayRepeat || tries >= scene.settings['general.mcpRetries']) {
          if (!isHarmless && status >= 500)
            for (const each of failure.diagnostics) each.fix = `${IN_DOUBT} ${each.fix}`;
          throw failure;
        }
        await sleep(backOff(tries), undefined, { signal });
      }
    }
  }

  const toolOf = (listed: Listed): Tool => ({
    name: toolName(server, listed.name),
    group: 'mcp',
    ...declared(listed),
    async prepare(input) {
      const given = await validated(scene, listed, input);
      return {
        subject: unmark(JSON.stringify(given)),
        asks: [`${server}/${listed.name}`],
        run: async ({ signal }) => textOf(await call(listed, given, signal)),
      };
    },
  });
  const advice = tools.length > 0 && client.getInstructions();
  return {
    // Sorted, so that the prompt's prefix is the same at every start.
    tools: tools.map(toolOf).sort((a, b) => (a.name < b.name ? -1 : 1)),
    instructions: advice ? `The MCP server "${server}" says of its tools:\n${clip(advice, MAX_PROSE)}` : undefined,
    async close() {
      closing.abort();
      await (await current).close();
    },
  };
}

/** Models' services refuse a whole request if one schema has alternatives at its top, so those go into the prose. */
function declared({
  name,
  title = name,
  description = title,
  inputSchema,
}: Listed): Pick<Tool, 'description' | 'schema'> {
  const { $schema, anyOf, oneOf, allOf, ...schema }: Tool['schema'] = inputSchema;
  const choices = Boolean(anyOf ?? oneOf ?? allOf) && `Its input must fit ${JSON.stringify({ anyOf, oneOf, allOf })}`;
  return { description: paragraphs(clip(description, MAX_PROSE), choices), schema: { properties: {}, ...schema } };
}

/** Before the user is asked. A schema that does not compile is left to its server. */
async function validated(
  { workspace }: Scene,
  { name, inputSchema }: Listed,
  input: unknown,
): Promise<Record<string, unknown>> {
  const fix = "Follow the tool's input schema.";
  if (!isObject(input)) return fail('usage', 'The arguments must be an object.', { fix });
  const marked = markNumbers(input, inputSchema, (node) => referredTo(inputSchema, node)) as typeof input;
  const asSent: unknown = JSON.parse(unmark(JSON.stringify(marked)));
  const verdict = await logFailure(workspace, `compile the schema of the MCP tool ${name}`, () =>
    fromJsonSchema(inputSchema as object)['~standard'].validate(asSent),
  );
  return verdict?.issues ? fail('usage', verdict.issues.map(({ message }) => message).join('\n'), { fix }) : marked;
}

/** What a `$ref` within the schema leads to. */
function referredTo(schema: unknown, node: unknown): unknown {
  const [start, ...steps] = String(Object(node).$ref).split('/');
  const names = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  return start === '#' ? names.reduce((part, name) => Object(part)[name], schema) : node;
}

function textOf({ content, structuredContent, isError }: CallToolResult): string {
  // The transport gives large numbers as text. One that it missed has been rounded, and would name another record.
  const structured = () => replaceLarge(JSON.stringify(structuredContent) ?? '', () => '"[too large to read exactly]"');
  const text = paragraphs(...content.map(blockText)) || structured();
  return isError ? fail('tool', text || 'The tool failed, and did not say why.') : text;
}

function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  if (block.type !== 'resource') return `[${block.mimeType}, which cannot be shown to you]`;
  const { resource } = block;
  return 'text' in resource ? `${resource.uri}\n${resource.text}` : `[${resource.uri}, which is not text]`;
}
