// Findings and failed commands, as the agent reads them.
import type { Finding } from '../checks/finding.ts';
import { located } from '../diagnostics/diagnostic.ts';
import { bullets, clip, code, count, lines, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import { fenced } from '../markdown/outline.ts';
import { verdictOf } from '../process/run.ts';
import { isAccepted, type ProofResult } from './commands.ts';
import type { FailingTest } from './failures.ts';

const SHOWN_FINDINGS = 12;

const SHOWN_FAILURES = 3;

const SHOWN_TESTS = 8;

/** Failures first, each with its message and place, and passes as a count. Raw output only where no test is to blame. */
export function failuresText(results: ProofResult[], { atStart = false } = {}): string {
  const failed = results.filter((result) => !isAccepted(result));
  return paragraphs(
    ...failed.map((result, index) => {
      const { command, counts, failing, output } = result;
      const tests = failing.filter(({ wholeCommand, waived }) => !wholeCommand && !waived);
      const [own, old] = [tests.filter((test) => !test.old), tests.filter((test) => test.old)];
      const whole = failing.find(({ wholeCommand }) => wholeCommand);
      const tally = counts && `: ${count(counts.failed, 'test')} failed, ${counts.passed} passed`;
      return lines(
        `${code(command)} ${verdictOf(result)}${tally ?? ''}.${whole?.old && !atStart ? ' It failed at the start too.' : ''}`,
        whole && failing.some(({ waived }) => waived) && whole.message,
        own.length > 0 && lines('These are new failures:', fenced(failingText(own))),
        old.length > 0 && lines(!atStart && 'These failed at the start too:', fenced(failingText(old))),
        (whole || failing.length === 0) && index < SHOWN_FAILURES && output && fenced(output),
      );
    }),
  );
}

export function failingText(tests: FailingTest[]): string {
  const shown = tests.slice(0, SHOWN_TESTS);
  const rest = tests.slice(SHOWN_TESTS).map(({ test }) => oneLine(test, 100));
  return paragraphs(
    ...shown.map(({ test, place, message }) =>
      lines(`${oneLine(test, 200)}${place ? ` (${place})` : ''}`, message?.replace(/^(?=.)/gm, '  ')),
    ),
    rest.length > 0 && `Also: ${listUpTo(rest, 10)}`,
  );
}

export function findingsText(findings: Finding[]): string {
  const shown = findings.slice(0, SHOWN_FINDINGS);
  const more = findings.length > shown.length && '- …and more, which are listed once these are repaired.';
  return lines(bullets(shown.map(findingText)), more);
}

export function findingText(finding: Finding): string {
  const { invariant, fix, code } = finding;
  return lines(`[${code}] ${located(finding)}`, invariant && `Rule: ${clip(invariant, 400)}`, fix);
}
