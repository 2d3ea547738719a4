import { compileGlobs } from '../../patterns/globs.ts';
import { within } from '../../workspace/paths.ts';
import type { Spot } from './places.ts';

/** What git, an agent, an editor or a shell runs or obeys later, with nobody asked. At any depth, in lower case. */
const RUN_LATER = [
  '{.git,.gitconfig,.husky,.githooks,.pre-commit-config.yaml,lefthook.yml}',
  '**/{.solobot,.soloncode}/{settings.json,config.yml,extensions,commands,agents,skills,channels,state,launcher}',
  '{.claude,.codex,.gemini,.opencode,.cursor,.mcp.json,.claude.json,opencode.json,opencode.jsonc}',
  '**/.vscode/{tasks,settings,mcp}.json',
  '{.envrc,.ssh,.profile,.bashrc,.bash_profile,.zshrc,.zshenv,.zprofile}',
];

/** Whether a write to this file needs the user's leave. Many file systems ignore case, so this does too. */
export function runsLater(root: string, { named, real }: Spot): boolean {
  const matches = compileGlobs(RUN_LATER);
  return [named, real].some((path) => matches((within(root, path) ?? path.replaceAll('\\', '/')).toLowerCase()));
}
