import type { MemoryPath } from './locations.ts';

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
  /** Where the patterns are written; null for a nested file, which has none of its own. */
  line: number | null;
  matches(projectRelativePath: string): boolean;
}

export interface Source extends SourceRef {
  body: string;
  /** Absent for what always loads. */
  scope?: Scope;
  /** The file that imports it. */
  importer?: string;
  /** Where it, or the first file that imports it, was found. */
  origin: MemoryPath;
}

/** A file in one of memory's places that never loads. */
export interface Idle {
  file: string;
  tier: Tier;
  why: string;
  /** It may not even be opened. */
  unread?: boolean;
}

export const byTier = (a: { tier: Tier }, b: { tier: Tier }): number => TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier);
