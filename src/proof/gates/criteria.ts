import { checkChanges } from '../../checks/kinds.ts';
import { located } from '../../diagnostics/diagnostic.ts';
import { bullets, lines } from '../../diagnostics/text.ts';
import { commandsOf, criteriaOf } from '../../plan/plan.ts';
import { PROJECT_FILES } from '../../workspace/paths.ts';
import { findingsText } from '../texts.ts';
import type { Gate } from './gate.ts';

/** A criterion with no command needs the agent's tick. */
export const criteriaTicked: Gate = {
  gather: ({ plan }) => ({
    unticked: criteriaOf(plan)
      .filter((item) => !item.ticked && commandsOf(item).length === 0)
      .map(({ text }) => text),
  }),
  object({ proof: { unticked } }) {
    if (unticked.length === 0) return undefined;
    return {
      forAgent: lines(
        `These criteria are not ticked in ${PROJECT_FILES.goal}. Meet each, then tick it:`,
        bullets(unticked),
      ),
      forUser: unticked.map((text) => `not ticked: ${text}`),
    };
  },
};

export const criteriaChecksHold: Gate = {
  gather: async ({ deps, plan, baseline, current }) => ({
    unmet: (await checkChanges(deps.workspace, criteriaOf(plan), baseline, current)).slice(0, 20),
  }),
  object({ proof: { unmet } }) {
    if (unmet.length === 0) return undefined;
    return {
      forAgent: lines('These criteria are not met:', findingsText(unmet)),
      forUser: unmet.map((finding) => `not met: ${located(finding)}`),
    };
  },
};
