// Findings and failed commands, as the agent reads them.
import type { Finding } from '../checks/finding.ts';
import { located } from '../diagnostics/diagnostic.ts';
import { bullets, clip, code, lines, paragraphs } from '../diagnostics/text.ts';
import { fenced } from '../markdown/outline.ts';
import { verdictOf } from '../process/run.ts';
import type { ProofResult } from './commands.ts';

const SHOWN_FINDINGS = 12;

const SHOWN_FAILURES = 3;

export function failuresText(evidence: ProofResult[]): string {
  const failed = evidence.filter(({ passed }) => !passed);
  return paragraphs(
    ...failed.map((result, index) =>
      lines(
        `${code(result.command)} ${verdictOf(result)}.`,
        index < SHOWN_FAILURES && result.output && fenced(result.output),
      ),
    ),
  );
}

export function findingsText(findings: Finding[]): string {
  const shown = findings.slice(0, SHOWN_FINDINGS);
  const more = findings.length > shown.length && '- …and more, which are listed once these are repaired.';
  return lines(bullets(shown.map(findingText)), more);
}

export function findingText(finding: Finding): string {
  const { invariant, fix, code } = finding;
  return lines(`[${code}] ${located(finding)}`, invariant && `Plan: ${clip(invariant, 400)}`, fix);
}
