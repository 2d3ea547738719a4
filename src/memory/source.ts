/** Highest priority first. */
export const TIERS = [
  'policy',
  'user-memory',
  'user-rule',
  'project-memory',
  'project-rule',
  'agent',
  'code',
  'note',
] as const;
export type Tier = (typeof TIERS)[number];

export interface SourceRef {
  /** A digest of the body, so sources with equal bodies share it. */
  id: string;
  /** As people read it. */
  path: string;
  /** Absolute. */
  file: string;
  tier: Tier;
}

/** The files that a path rule is for. */
export interface Scope {
  patterns: string[];
  matches(projectRelativePath: string): boolean;
}

export interface Source extends SourceRef {
  body: string;
  /** Absent for what always loads. */
  scope?: Scope;
}
