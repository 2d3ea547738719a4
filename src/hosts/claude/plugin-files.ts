import manifest from '../../../package.json' with { type: 'json' };
import type { Command } from '../../commands/command.ts';
import { COMMANDS } from '../../commands/table.ts';
import { commandName } from '../shared/hook-output.ts';
import { commandBody, HOOK_TOOL, HOOKS, PLUGIN, slashName, type Wiring } from './wiring.ts';

export const BUNDLE = 'dist/solobot.cjs';

const placeholder = (name: string): string => `\${${name}}`;
const PROGRAM = `${placeholder('CLAUDE_PLUGIN_ROOT')}/${BUNDLE}`;
const COMMON_FIELDS = ['hook_event_name', 'session_id', 'agent_id'];

/** The folder that the build writes beside its own bundle, by path. */
export const pluginFiles = (): Record<string, string> => ({
  ...pluginFor(['node', PROGRAM], ['hook']),
  'README.md': readme(),
});

/** The plugin's files, by path. `launcher` starts SoloBot, and `hook` is the arguments that make it answer a hook. */
export function pluginFor(launcher: string[], hook: string[]): Record<string, string> {
  const { version, description, license, keywords } = manifest;
  const author = { name: 'The SoloBot authors' };
  const hooks = Object.entries(HOOKS).map(([event, wiring]) => [event, [hookGroup(wiring, [...launcher, ...hook])]]);
  return {
    '.claude-plugin/plugin.json': json({ name: PLUGIN, version, description, author, license, keywords }),
    '.mcp.json': json({ mcpServers: { [PLUGIN]: program([...launcher, 'mcp']) } }),
    'hooks/hooks.json': json({ hooks: Object.fromEntries(hooks) }),
    ...Object.fromEntries(COMMANDS.map((command) => [`commands/${slashName(command.name)}.md`, commandFile(command)])),
  };
}

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** No shell is involved, so nothing needs quoting. */
const program = ([command, ...args]: string[]) => ({ command, args });

/** The client runs identical hooks once, so each copy carries its number. */
function hookGroup(wiring: Wiring, words: string[]): object {
  const { matcher, timeout, copies } = wiring;
  const numbers = copies ? Array.from({ length: copies }, (_, index) => String(index + 1)) : [undefined];
  const hooks = numbers.map((copy) => {
    if (wiring.via === 'command') {
      return { type: 'command', ...program(copy ? [...words, copy] : words), timeout };
    }
    const fields = [...COMMON_FIELDS, ...wiring.fields].map((field) => [field, placeholder(field)]);
    const input = { ...Object.fromEntries(fields), copy };
    return { type: 'mcp_tool', server: `plugin:${PLUGIN}:${PLUGIN}`, tool: HOOK_TOOL, input, timeout };
  });
  return { matcher, hooks };
}

function commandFile(command: Command): string {
  const hint = argumentHint(command);
  const frontMatter = [
    ...(command.name === 'run' ? [`name: ${PLUGIN}`] : []),
    `description: ${JSON.stringify(command.summary)}`,
    ...(hint ? [`argument-hint: ${JSON.stringify(hint)}`] : []),
    'disable-model-invocation: true',
  ];
  return `---\n${frontMatter.join('\n')}\n---\n\n${commandBody(command.startsLoop ?? false)}\n`;
}

/** The client shows this on one line, so it names only the first few flags. */
function argumentHint({ argument, flags = [] }: Command): string {
  const shown = flags.filter((flag) => !flag.terminalOnly).slice(0, 3);
  return [
    ...(argument ? [argument.required ? `<${argument.label}>` : `[${argument.label}]`] : []),
    ...shown.map(({ name, value }) => `[--${name}${value ? ` ${value.label}` : ''}]`),
  ].join(' ');
}

const readme = (): string => `# SoloBot for Claude Code

${manifest.description}
It needs Node.js 20 or later and git. Start with \`/solobot Fix all failing tests --max 30\`.

| Command | Does |
|---|---|
${COMMANDS.map((command) => `| \`${`${commandName(command.name)} ${argumentHint(command)}`.trim()}\` | ${command.summary} |`).join('\n')}

The manual is \`docs/claude-code.md\` in SoloBot's repository. \`npm run build\` generates this folder; do not edit it.
`;
