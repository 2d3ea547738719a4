import type { Settings } from '../../config/schema.ts';
import { type Diagnostic, info } from '../../diagnostics/diagnostic.ts';
import { some } from '../../diagnostics/text.ts';
import { dormantDialects } from '../../memory/memory.ts';
import type { Caller } from '../../workspace/caller.ts';
import { displayPath } from '../../workspace/paths.ts';

/** Mentions other tools' files that SoloBot could read. Leaving them off is a choice, so this never warns. */
export function dialectsOff({ workspace, spell }: Caller, settings: Settings, projectFiles: string[]): Diagnostic[] {
  const dormant = dormantDialects(workspace, settings, projectFiles);
  if (dormant.length === 0) return [];
  const found = dormant.map(({ dialect, files }) => {
    const paths = files.map(({ file }) => displayPath(workspace, file));
    return `${dialect} (${some(paths, 3)})`;
  });
  const all = [...settings['memory.dialects'], ...dormant.map(({ dialect }) => dialect)];
  return [
    info('dialect-off', `These dialects have files here but are off: ${found.join('; ')}.`, {
      fix: `To read them too, run: ${spell('config')} set memory.dialects ${all.join(',')} --scope workspace`,
    }),
  ];
}
