import type { Host } from '../host.ts';
import { answerHook } from './hook.ts';

export const claude: Host = {
  title: 'Claude Code',
  answerHook,
  additions: () => [],
  remainingSteps: () => ['Install the plugin as docs/claude-code.md says.'],
};
