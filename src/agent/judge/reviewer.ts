// `solobot cli --review`: the built-in agent as a reviewer. It has the tools that read, no memory and no session.

import type { ModelMessage, ToolResultPart } from 'ai';
import type * as z from 'zod';
import type { Outcome } from '../../commands/command.ts';
import { diagnose, fail, formatDiagnostics, located } from '../../diagnostics/diagnostic.ts';
import { abridge } from '../../diagnostics/text.ts';
import type { REVIEW_REPLY } from '../../proof/reviewer/ask.ts';
import type { Caller } from '../../workspace/caller.ts';
import { sceneOf } from '../agent.ts';
import { placesOf } from '../files/places.ts';
import { readTool } from '../files/read.ts';
import { searchTools } from '../files/search.ts';
import { connect, type ToolCall } from '../models/ask.ts';
import { findModel } from '../models/catalog.ts';
import type { Scene } from '../scene.ts';
import type { Tool, Use } from '../tools/tool.ts';
import { ANSWER_NOW, REVIEWER } from './texts.ts';

const MAX_REPLIES = 30;
/** Characters. */
const MAX_RESULT = 30_000;

/** The tokens are reported even if the model fails or `signal` fires. */
export async function review(
  caller: Caller,
  { folder, model, prompt, signal }: { folder: string; model?: string; prompt: string; signal: AbortSignal },
): Promise<Outcome> {
  const scene = sceneOf(caller.workspace, { show() {} });
  const asker = connect(scene, findModel(scene, model));
  const tools = readingTools(scene, folder);
  const use: Use = { caller, signal, delegate: () => fail('usage', 'A reviewer has no subagents.') };
  const messages: ModelMessage[] = [{ role: 'user', content: prompt }];
  let tokens = 0;
  const outcome = (text: string, problem: string | null) => ({
    data: { text, tokens, problem } satisfies z.output<typeof REVIEW_REPLY>,
    text,
  });
  try {
    for (let replies = 1; replies <= MAX_REPLIES; replies++) {
      if (replies === MAX_REPLIES) messages.push({ role: 'user', content: ANSWER_NOW });
      const answer = await asker.ask({ system: REVIEWER, messages, tools, signal });
      tokens += answer.tokens;
      if (answer.calls.length === 0) return outcome(answer.text, null);
      const content = await Promise.all(answer.calls.map((call) => resultOf(call, tools, use)));
      messages.push(answer.message, { role: 'tool', content });
    }
    return outcome('', `It was still reading after ${MAX_REPLIES} replies.`);
  } catch (thrown) {
    return outcome('', signal.aborted ? 'It was stopped.' : diagnose(thrown).map(located).join(' '));
  }
}

/** They reach `folder` and nothing else, whatever the settings open to the worker. */
function readingTools({ workspace, settings, resources, report }: Scene, folder: string): Tool[] {
  const places = placesOf({
    workspace: { ...workspace, root: folder, system: { ...workspace.system, cwd: folder } },
    settings: { ...settings, 'general.sandboxMode': true, 'general.sandboxAllowUserHome': false },
    resources: { ...resources, mountPools: {} },
    report,
  });
  return [readTool(places), ...searchTools(places)];
}

async function resultOf({ id, name, input }: ToolCall, tools: Tool[], use: Use): Promise<ToolResultPart> {
  const run = async () => {
    const tool = tools.find((each) => each.name === name) ?? fail('usage', `There is no tool "${name}".`);
    const given = await (await tool.prepare(input)).run(use);
    return typeof given === 'string' ? given : given.text;
  };
  const text = await run().catch((thrown) => formatDiagnostics(diagnose(thrown)));
  const value = abridge(text, MAX_RESULT) || '(no output)';
  return { type: 'tool-result', toolCallId: id, toolName: name, output: { type: 'text', value } };
}
