import { chooseAgent } from '../../commands/agent-choice.ts';
import type { Input, Outcome } from '../../commands/command.ts';
import { checksOf, previewMessage } from '../../commands/start-message.ts';
import { openRequests } from '../../commands/trust.ts';
import { untrustedWarning } from '../../config/trust.ts';
import { attempt, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { paragraphs } from '../../diagnostics/text.ts';
import { anchorText, continuationText, handoverText } from '../../loop/prompts.ts';
import type { Seal } from '../../plan/seal.ts';
import type { Caller } from '../../workspace/caller.ts';
import { firstDecisions } from '../loop.ts';
import { freshPrompt } from '../memory.ts';

/** `--dry-run`: the checks and the first prompt, less the results of the commands. Writes nothing and runs nothing. */
export async function preview(caller: Caller, input: Input, seal: Seal, notes: Diagnostic[]): Promise<Outcome> {
  const { workspace, session } = caller;
  const named = input.flags.agent ?? input.flags['agent-cmd'];
  const choose = () => chooseAgent(caller, input, seal.settings, null);
  const agent = named ? choose() : (attempt([], choose) ?? null);
  const first = { iteration: 0, maxIterations: seal.settings['loop.maxIterations'], findings: [], spec: null };
  const decisions = firstDecisions(workspace, seal);
  const { text: prompt } = await freshPrompt(
    { ...caller, session: session && { ...session, host: agent && 'name' in agent ? agent.name : undefined } },
    paragraphs(
      handoverText(null),
      anchorText(seal, { plan: seal.plan, decisions }, []),
      continuationText(first, seal, [], seal.spec),
    ),
    seal.prompt,
  );
  return {
    data: { agent, prompt, commands: seal.commands.map(({ command }) => command), checks: checksOf(seal) },
    text: paragraphs(previewMessage(caller, seal, agent), 'The first prompt:', prompt),
    diagnostics: [...notes, ...openRequests(workspace).map(untrustedWarning)],
  };
}
