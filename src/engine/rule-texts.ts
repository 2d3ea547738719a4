// What the agent and the user read about a broken rule, outside a loop.

import type { Finding } from '../checks/finding.ts';
import { located } from '../diagnostics/diagnostic.ts';
import { bullets, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import type { Item } from '../plan/parse.ts';
import { findingsText, findingText } from '../proof/texts.ts';

export const refusedCallText = (finding: Finding): string =>
  lines(
    "SoloBot refused this, because it would break one of the project's rules.",
    findingText(finding),
    'Do not do it by other means, and do not edit the rule.',
  );

export const questionText = (finding: Finding): string =>
  lines(`SoloBot: this would break a rule. ${located(finding)}`, finding.invariant);

export const repairText = (findings: Finding[]): string =>
  paragraphs(
    "# SoloBot: this turn broke the project's rules",
    findingsText(findings),
    'Repair that, and then finish your answer. Never undo a change that you did not make: the user, or another session, may be editing files too. Undo yours by editing: `git checkout`, `restore`, `stash` and `clean` would also discard what the user has not committed. If the user asked for this very change, leave it and tell them which rule it breaks.',
  );

const SHOWN = 5;

function listed(heading: string, items: string[]): string | false {
  const rest = items.length > SHOWN ? [`and ${items.length - SHOWN} more`] : [];
  return items.length > 0 && lines(heading, bullets([...items.slice(0, SHOWN), ...rest]));
}

export const brokenNotice = (findings: Finding[]): string | false =>
  listed(
    'SoloBot: the turn has ended with rules broken.',
    findings.map((finding) => lines(oneLine(located(finding), 300), oneLine(finding.invariant ?? '', 300))),
  );

export const warningsNotice = (findings: Finding[]): string | false =>
  listed(
    'SoloBot could not check every rule.',
    findings.map((finding) => lines(oneLine(located(finding), 300), finding.fix?.replace('For the user: ', ''))),
  );

export const droppedNotice = (items: Item[]): string | false =>
  listed(
    'SoloBot: this turn took these checks out of their files. Put them back, or they end with your next message.',
    items.map(({ text, file }) => `${oneLine(text, 200)} (${file})`),
  );
