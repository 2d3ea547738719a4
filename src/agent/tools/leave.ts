import { type AllowRule, allows, parseRule } from '../../config/allow-rules.ts';
import type { Scene, Screen } from '../scene.ts';
import type { Call, Tool } from './tool.ts';

export type Leave = (tool: Tool, call: Call, agent?: string, reason?: string) => Promise<boolean>;

/**
 * Decides whether a call may run: by a rule in the settings or in `allow`, as one of `commands`, else by asking the user.
 * A call that the engine has a `reason` against is always asked about.
 */
export function leaveGiver({ settings }: Scene, screen: Screen, allow: string[], commands: string[] = []): Leave {
  const rules: AllowRule[] = [...settings['permission.allow'], ...allow].map(parseRule);
  const repeatable = new Set<string>();
  return async ({ name, group = name }, { subject, edits = [], asks }, agent, reason) => {
    if (reason) return ((await screen.approve?.({ tool: name, subject, edits, agent, reason })) ?? 'no') !== 'no';
    const parts = asks ?? (settings['general.hitlEnabled'] && edits.length > 0 ? [subject] : undefined);
    const same = JSON.stringify([name, subject, edits]);
    if (!parts || repeatable.has(same) || allows(rules, [name, group], parts)) return true;
    if (name === 'bash' && commands.includes(subject.trim())) return true;
    const answer = (await screen.approve?.({ tool: name, subject, edits, agent })) ?? 'no';
    if (answer === 'again') repeatable.add(same);
    if (answer === 'always') rules.push({ tool: name });
    return answer !== 'no';
  };
}
