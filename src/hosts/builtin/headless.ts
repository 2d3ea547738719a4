import { type AgentError, type Client, callLine, callText } from '../shared/headless.ts';

interface Event {
  type: string;
  agent?: string;
  text: string;
  tokens: number;
  tool: string;
  subject: string;
  outcome: string;
  status?: number;
  kind?: AgentError['kind'];
  resetAt?: number;
}

export const builtinClient: Client = {
  reportsCost: false,
  headless: ['cli', '--events', '--print=-'],
  unrestricted: ['--skip-permissions'],
  permissionFlags: [],
  allow: ({ commands }) => ({ args: commands.map((command) => `--allow-command=${command}`) }),
  reader: (turn) => ({
    event({ type, agent, text, tokens, tool, subject: command, outcome, status, kind, resetAt }: Event) {
      if (type === 'reply') Object.assign(turn, { begun: true, tokens: turn.tokens + tokens });
      if (type === 'finished') Object.assign(turn, { message: text, finished: true });
      if (type === 'failed') turn.error = { text, status, kind, resetAt };
      if (outcome === 'denied') turn.denied.push(callText(tool, { command }));
      if (type === 'call') return callLine(tool, { command });
      if (type === 'notice') return `${text}\n`;
      if (type === 'text') turn.message += agent ? '' : text;
      if (type !== 'reply' || !turn.message) return undefined;
      const said = `${turn.message}\n`;
      turn.message = '';
      return said;
    },
  }),
};
