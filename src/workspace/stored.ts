// How SoloBot's own records are read and written. Each kind of record declares one codec.

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { type Diagnostic, fail, parseJson, tolerate } from '../diagnostics/diagnostic.ts';
import { statOf, statOfFile } from './read.ts';
import { appendFile, writeFile } from './write.ts';

/** The highest version that this release reads. Every record carries one, so that a later release can migrate it. */
export const FORMAT = 2;

export const isNewerFormat = ({ code }: Diagnostic): boolean => code === 'newer-format';

/** Throws only for a record from a later release, so that a writer may still replace a damaged one. */
export function refuseNewer(file: string): void {
  if (statOf(file)?.isFile()) parseVersioned(readFileSync(file, 'utf8'), file);
}

function parseVersioned(text: string, file: string): { format: unknown; stored: object } {
  const { format, ...stored } = Object(parseJson(text));
  if (format > FORMAT) {
    fail('newer-format', `A newer SoloBot wrote this file (format ${format}).`, { file, fix: 'Upgrade SoloBot.' });
  }
  return { format, stored };
}

/** How one kind of record is kept on disk. */
interface Declaration<T> {
  /** The stored shape, with a default for each key that an earlier release lacked. It is built at its first use. */
  schema(): z.ZodType<T>;
  /** With `reset`, a damaged record, or a folder in its place, reads as missing. A newer record is always refused. */
  ifDamaged: 'refuse' | 'reset';
  /** Raised only where an earlier release would misread the record, and so must refuse it. */
  format?: 1 | typeof FORMAT;
}

export function codec<T extends object>({ schema, ifDamaged, format: written = 1 }: Declaration<T>) {
  let built: z.ZodType<T> | undefined;
  function decode(text: string, file: string): T | undefined {
    const { format, stored } = parseVersioned(text, file);
    built ??= schema();
    // Most processes read a record once or twice, so compiling a parser would cost more than it saves.
    const parsed = typeof format === 'number' ? built.safeParse(stored, { jitless: true }) : undefined;
    if (parsed?.success) return parsed.data;
    if (ifDamaged === 'reset') return logReset(file);
    const [issue] = parsed?.error.issues ?? [];
    const cause = issue ? ` At ${issue.path.join('.')}: ${issue.message}.` : '';
    return fail('damaged-state', `One of SoloBot's own files is damaged, or is from a later release.${cause}`, {
      file,
      fix: 'Upgrade SoloBot, or move the file away and try again.',
    });
  }
  const encode = (record: T): string => `${JSON.stringify({ format: written, ...record })}\n`;
  return {
    decode,
    encode,
    /** Undefined if there is no such file. */
    read(file: string): T | undefined {
      const exists = ifDamaged === 'reset' ? statOf(file)?.isFile() : statOfFile(file);
      return exists ? decode(readFileSync(file, 'utf8'), file) : undefined;
    },
    write: (file: string, record: T, options?: Parameters<typeof writeFile>[2]): void =>
      writeFile(file, encode(record), options),
  };
}

/** In the log of the state folder that holds the record, since a codec knows no workspace. */
function logReset(file: string): undefined {
  const folder = /^.*[\\/]\.solobot[\\/]state(?:[\\/][^\\/]+(?=[\\/]))?/.exec(file)?.[0] ?? dirname(file);
  const entry = `${new Date().toISOString()} began a damaged record afresh: ${file}\n`;
  tolerate(['EACCES', 'EPERM', 'EROFS', 'ENOSPC'], () => appendFile(join(folder, 'solobot.log'), entry));
}

/** A schema for each field of `T`, optional ones too. Adding or renaming a field of `T` is then a type error. */
export type Shape<T> = { [Key in keyof Required<T>]: z.ZodType<T[Key]> };

/** A stored object. Unknown keys are kept, so that a later release's data survives a rewrite. */
export const object = <T extends object>(shape: Shape<T>) => z.looseObject(shape) as z.ZodType<T>;

/** One of the strings of `T`. They are given as keys, so that a missing one is a type error. */
export const oneOf = <T extends string>(values: Record<T, true>): z.ZodType<T> => z.enum(Object.keys(values) as T[]);

/** The other fields of the member of the union `T` whose `Tag` can be `Name`. */
type Variant<T, Tag extends keyof T, Name> = T extends unknown ? (Name extends T[Tag] ? Omit<T, Tag> : never) : never;

/**
 * A union whose `tag` field says which shape an object has. Unlike zod's own, it builds only the shapes that occur,
 * which keeps hooks fast, and it keeps an object with an unknown tag as it is.
 */
export function openUnion<T extends Record<Tag, string>, Tag extends string>(
  tag: Tag,
  shapes: { [Name in T[Tag]]: () => Shape<Variant<T, Tag, Name>> },
): z.ZodType<T> {
  const built = new Map<string, z.ZodType>();
  return z.looseObject({ [tag]: z.string() }).transform((stored, context) => {
    const name = stored[tag] as T[Tag];
    if (!Object.hasOwn(shapes, name)) return stored as T;
    const schema = built.get(name) ?? z.looseObject(shapes[name]());
    built.set(name, schema);
    const { data, error } = schema.safeParse(stored, { jitless: true });
    for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
    return data as T;
  });
}

/** Null, or a schema that is built only once a record has such a value. */
export const orNull = <T>(schema: () => z.ZodType<T>) => z.lazy(schema).nullable();
