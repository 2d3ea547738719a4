import { join } from 'node:path';
import { isSolonCodesFile } from '../config/ignored.ts';
import { trustedPath, untrustedLink } from '../config/trust.ts';
import { type Diagnostic, fail, formatDiagnostics, info } from '../diagnostics/diagnostic.ts';
import { code, count, oneLine } from '../diagnostics/text.ts';
import { findBuildFolders } from '../ecosystems/build-folders.ts';
import { brokenManifests, type CommandKind, type Module, manifestsOf, modulesOf } from '../ecosystems/modules.ts';
import { logFailure, writeLog } from '../workspace/log.ts';
import { displayPath } from '../workspace/paths.ts';
import { digest, readText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';
import { mergeLines } from './code-merge.ts';
import { markOf, readStamp, stampLine } from './code-stamp.ts';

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

const TITLE = '# Build and test commands';

const guidelines = (path: string) => [
  '## Guidelines',
  "- Give each command in the project's root. In a command for one test, put in the real path or name.",
  '- Read a file before you change it, and follow the style of the code around it.',
  '- Run the nearest test while you work, and all of the tests before you say that you are done.',
  `- When you learn something lasting about building or testing this project, add it to ${code(path)} under Learned, or correct the line that is wrong. Your lines are kept when SoloBot refreshes the rest.`,
  '## Learned',
];

/** What SoloBot writes in the CODE.md at `path`: headings and bullets, no two alike, and no blank lines. */
function codeLines(modules: Module[], path: string): string[] {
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

const OWN_FILE = '.solobot/CODE.md';
const FILES = [OWN_FILE, '.soloncode/CODE.md'];

/** The project's CODE.md where it was found, else where a new one goes. */
const codeFile = ({ root }: Workspace): string =>
  join(root, FILES.find((path) => statOf(join(root, path))) ?? OWN_FILE);

export interface Written {
  file: string;
  change: 'created' | 'updated' | 'unchanged' | 'appended';
  modules: Module[];
  diagnostics: Diagnostic[];
}

/** Writes CODE.md. A file that SoloBot did not generate is kept whole, and with `mayAdopt` gets our lines below it. */
export function writeCode(workspace: Workspace, { mayAdopt }: { mayAdopt: boolean }): Written {
  const file = trustedPath(workspace, codeFile(workspace));
  const before = readText(file) ?? '';
  const isHandWritten = before.trim() !== '' && !readStamp(before);
  if (isHandWritten && !mayAdopt) {
    fail('user-only', 'SoloBot did not write this file, so only the user may have it added to.', {
      file,
      fix: 'Ask the user to run `solobot code`.',
    });
  }
  const unread: Diagnostic[] = [];
  const { sites, manifests } = survey(workspace, unread);
  const modules = modulesOf(sites);
  const fresh = codeLines(modules, displayPath(workspace, file));
  const after = mergeLines(readStamp(before) ? before : stamped(before, fresh), fresh, manifests);
  if (after !== before) editText(file, () => after);
  const broken = brokenManifests(workspace.root, sites);
  const diagnostics = [...new Map([...unread, ...broken].map((found) => [found.file, found])).values()];
  const shared = info('shared-file', 'SolonCode overwrites this file, and with it what you or the agent add.', {
    file,
    fix: `If you still use it, move the file to ${OWN_FILE}.`,
  });
  return {
    file,
    change: isHandWritten ? 'appended' : after === before ? 'unchanged' : before.trim() ? 'updated' : 'created',
    modules,
    diagnostics: [
      ...diagnostics.map((found): Diagnostic => ({ ...found, severity: 'warning' })),
      ...(isSolonCodesFile(file) ? [shared] : []),
    ],
  };
}

/** Follows a change of the manifests in a CODE.md that SoloBot generated. Never creates a file and never throws. */
export function refreshCode(workspace: Workspace): void {
  logFailure(workspace, 'refresh CODE.md', () => {
    const file = codeFile(workspace);
    const stamp = !untrustedLink(workspace, file) && readStamp(readText(file) ?? '');
    if (!stamp) return;
    const unread: Diagnostic[] = [];
    const { sites, manifests } = survey(workspace, unread);
    if (manifests === stamp.manifests) return;
    if (unread.length > 0) writeLog(workspace, `left out of CODE.md: ${formatDiagnostics(unread)}`);
    const fresh = codeLines(modulesOf(sites), displayPath(workspace, file));
    // Most changes of a manifest, such as a new dependency, change no command and should not show in a diff.
    const before = readText(file) ?? '';
    if (mergeLines(before, fresh, stamp.manifests) !== before)
      editText(file, (now) => mergeLines(now, fresh, manifests));
  });
}

function survey({ root, system }: Workspace, diagnostics: Diagnostic[]) {
  const sites = findBuildFolders(root, system, diagnostics);
  return { sites, manifests: digest(manifestsOf(sites)).slice(0, 8) };
}

/** Gives a text its first stamp: at its end or, if it is ours and only lost the stamp, above our title. */
function stamped(text: string, fresh: string[]): string {
  const lines = text.split('\n');
  const title = lines.indexOf(TITLE);
  const stamp = (ours: string[]) => stampLine({ manifests: 'none', lines: ours.map(markOf) });
  if (title >= 0)
    return lines.toSpliced(title, 0, stamp(fresh.filter((line) => lines.includes(line, title)))).join('\n');
  return `${text.trim() ? text.replace(/\n?\n?$/, '\n\n') : ''}${stamp([])}\n`;
}
