import { diagnose, fail, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { abridge, paragraphs } from '../diagnostics/text.ts';
import { writeLog } from '../workspace/log.ts';
import type { Voice } from './conversation.ts';
import type { ToolCall } from './models/ask.ts';
import type { Outcome } from './scene.ts';
import { deniedText } from './texts.ts';
import type { Call, Tool, Use } from './tools/tool.ts';

/** Each tool bounds its own output with advice; this holds for those that cannot. */
const MAX_RESULT = 50_000;

interface Result {
  text: string;
  outcome: Outcome;
  diff?: string;
  remarks?: string;
}

/** Takes one call past validation, the engine and the user, and runs it. Its failure is a result. Gives what the engine has to add. */
export async function makeCall(voice: Voice, use: Use, { id, name, input }: ToolCall): Promise<string | undefined> {
  let subject = '';
  let context: string | undefined;
  const result = await (async (): Promise<Result> => {
    const tool = toolNamed(voice, name, input);
    refuseRounded(input, '');
    const call = await tool.prepare(input);
    subject = call.subject;
    voice.show({ type: 'call', tool: name, subject });
    const { touches = [], edits = [], shell } = call;
    const canAsk = voice.stage.screen.approve !== undefined;
    const reply = await voice.tell({ type: 'tool', touches, edits, shell, canAsk });
    context = reply.context;
    return reply.deny ? { text: reply.deny, outcome: 'failed' } : run(voice, use, tool, call, reply.ask);
  })().catch((thrown): Result => {
    use.signal.throwIfAborted();
    return { text: formatDiagnostics(diagnose(thrown)), outcome: 'failed' };
  });
  const text = abridge(result.text, MAX_RESULT) || '(no output)';
  voice.history.add({ type: 'result', id, tool: name, text, failed: result.outcome !== 'done' });
  voice.show({ ...result, type: 'result', tool: name, subject, text });
  return context;
}

function toolNamed({ tools }: Voice, name: string, input: unknown): Tool {
  const tool = tools.find((each) => each.name === name);
  const fix = `Use one of ${tools.map((each) => each.name).join(', ')}.`;
  if (!tool) return fail('usage', `There is no tool "${name}".`, { fix });
  if (typeof input !== 'string') return tool;
  return fail('usage', 'The arguments are not valid JSON.', {
    fix: 'Send them again. If they were long, send less at a time.',
  });
}

/** The model's JSON has been parsed by now, so such a number has lost digits, and as an id would name another record. */
function refuseRounded(value: unknown, place: string): void {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    fail('usage', `"${place}" is too large to pass as a number without rounding, so the call was not made.`, {
      fix: 'Pass it as a string: it is sent as a number where the schema says so. Copy the digits from their source, since this call now shows them rounded.',
    });
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [name, part] of Object.entries(value)) refuseRounded(part, place ? `${place}.${name}` : name);
}

/** With a `reason`, the user is asked whatever the allow rules say. */
async function run({ stage, agent }: Voice, use: Use, tool: Tool, call: Call, reason?: string): Promise<Result> {
  const { edits = [], asks } = call;
  const allowed = await stage.leave(tool, call, agent, reason);
  use.signal.throwIfAborted();
  if (!allowed) return { text: paragraphs(reason, deniedText(stage.screen.approve !== undefined)), outcome: 'denied' };
  if (asks || edits.length > 0) await stage.beforeChange();
  const given = await call.run(use);
  const { text, diff } = typeof given === 'string' ? { text: given, diff: undefined } : given;
  const logProblem = (thrown: unknown) =>
    void writeLog(stage.scene.workspace, `could not check an edited file: ${formatDiagnostics(diagnose(thrown))}`);
  const found = await Promise.all(
    edits.flatMap(({ path }) => stage.kits.map((kit) => kit.afterEdit?.(path, use.signal).catch(logProblem))),
  );
  const remarks = paragraphs(...found) || undefined;
  return { text: paragraphs(text, remarks), outcome: 'done', diff, remarks };
}
