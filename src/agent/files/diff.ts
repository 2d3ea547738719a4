import { createPatch, FILE_HEADERS_ONLY } from 'diff';

/** Undefined if it takes too long: a diff of two unrelated files takes quadratic time, and nobody reads it. */
export const diffOf = (file: string, before: string, after: string): string | undefined =>
  createPatch(file, before, after, undefined, undefined, {
    context: 3,
    timeout: 1000,
    headerOptions: FILE_HEADERS_ONLY,
  });
