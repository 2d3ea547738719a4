import { BUILTIN, type Dialect } from '../config/schema.ts';
import { withoutStamp } from './code-stamp.ts';
import { agentFile, atImports, kiroImports, plain, type Reader, reader, withoutComments } from './content.ts';
import { RULE_FORMS, ruleParser } from './rules.ts';
import type { Tier } from './source.ts';

export type Level = 'policy' | 'user' | 'project';

/** A file, or a folder of files, in which some tool keeps memory. */
export interface Place {
  tier: Tier;
  level: Level;
  /** Relative to a policy folder, the home or the project. */
  path: string;
  /** Present for a folder: how the names of its files end, at any depth. */
  suffix?: string;
  /** Any folder of the project may have such a file or folder too, for the files below it. */
  nests?: boolean;
  read: Reader;
  /** Reads the files that it imports, where they may import in turn. */
  readImport?: Reader;
}

export const readPlain = reader(plain);
const readCode = reader((text) => ({ body: withoutStamp(text) }));
const readAgent = reader(agentFile);
const readRule = reader(ruleParser(RULE_FORMS.paths));
const readClaude = reader(withoutComments(plain), atImports);

const file = (tier: Tier, level: Level, path: string, read = readPlain): Place => ({ tier, level, path, read });
const memory = (path: string, more: Partial<Place> = {}) => ({ ...file('project-memory', 'project', path), ...more });
const rules = (path: string, suffix: string, read: Reader, more: Partial<Place> = {}): Place => ({
  ...file('project-rule', 'project', path, read),
  suffix,
  nests: true,
  ...more,
});

const fiveTiers = (name: string, folder: string): Place[] => [
  file('policy', 'policy', name),
  file('user-memory', 'user', `${folder}/${name}`),
  rules(`${folder}/rules`, '.md', readRule, { tier: 'user-rule', level: 'user', nests: false }),
  memory(name),
  memory(`${folder}/${name}`),
  rules(`${folder}/rules`, '.md', readRule),
];

const workspaceFiles = (folder: string): Place[] => [
  file('agent', 'project', `${folder}/AGENTS.md`, readAgent),
  file('agent', 'user', `${folder}/AGENTS.md`, readAgent),
  file('code', 'project', `${folder}/CODE.md`, readCode),
];

const claude = { read: readClaude, readImport: readClaude };

/** Within a tier and level, an earlier row comes first. */
export const PLACES: Record<Dialect, Place[]> = {
  solobot: [...fiveTiers('SOLOBOT.md', '.solobot'), ...workspaceFiles('.solobot')],
  hawa: fiveTiers('HAWA.md', '.hcode'),
  soloncode: workspaceFiles('.soloncode'),
  agents: [memory('AGENTS.md', { nests: true })],
  claude: [
    memory('CLAUDE.local.md', { ...claude, nests: true }),
    memory('CLAUDE.md', { ...claude, nests: true }),
    memory('.claude/CLAUDE.md', claude),
    rules('.claude/rules', '.md', reader(withoutComments(ruleParser(RULE_FORMS.paths)), atImports), {
      readImport: readClaude,
    }),
  ],
  cursor: [memory('.cursorrules'), rules('.cursor/rules', '.mdc', reader(ruleParser(RULE_FORMS.cursor)))],
  copilot: [
    memory('.github/copilot-instructions.md'),
    rules('.github/instructions', '.instructions.md', reader(ruleParser(RULE_FORMS.copilot))),
  ],
  kiro: [rules('.kiro/steering', '.md', reader(ruleParser(RULE_FORMS.kiro), kiroImports))],
};

/** The places to read. No setting switches the policy off. */
export function placesOf(dialects: readonly string[]): Place[] {
  return Object.entries(PLACES).flatMap(([dialect, places]) =>
    places.filter(({ level }) => level === 'policy' || dialects.includes(dialect)),
  );
}

/** No other tool reads the project's `AGENTS.md` files for the built-in agent. */
export const dialectsFor = (host: string | undefined, dialects: Dialect[]): Dialect[] =>
  host === BUILTIN ? [...new Set<Dialect>([...dialects, 'agents'])] : dialects;

const readGemini = reader(plain, atImports);

/** Of no dialect: it is read only to learn what Gemini CLI holds already. */
export const geminiFile = (name: string): Place =>
  memory(name, { read: readGemini, readImport: readGemini, nests: true });
