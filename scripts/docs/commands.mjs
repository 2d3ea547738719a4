import { agentCommand } from '../../src/cli/agent-command.ts';
import { installCommands } from '../../src/cli/installing.ts';
import { webCommand } from '../../src/cli/web-command.ts';
import { COMMANDS } from '../../src/commands/table.ts';
import { code, table } from './table.mjs';

const ALL = [...COMMANDS, agentCommand(), webCommand(), ...installCommands([])];

function usage({ name, argument }) {
  if (!argument) return name;
  const label = argument.label + (argument.kind === 'words' ? '...' : '');
  return `${name} ${argument.required ? `<${label}>` : `[${label}]`}`;
}

const spelt = ({ name, short, value }) =>
  `${short ? `-${short}, ` : ''}--${name}${value ? (value.optional ? ` [${value.label}]` : ` ${value.label}`) : ''}`;

const meaning = ({ summary, alias, terminalOnly }) =>
  summary + (alias ? `; also ${code(`--${alias}`)}` : '') + (terminalOnly ? ' (terminal only)' : '');

/** Each flag once, under the commands that take it. */
function flagTables() {
  const takers = new Map();
  for (const { name, flags = [] } of ALL) {
    for (const flag of flags.filter(({ hidden }) => !hidden)) {
      const row = JSON.stringify([code(spelt(flag)), meaning(flag)]);
      takers.set(row, [...(takers.get(row) ?? []), code(name)]);
    }
  }
  const groups = new Map();
  for (const [row, names] of takers) {
    const heading = names.join(', ');
    groups.set(heading, [...(groups.get(heading) ?? []), JSON.parse(row)]);
  }
  return [...groups].map(([heading, rows]) => `### ${heading}\n\n${table(['Flag', 'Meaning'], rows)}`).join('\n\n');
}

export const commandParts = () => ({
  commands: table(
    ['Command', 'Does', "User's alone"],
    [
      ...ALL.map((command) => [code(usage(command)), command.summary, command.userOnly ? 'yes' : '']),
      [code('mcp'), "Serve the agent's tools over MCP, on stdio", ''],
      [code('hook <host>'), "Answer a host's hook, with its event on stdin", ''],
    ],
  ),
  flags: flagTables(),
  driving: COMMANDS.filter(({ startsLoop }) => startsLoop)
    .map(({ name }) => code(name))
    .join(', '),
});
