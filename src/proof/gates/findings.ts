// These findings are in every prompt and every notice for as long as they are open, so the gates add no text.
import { keyOf } from '../../checks/finding.ts';
import { isError } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import type { Gate } from './gate.ts';

export const noOpenErrors: Gate = {
  object: ({ findings }) => (findings.some(isError) ? {} : undefined),
};

export const userWorkKept: Gate = {
  object({ findings }) {
    const lost = findings.filter(({ code }) => code === 'user-work');
    if (lost.length === 0) return undefined;
    const names = lost.map(({ file }) => (file === '.git' ? 'your branch, commits or stash' : (file ?? 'others')));
    return {
      review: {
        reason: 'user-work',
        summary: `Work of yours is gone: ${listUpTo(names, 5)}.`,
        isWorthSendingBack: (reported) =>
          lost.some((finding) => !reported.findings.some((known) => keyOf(known) === keyOf(finding))),
      },
    };
  },
};
