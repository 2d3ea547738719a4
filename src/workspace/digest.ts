import { createHash } from 'node:crypto';

/** A short fingerprint that is safe as a file name. */
export const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 24);
