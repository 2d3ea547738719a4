import { wordsOf } from '../../commands/typed-input.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { listUpTo, paragraphs } from '../../diagnostics/text.ts';
import { modelOrOwn } from '../models/catalog.ts';
import type { Scene } from '../scene.ts';
import { named, readDocuments } from './documents.ts';

export interface CustomCommand {
  /** Without the slash: `db/reset.md` is `db:reset`. */
  name: string;
  description: string;
  /** The model that it names, if that can be used. Files made for other agents name models such as `sonnet`. */
  model(): string | undefined;
  /** The prompt, given what was typed after the name. */
  expand(args: string): string;
}

/** `$100` and `$1.50` are prices. */
const PLACEHOLDER = /\$(?:ARGUMENTS\b|([1-9])(?![.,]?\d))/g;

function expand(body: string, args: string): string {
  if (body.search(PLACEHOLDER) < 0) return paragraphs(body, args);
  const words = wordsOf(args);
  return body.replace(PLACEHOLDER, (_, place?: string) => (place ? (words[Number(place) - 1] ?? '') : args));
}

/** The prompts in `commands/`. Each call reads the files, and reports the bad ones. */
export const customCommands = (scene: Scene): CustomCommand[] =>
  readDocuments(scene, 'commands').map(({ name, description, model, body, file }) => ({
    name: name.replace(/\s+/g, '-'),
    description,
    model: () => modelOrOwn(scene, model, 'This command', file),
    expand: (args) => expand(body, args.trim()),
  }));

/** What `/name args` stands for. Undefined for other text, such as one that starts with a path. Throws on an unknown name. */
export function expandCommand(scene: Scene, typed: string): { prompt: string; model?: string } | undefined {
  const [, name, args = ''] = /^[/／]([^\s/]+)(?:\s(.*))?$/s.exec(typed) ?? [];
  if (!name) return undefined;
  const commands = customCommands(scene);
  const command = named(commands, name);
  if (command) return { prompt: command.expand(args), model: command.model() };
  const known = commands.map((each) => `/${each.name}`);
  return fail('no-command', `There is no command /${name} in commands/.`, {
    fix: `${known.length > 0 ? `Use ${listUpTo(known, 12)}. ` : ''}If it is plain text, start the prompt with another word.`,
  });
}
