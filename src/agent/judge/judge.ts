import type { Outcome } from '../../commands/command.ts';
import { fail, parseJson } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { CASE, VERDICT } from '../../proof/judge.ts';
import { fitted } from '../../proof/opinion.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { sceneOf } from '../agent.ts';
import { connect } from '../models/ask.ts';
import { findModel } from '../models/catalog.ts';
import { caseText, JUDGE } from './texts.ts';

/** Characters. */
const MAX_DIFF = 60_000;

/** Answers the guard's case with one request. The model gets no tools, and no session is kept. */
export async function judge(workspace: Workspace, name: string | undefined, json: string): Promise<Outcome> {
  const given = CASE.safeParse(parseJson(json)).data ?? fail('usage', 'The input is no case for the judge.');
  const scene = sceneOf(workspace, { show() {} });
  const model = findModel(scene, name);
  // A character of Chinese can be a token, and the goal and the answer need room too.
  const patches = fitted(given.patches, Math.min(MAX_DIFF, model.contextLength * 0.75));
  const { text } = await connect(scene, model).ask({
    system: JUDGE,
    messages: [{ role: 'user', content: caseText({ ...given, patches }) }],
  });
  return { data: verdictIn(text), text: '' };
}

/** Models think aloud before their JSON, and put it in a fence. */
function verdictIn(text: string) {
  const start = [...text.matchAll(/\{\s*"findings"/g)].at(-1)?.index;
  return (
    VERDICT.safeParse(parseJson(text.slice(start, text.lastIndexOf('}') + 1))).data ??
    fail('judge', `Its reply is not the JSON that was asked for: ${oneLine(text, 100)}`, {
      fix: 'Name a stronger model in guard.judge.',
    })
  );
}
