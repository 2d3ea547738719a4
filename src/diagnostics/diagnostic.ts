export type Severity = 'error' | 'warning' | 'info';

/** Something that the user should know, in the one shape that every interface prints. */
export interface Diagnostic {
  severity: Severity;
  code: string;
  message: string;
  file: string | null;
  line: number | null;
  fix: string | null;
}

export interface Details {
  file?: string | null;
  line?: number | null;
  fix?: string | null;
}

const ofSeverity =
  (severity: Severity) =>
  (code: string, message: string, { file = null, line = null, fix = null }: Details = {}): Diagnostic => ({
    severity,
    code,
    message,
    file,
    line,
    fix,
  });

export const error = ofSeverity('error');
export const warning = ofSeverity('warning');
export const info = ofSeverity('info');

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.severity === 'error';

/** `file:line: message` */
export function located({ file, line, message }: Diagnostic): string {
  return file ? `${file}${line ? `:${line}` : ''}: ${message}` : message;
}

export function formatDiagnostic(diagnostic: Diagnostic): string {
  return `${diagnostic.severity}: ${located(diagnostic)}${diagnostic.fix ? `\n  fix: ${diagnostic.fix}` : ''}`;
}

export const formatDiagnostics = (diagnostics: Diagnostic[]): string => diagnostics.map(formatDiagnostic).join('\n');

/** The one error that SoloBot throws on purpose. The command line prints its diagnostics and exits 2. */
export class Failure extends Error {
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    super(formatDiagnostics(diagnostics));
    this.diagnostics = diagnostics;
  }
}

export function fail(code: string, message: string, details?: Details): never {
  throw new Failure([error(code, message, details)]);
}

export const errorCode = (thrown: unknown): string | undefined => (thrown as NodeJS.ErrnoException | undefined)?.code;

const SYSTEM_ERRORS: Record<string, { cause: string; fix: string }> = {
  EACCES: { cause: 'Permission denied.', fix: 'Give your user access to it and to its folder.' },
  // Windows says this of a file that is in use, too.
  EPERM: {
    cause: 'The system does not permit this.',
    fix: 'Close any program that has it open, or give your user access to it and to its folder.',
  },
  EBUSY: { cause: 'Another program is using this.', fix: 'Close that program and try again.' },
  EROFS: { cause: 'The file system is read-only.', fix: 'Work in a folder that can be written.' },
  ENOSPC: { cause: 'The disk is full.', fix: 'Free some space and try again.' },
  EDQUOT: { cause: 'The disk quota is used up.', fix: 'Free some space and try again.' },
  EFBIG: { cause: 'The system allows no file this large.', fix: 'Raise the limit on file size (ulimit -f).' },
  ELOOP: { cause: 'This link leads back to itself.', fix: 'Remove the link or point it at a file.' },
  EISDIR: { cause: 'This is a folder, and a file was expected.', fix: 'Rename or remove the folder.' },
  ENOTDIR: { cause: 'Part of this path is a file, and a folder was expected.', fix: 'Rename or remove that file.' },
};

/** Whatever was thrown, as diagnostics. */
export function diagnose(thrown: unknown): Diagnostic[] {
  if (thrown instanceof Failure) return thrown.diagnostics;
  const known = SYSTEM_ERRORS[errorCode(thrown) ?? ''];
  if (known)
    return [error('file-system', known.cause, { file: (thrown as NodeJS.ErrnoException).path, fix: known.fix })];
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return [error('internal', `SoloBot failed: ${message}`, { fix: 'Try again, and report it if it happens again.' })];
}

/** Runs one step among many: its failure joins `diagnostics`, and the other steps go on. */
export function attempt<T>(diagnostics: Diagnostic[], step: () => T): T | undefined {
  try {
    return step();
  } catch (thrown) {
    diagnostics.push(...diagnose(thrown));
    return undefined;
  }
}

/** Whether this is a system error such as `ENOENT`, or a `Failure` such as `encoding`, with one of these codes. */
export const hasCode = (thrown: unknown, codes: string[]): boolean =>
  thrown instanceof Failure
    ? thrown.diagnostics.some(({ code }) => codes.includes(code))
    : codes.includes(errorCode(thrown) ?? '');

/** The codes of a path that cannot be reached, and of a file that cannot be read as text. */
export const UNREADABLE = [
  ...['ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'EPERM', 'EBUSY', 'ELOOP', 'ENAMETOOLONG'],
  ...['not-a-file', 'encoding', 'too-large'],
];

/** For a probe: undefined if it fails with one of these codes. Any other error is thrown. */
export function tolerate<T>(codes: string[], step: () => T): T | undefined {
  try {
    return step();
  } catch (thrown) {
    if (hasCode(thrown, codes)) return undefined;
    throw thrown;
  }
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return undefined;
    throw thrown;
  }
}
