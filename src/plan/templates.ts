// The examples sit in comments, so a fresh plan holds no live criterion or check.

export const goalTemplate = (summary: string): string => `# Current Goal

## Summary

${summary || '<!-- What should be true when the work is over? -->'}

## Success Criteria

<!-- One checkbox each. SoloBot runs a criterion's command itself; the agent ticks the others. For example:
- [ ] Exports match the screen. \`run: npm test -- export\`
- [ ] The README explains the new option.
-->

## Scope Boundaries

<!-- Where the work may go. For example:
- Stay in the export feature. \`only: src/export/**, test/**\`
-->
`;

export const INVARIANTS_TEMPLATE = `# Core Invariants

<!-- What must hold in every loop. SoloBot enforces a bullet that carries a check, and restates the others to the agent. -->

## Must Have

<!-- For example:
- The project builds. \`run: npm run build\`
- Error messages say how to fix the problem.
-->

## Must Not

<!-- For example:
- Touch applied migrations. \`protect: db/migrations/**\`
- Leave debug output behind. \`forbid: /console\\.log/ in src/**\`
- Add packages. \`no-new-dependencies\`
-->

## Performance Constraints

<!-- For example:
- The bundle stays small. \`run: npm run size\`
-->
`;

export const DECISIONS_TEMPLATE = `# Decision Log

What was decided and why, oldest first.

---
`;

export const GITIGNORE_TEMPLATE = `# Private or volatile. Plans, rules and notes are meant to be committed.
/sessions/
/logs/
/download/
/channels/
`;
