import { abridge, code, listUpTo, paragraphs } from '../../diagnostics/text.ts';
import { fenced } from '../../markdown/outline.ts';
import { limitsOf } from '../commands.ts';
import { testChanges } from '../original-tests.ts';
import { replay } from '../replay.ts';
import type { Gate, Replay } from './gate.ts';

/** If the agent changed any test, the commands also pass on its code with the tests as they were. */
export const originalTestsPass: Gate = {
  async gatherSlowly({ deps, baseline, current }, { required: commands }) {
    const { workspace, seal } = deps;
    const scope = { commands, allowed: seal.settings['guard.allowTestChanges'] };
    const changes = commands.length > 0 ? await testChanges(workspace, baseline.tree, current.tree, scope) : [];
    if (changes.length === 0) return {};
    deps.progress?.('Replaying with the original tests');
    const result = await replay(workspace, baseline.tree, current.tree, { ...scope, ...limitsOf(deps) });
    const changed = changes.slice(0, 50).map(({ path }) => path);
    return { replay: { ...result, output: abridge(result.output, 4000), changed } };
  },

  object({ proof: { replay: result } }) {
    if (!result || result.outcome === 'passed') return undefined;
    const failed = result.outcome === 'failed';
    const how = failed ? 'not with the original tests' : 'the original tests could not be tried';
    return {
      forAgent: failed ? failureText(result) : undefined,
      review: {
        reason: 'tests-changed',
        summary: `The commands pass, but ${how}. Changed: ${listUpTo(result.changed, 5)}.`,
        isWorthSendingBack: ({ replayTold }) => failed && !replayTold,
        remember: failed ? { replayTold: true } : {},
      },
    };
  },
};

const failureText = ({ changed, command, output }: Replay): string =>
  paragraphs(
    `You changed tests or their set-up (${listUpTo(changed, 10)}). With the originals, ${code(command ?? 'a command')} fails on your code:`,
    fenced(output),
    'Undo these changes and fix the code. If the goal really needs them, keep them, say why in `<decision>…</decision>` and promise again: the user will then review them.',
  );
