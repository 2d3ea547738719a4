/**
 * When a rule loads: `matching` only for its patterns, so never without any; `either` for its patterns or, without
 * any, always; `manual` when a person or the tool's own model picks it, which nobody does here.
 */
export type Mode = 'always' | 'matching' | 'either' | 'manual';

/** How one tool's front matter says when a rule loads. */
export interface RuleForm {
  /** The key that holds the patterns. */
  key: string;
  /** A key that chooses the mode, and the mode for each of its values. */
  switch?: { key: string; modes: Record<string, Mode> };
  /** The mode where no switch says otherwise. */
  mode: Mode;
}

export const RULE_FORMS = {
  paths: { key: 'paths', mode: 'either' },
  cursor: {
    key: 'globs',
    switch: { key: 'alwaysApply', modes: { true: 'always', false: 'matching' } },
    mode: 'matching',
  },
  copilot: { key: 'applyTo', mode: 'matching' },
  kiro: {
    key: 'fileMatchPattern',
    switch: { key: 'inclusion', modes: { always: 'always', fileMatch: 'matching', manual: 'manual', auto: 'manual' } },
    mode: 'always',
  },
} satisfies Record<string, RuleForm>;
