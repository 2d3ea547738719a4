import { code, count, oneLine } from '../../diagnostics/text.ts';
import type { CommandKind, Module } from '../../ecosystems/modules.ts';

/** The file is part of every context, so a large workspace is cut short. */
const MAX_MODULES = 20;
const MAX_MODULE_SCRIPTS = 3;

const LABELS: Record<CommandKind, string> = {
  install: 'Install',
  build: 'Build',
  test: 'Test',
  single: 'One test',
  script: 'Script',
};

export const TITLE = '# Build and test commands';

const guidelines = (path: string) => [
  '## Guidelines',
  "- Give each command in the project's root. In a command for one test, put in the real path or name.",
  '- Read a file before you change it, and follow the style of the code around it.',
  '- Run the nearest test while you work, and all of the tests before you say that you are done.',
  `- When you learn something lasting about building or testing this project, add it to ${code(path)} under Learned, or correct the line that is wrong. Your lines are kept when SoloBot refreshes the rest.`,
  '## Learned',
];

/** What SoloBot writes in the CODE.md at `path`: headings and bullets, no two alike, and no blank lines. */
export function codeLines(modules: Module[], path: string): string[] {
  const [roots, others] = [modules.filter(isRoot), modules.filter((module) => !isRoot(module))];
  const listed = [...roots, ...others.slice(0, MAX_MODULES)];
  const rest = others.slice(MAX_MODULES);
  const versions = listed.filter(
    (module) => module.version && (isRoot(module) || !roots.some(({ version }) => version === module.version)),
  );
  const lines = [
    TITLE,
    ...(modules.length > 0 ? listed.flatMap(section) : ['- No manifest declares a command.']),
    ...(rest.length > 0 ? ['## Other modules', `- Not listed: ${count(rest.length, 'module')}. ${ALL_MODULES}`] : []),
    ...(versions.length > 0 ? ['## Declared versions'] : []),
    ...versions.map((module) => `- ${nameOf(module)}: ${code(oneLine(module.version ?? '', 40))}`),
    ...guidelines(path),
  ];
  return [...new Set(lines)];
}

const ALL_MODULES = '`solobot code --json` gives the commands of all.';

const isRoot = ({ path }: Module): boolean => path === '.';

const nameOf = (module: Module): string =>
  `${isRoot(module) ? 'Root' : code(oneLine(module.path, 200))} (${module.ecosystem})`;

function section(module: Module): string[] {
  const scripts = module.commands.filter(({ kind }) => kind === 'script');
  const dropped = isRoot(module) ? [] : scripts.slice(MAX_MODULE_SCRIPTS);
  const commands = module.commands.filter((command) => !dropped.includes(command));
  return [`## ${nameOf(module)}`, ...commands.map(({ kind, command }) => `- ${LABELS[kind]}: ${code(command)}`)];
}
