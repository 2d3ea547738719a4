import { isAbsolute } from 'node:path';
import type { Finding } from '../checks/finding.ts';
import { lines, printable } from '../diagnostics/text.ts';

const LEVELS = { error: 'error', warning: 'warning', info: 'notice' };

const escapeData = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string) => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** A finding as one line that GitHub Actions shows on the diff. `prefix` leads from the repository to the project. */
export function annotation({ severity, code, message, file, line, fix, invariant }: Finding, prefix: string): string {
  const place = file && !isAbsolute(file) ? { file: prefix + file, line } : {};
  const properties = Object.entries({ ...place, title: `SoloBot ${code}` })
    .flatMap(([name, value]) => (value ? [`${name}=${escapeProperty(`${value}`)}`] : []))
    .join(',');
  return `::${LEVELS[severity]} ${properties}::${escapeData(printable(lines(message, invariant, fix)))}`;
}
