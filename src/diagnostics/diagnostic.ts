export type Severity = 'error' | 'warning' | 'info';

/** Something that the user should know, in the one shape that every face prints. */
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
