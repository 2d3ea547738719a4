export const KIRO_TASKS = '.kiro/specs/export/tasks.md';
export const KIRO_REQUIREMENTS = '.kiro/specs/export/requirements.md';

export const KIRO = {
  [KIRO_REQUIREMENTS]: `# Requirements Document

## Introduction

Reports can be saved as CSV.

## Requirements

### Requirement 1

**User Story:** As an analyst, I want a file, so that I can chart it.

#### Acceptance Criteria

1. WHEN a field holds a comma THEN the encoder SHALL quote it
2. WHEN a field is empty THEN the encoder SHALL write nothing

### Requirement 2: Download

#### Acceptance Criteria

1. WHEN the user clicks Export THEN the server SHALL send the file
2. WHEN the report is huge THEN the server SHALL stream it
`,
  [KIRO_TASKS]: `# Implementation Plan

- [ ] 1. Encoder
  - [ ] 1.1 Write the row encoder
    - Cover embedded newlines
    - _Requirements: 1.1_
  - [ ]* 1.2 Property test for the encoder
    - **Validates: Requirements 1.1-1.2**

- [ ] 2. Add the endpoint
  - _需求：2.1_
`,
};

/** A shell line that ticks the tasks with these numbers. */
export const tick = (file, ...numbers) =>
  numbers
    .map(
      (number) =>
        `sed -i.bak -E 's/\\[.\\](\\*? ${number.replaceAll('.', '\\.')}\\.? )/[x]\\1/' ${file} && rm ${file}.bak`,
    )
    .join(' && ');

/** The task of each iteration of a loop. */
export const handedOut = ({ prompts }) => prompts.map((prompt) => /## Next task.*\n(.*)/.exec(prompt)?.[1]);

/** An OpenSpec schema whose proposal is `brief.md`. */
export const schemaTracking = (tracks) => `name: lean
version: 1
artifacts:
  - id: brief
    generates: brief.md
    description: Why
    template: brief.md
  - id: tasks
    generates: "${tracks}"
    description: Steps
    template: tasks.md
apply:
  requires: [tasks]
  tracks: "${tracks}"
  instruction: Write the test first.
`;
