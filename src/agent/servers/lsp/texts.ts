// What a language server says, as a model reads it.
import type { Diagnostic, Location, LocationLink } from 'vscode-languageserver-protocol';
import { tolerate, UNREADABLE } from '../../../diagnostics/diagnostic.ts';
import { lines, oneLine } from '../../../diagnostics/text.ts';
import { readText } from '../../../workspace/read.ts';
import { destination, type Places } from '../../files/places.ts';
import { fileOf } from './documents.ts';

const MAX_PROBLEMS = 20;
const MAX_LOCATIONS = 100;
const SEVERITIES = ['error', 'warning'];

const more = (total: number, limit: number) => total > limit && `[${total - limit} more]`;

/** Errors, then warnings. Hints are left out. */
export function problemsText(shown: string, diagnostics: Diagnostic[]): string {
  const problems = diagnostics
    .map(({ severity, ...rest }) => ({ ...rest, severity: severity ?? 1 }))
    .filter(({ severity }) => severity <= SEVERITIES.length)
    .sort((a, b) => a.severity - b.severity || a.range.start.line - b.range.start.line);
  return lines(
    ...problems.slice(0, MAX_PROBLEMS).map(({ range: { start }, severity, message }) => {
      const said = oneLine(typeof message === 'string' ? message : message.value, 400);
      return `${shown}:${start.line + 1}:${start.character + 1} ${SEVERITIES[severity - 1]}: ${said}`;
    }),
    more(problems.length, MAX_PROBLEMS),
  );
}

/** Each place with its line, where the file tools could read that too. */
export function locationsText(places: Places, found: (Location | LocationLink)[]): string {
  const described = found.slice(0, MAX_LOCATIONS).map((each) => {
    const [uri, { start }] = 'uri' in each ? [each.uri, each.range] : [each.targetUri, each.targetSelectionRange];
    const file = fileOf(uri);
    const text =
      file &&
      tolerate([...UNREADABLE, 'file-system'], () => (places.mayRead(destination(file)) ? readText(file) : undefined));
    const line = oneLine(text?.split('\n')[start.line] ?? '', 200);
    return `${file ? places.show(file) : uri}:${start.line + 1}${line && `: ${line}`}`;
  });
  return lines(...described, more(found.length, MAX_LOCATIONS));
}
