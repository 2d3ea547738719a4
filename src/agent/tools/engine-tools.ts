import { modelTools } from '../../commands/table.ts';
import { type KitLoader, schemaOf } from './tool.ts';

const GROUPS: Record<string, string> = { todo: 'todo', remember: 'memory', recall: 'memory', forget: 'memory' };

/** Tasks and notes, as every other host gets them over MCP. */
export const engineKit: KitLoader = ({ settings }) => ({
  tools: modelTools()
    .filter(({ name }) => GROUPS[name] && (GROUPS[name] !== 'memory' || settings['general.memoryEnabled']))
    .map(({ name, description, parameters, call }) => ({
      name,
      group: GROUPS[name],
      description,
      schema: schemaOf(parameters),
      prepare: (input) => ({
        subject: name === 'todo' ? '' : String(Object.values(Object(input))[0] ?? ''),
        run: ({ caller }) => call(caller, input),
      }),
    })),
});
