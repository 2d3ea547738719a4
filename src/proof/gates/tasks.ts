import { bullets, lines, oneLine } from '../../diagnostics/text.ts';
import { readSpec } from '../../plan/specs/spec.ts';
import { openTasks } from '../../plan/specs/tasks.ts';
import type { Gate } from './gate.ts';

export const tasksDone: Gate = {
  gather({ deps: { workspace, seal } }) {
    const open = seal.spec ? openTasks(readSpec(workspace, seal.spec).tasks, seal.spec.withOptional) : [];
    return { openTasks: open.slice(0, 10).map(({ text }) => oneLine(text, 200)) };
  },
  object({ proof: { openTasks: open } }) {
    if (open.length === 0) return undefined;
    return {
      forAgent: lines('Required tasks are still open, such as:', bullets(open)),
      forUser: open.slice(0, 3).map((text) => `still open: ${text}`),
    };
  },
};
