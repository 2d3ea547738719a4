import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { oneLine } from '../../diagnostics/text.ts';
import { isPerMinute, willNotReset } from '../../loop/service-limits.ts';
import type { HostAgent } from '../../loop/state.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** What a client's output has said so far about one headless run. */
export interface Turn {
  /** The agent's latest message. */
  message: string;
  /** The model has answered, so the agent may have done something. */
  begun: boolean;
  /** The client said that the agent had finished. Its exit code proves nothing. */
  finished: boolean;
  /** All that went in, cached or not, and all that came out, reasoning included. */
  tokens: number;
  /** US dollars. */
  cost: number;
  /** The last error, unless the client has got past it. */
  error: {
    text: string;
    status?: number;
    /** Given by a client that has read the service's whole answer. */
    kind?: AgentError['kind'];
    /** In milliseconds since the epoch. */
    resetAt?: number;
    /** The client is waiting it out by itself. */
    waiting?: boolean;
    /** The client would go on trying in vain, and is to be stopped. */
    futile?: boolean;
  } | null;
  /** The tool calls that the host's permissions refused. A hook's refusal is not one. */
  denied: string[];
}

export const newTurn = (): Turn => ({
  message: '',
  begun: false,
  finished: false,
  tokens: 0,
  cost: 0,
  error: null,
  denied: [],
});

/** Records a run's output in its turn. */
export interface Reader {
  /** One JSON line of stdout, whose shape each client declares. Gives the text to show, if any. */
  event(event: never): string | undefined;
  /** One line of stderr. Gives the text to show, if any. */
  log?(line: string): string | undefined;
}

/** How one host runs without a terminal. The prompt goes to its stdin. */
export interface Client {
  reportsCost: boolean;
  /** The arguments that make it run once and print JSON lines. */
  headless: string[];
  /** Its own arguments for `--skip-permissions`. */
  unrestricted: string[];
  /** Its own flags for permissions. Whoever passes one has chosen, and SoloBot adds nothing. */
  permissionFlags: string[];
  /** The least that allows file edits and the proof commands, given the user's own settings. */
  allow(work: Work): Partial<Launch>;
  /** What keeps it within the permissions that the user chose by one of its flags. */
  confine?(work: Work): Partial<Launch>;
  reader(turn: Turn, now: () => Date): Reader;
}

export interface Work {
  workspace: Workspace;
  /** The sealed proof commands. Each is allowed as it is written, and with no further argument. */
  commands: string[];
  /** SoloBot's own, for a file that the client is to read. */
  folder: string;
  /** What the user passes on to the client. */
  args: string[];
}

export interface Launch {
  args: string[];
  env: Record<string, string>;
}

export const hasFlag = (args: string[], flags: string[]): boolean =>
  args.some((arg) => flags.includes(arg.replace(/=.*/s, '')));

export function launchOf(client: Client, { skipPermissions }: HostAgent, work: Work): Launch {
  const grant = hasFlag(work.args, client.permissionFlags) ? client.confine : client.allow;
  const { args = [], env = {} }: Partial<Launch> = skipPermissions
    ? { args: client.unrestricted }
    : (grant?.(work) ?? {});
  return { args: [...client.headless, ...args, ...work.args], env };
}

export const sum = (...counts: (number | undefined)[]): number =>
  counts.reduce<number>((total, count) => total + (Number(count) || 0), 0);

export interface AgentError {
  /** `limit` and `passing` (a temporary error) end by themselves, `setup` needs the user, and `crash` is anything else. */
  kind: 'limit' | 'passing' | 'setup' | 'crash';
  text: string;
  resetAt?: number;
}

/** The first row that matches, by HTTP status or by wording, counts. */
const KINDS: { kind: AgentError['kind']; status?: RegExp; text: RegExp }[] = [
  { kind: 'setup', status: /402/, text: /payment required/i },
  {
    kind: 'limit',
    status: /429/,
    text: /(usage|rate).?limit|spend(ing)?.(limit|cap)|hit your .{0,20}limit|too many requests|resource.exhausted|quota will reset|daily quota/i,
  },
  {
    kind: 'setup',
    status: /40[13]/,
    text: /unauthori[sz]ed|authenticat|api.?key|auth method|not logged in|(log|sign) ?in again|billing|trusted (directory|folder)/i,
  },
  {
    kind: 'passing',
    status: /408|5\d\d/,
    text: /overloaded|high demand|at capacity|unavailable|server error|timed out|disconnected|connection|unable to connect|network|fetch failed|ECONN|ENOTFOUND|EAI_AGAIN/i,
  },
];

/** `otherwise` is the kind of an error that says nothing known. */
export function classifyError(
  { text, status, kind, resetAt }: NonNullable<Turn['error']>,
  otherwise: AgentError['kind'],
  now?: Date,
): AgentError {
  if (kind) return { kind, text, resetAt };
  // The status does not tell these apart: some services send 429 for an empty account.
  if (willNotReset(text, resetAt, now)) return { kind: 'setup', text };
  if (isPerMinute(text)) return { kind: 'limit', text, resetAt };
  const row = KINDS.find((each) => each.status?.test(String(status)) || each.text.test(text));
  return { kind: row?.kind ?? otherwise, text, resetAt };
}

const SUBJECTS = ['command', 'file_path', 'filePath', 'pattern', 'url', 'description'];

/** `Bash npm test` */
export function callText(tool = 'a tool', input: Record<string, unknown> = {}): string {
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  return oneLine(`${tool} ${subject ?? ''}`, 160);
}

export const callLine = (tool?: string, input?: Record<string, unknown>): string => `> ${callText(tool, input)}\n`;

/**
 * Each line, and each simple command in it, with and without its redirections. A host that splits `cd web && npm test`
 * looks for a rule for every part.
 */
export function withParts(lines: string[]): string[] {
  const parts = lines.flatMap((line) => {
    const found = [line];
    const nodes: SyntaxNode[] = [parse(line)];
    for (const node of nodes) {
      if (node.type === 'Command' && node.name) {
        const words = [...node.prefix.filter(({ type }) => type === 'Assignment'), node.name, ...node.args];
        const [first, last] = [words[0], words.findLast(({ type }) => type !== 'Redirect')];
        found.push(line.slice(node.pos, node.end), line.slice(first?.pos, last?.end));
      } else forEachChild(node, (child) => void nodes.push(child));
    }
    return found;
  });
  return [...new Set(parts.map((part) => part.trim()))];
}
