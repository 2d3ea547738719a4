import { checkChanges, endChecksOf } from '../../checks/kinds.ts';
import { located } from '../../diagnostics/diagnostic.ts';
import { bullets, code, lines, listUpTo, oneLine } from '../../diagnostics/text.ts';
import { criteriaOf, needsTick, type Plan, testNamesOf } from '../../plan/plan.ts';
import { PROJECT_FILES } from '../../workspace/paths.ts';
import type { CommandRun } from '../commands.ts';
import { findingsText } from '../texts.ts';
import type { Gate, NamedTest } from './gate.ts';

/** A criterion with no command or test needs the agent's tick. */
export const criteriaTicked: Gate = {
  gather: ({ plan }) => ({
    unticked: criteriaOf(plan)
      .filter((item) => !item.ticked && needsTick(item))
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

/** The checks of criteria, and a `require` wherever it stands. */
export const criteriaChecksHold: Gate = {
  async gather({ deps: { workspace, seal }, plan, baseline, current }) {
    const others = seal.plan.items.filter(({ section }) => section !== 'criteria');
    const items = [...criteriaOf(plan), ...endChecksOf(others)];
    return { unmet: (await checkChanges(workspace, items, baseline, current, { atEnd: true })).slice(0, 20) };
  },
  object({ proof: { unmet } }) {
    if (unmet.length === 0) return undefined;
    return {
      forAgent: lines(
        `These ${unmet.some(({ code }) => code === 'require') ? 'checks' : 'criteria'} are not met:`,
        findingsText(unmet),
      ),
      forUser: unmet.map((finding) => `not met: ${located(finding)}`),
    };
  },
};

export const hasTestChecks = (plan: Plan): boolean => plan.items.some((item) => testNamesOf(item).length > 0);

export function findNamedTests(plan: Plan, runs: CommandRun[]): NamedTest[] {
  const passed = runs
    .flatMap(({ tests }) => tests ?? [])
    .filter(({ status, isUnit }) => status === 'passed' && !isUnit);
  return [...new Set(plan.items.flatMap(testNamesOf))].map((name) => ({
    name,
    test: passed.find((test) => test.name.includes(name))?.name ?? null,
  }));
}

export const namedTestsPass: Gate = {
  object({ evidence: results, proof: { namedTests } }) {
    const open = namedTests.filter(({ test }) => test === null).map(({ name }) => code(oneLine(name, 200)));
    if (open.length === 0) return undefined;
    const isBlind = results.every(({ counts }) => counts === null);
    return {
      forAgent: lines(
        'The plan asks for a test whose name contains each of these, and none ran and passed. A tick does not replace it:',
        bullets(open),
        isBlind && 'No proof command gave a result for each test. If none can, say so in `<blocked>…</blocked>`.',
      ),
      forUser: open.map((name) => `no test named ${name} passed${isBlind ? ': no command names its tests' : ''}`),
    };
  },
};

export const draftKept: Gate = {
  gather: ({ deps: { seal } }) => ({ withdrawn: (seal.withdrawn ?? []).map(({ text }) => oneLine(text, 200)) }),
  object({ proof: { withdrawn } }) {
    if (withdrawn.length === 0) return undefined;
    const quoted = withdrawn.map((text) => `"${text}"`);
    const summary = `The agent took back what it had drafted: ${listUpTo(quoted, 3)}.`;
    return { review: { reason: 'plan-shrunk', summary, isWorthSendingBack: () => false } };
  },
};
