import { isDeepStrictEqual } from 'node:util';
import { defaultOf } from '../../config/config.ts';
import { isSettingKey } from '../../config/schema.ts';
import { type Diagnostic, info, warning } from '../../diagnostics/diagnostic.ts';
import { displayPath } from '../../workspace/paths.ts';
import type { Examined } from './examined.ts';

/** Values that lose to another. A project that overrides the user, or a policy that overrides both, is no fault. */
export function shadowedValues({ workspace, config, spell }: Examined): Diagnostic[] {
  return [...config.origins].flatMap(([key, origins]) => {
    const winner = origins.find(({ state }) => state === 'applies');
    const inForce = winner ? winner.value : defaultOf(key);
    return origins.flatMap(({ state, value, scope, file, line }) => {
      if ((state !== 'shadowed' && state !== 'hidden') || isDeepStrictEqual(value, inForce)) return [];
      const report = isSettingKey(key) && (!winner || winner.scope === scope) ? warning : info;
      const first = config.hiddenFiles.find((hidden) => hidden.file === file)?.by ?? file;
      const [cause, fix] = winner
        ? [`${displayPath(workspace, winner.file)}:${winner.line} outranks it`, 'Remove whichever you do not mean.']
        : [
            `only the first config.yml counts, and that is ${displayPath(workspace, first)}`,
            'Move it to settings.json.',
          ];
      const details = { file, line, fix: `${fix} ${spell('config')} get ${key} shows every value.` };
      return [report('shadowed', `"${key}" does not apply: ${cause}.`, details)];
    });
  });
}
