// Which files of an OpenSpec change hold its tasks. Its schema says, and is looked up as OpenSpec does.
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { trustedPath } from '../../config/trust.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { displayPath } from '../../workspace/paths.ts';
import { readText, statOf } from '../../workspace/read.ts';
import type { System, Workspace } from '../../workspace/workspace.ts';
import { filesIn, type Passage } from './documents.ts';

/** The schema that ships with OpenSpec, which the built-in bridge describes. */
const STOCK = 'spec-driven';

const Choice = z.object({ schema: z.string().nullish() }).nullable();
const Schema = z.object({
  artifacts: z.array(z.object({ id: z.string(), generates: z.string() })).min(1),
  apply: z.object({ tracks: z.string().nullish(), instruction: z.string().nullish() }).nullish(),
});

/** What a schema says of one change. Paths are relative to the project. */
export interface Layout {
  /** Where the tasks belong, which may be a pattern. Undefined if the schema does not say. */
  tracked?: string;
  taskFiles: string[];
  documents: string[];
  /** How its author wants the tasks done. */
  instruction?: Passage;
}

/** Undefined for the stock schema. Throws if the schema is missing or cannot be read. */
export function layoutOf(workspace: Workspace, folder: string): Layout | undefined {
  const inProject = (path: string) => trustedPath(workspace, join(workspace.root, path));
  const config = ['openspec/config.yaml', 'openspec/config.yml'].find((path) => statOf(join(workspace.root, path)));
  const nameIn = (path?: string) => {
    const name = path && readYaml(workspace, inProject(path), Choice)?.data?.schema;
    return name ? { name: name.replace(/\.ya?ml$/, ''), path } : undefined;
  };
  const { name, path } = nameIn(`${folder}/.openspec.yaml`) ?? nameIn(config) ?? { name: STOCK };
  const own = `openspec/schemas/${name}/schema.yaml`;
  const found = /^\.\.?$|[\\/:\0]/.test(name)
    ? undefined
    : (readYaml(workspace, inProject(own), Schema) ??
      readYaml(workspace, join(dataFolder(workspace.system), 'openspec/schemas', name, 'schema.yaml'), Schema));
  if (!found) {
    if (name === STOCK) return undefined;
    return fail('no-schema', `The schema "${name}" was not found, so it is not known which files hold the tasks.`, {
      file: path,
      fix: 'Correct the name, or put the schema into openspec/schemas/. `openspec schemas` lists those that exist.',
    });
  }
  const { artifacts, apply } = found.data;
  const files = filesIn(workspace, folder);
  const matching = (pattern: string) => {
    const isMatch = picomatch(posix.normalize(pattern.replaceAll('\\', '/')));
    return files.filter((file) => isMatch(file)).map((file) => `${folder}/${file}`);
  };
  const tracks = apply?.tracks || artifacts.find(({ id }) => id === 'tasks')?.generates;
  const taskFiles = tracks ? matching(tracks) : [];
  const line = found.text.split('\n').findLastIndex((each) => /^\s*instruction:/.test(each)) + 1;
  return {
    tracked: tracks && `${folder}/${tracks}`,
    taskFiles,
    documents: artifacts.flatMap(({ generates }) => matching(generates)).filter((file) => !taskFiles.includes(file)),
    instruction: apply?.instruction ? { text: apply.instruction.trim(), file: found.file, line: line || 1 } : undefined,
  };
}

const dataFolder = ({ env, platform, home }: System): string =>
  env.XDG_DATA_HOME ||
  (platform === 'win32' ? env.LOCALAPPDATA || join(home, 'AppData', 'Local') : join(home, '.local', 'share'));

function readYaml<T>(workspace: Workspace, path: string, shape: z.ZodType<T>) {
  const text = readText(path);
  if (text === undefined) return undefined;
  const file = displayPath(workspace, path);
  const refuse = (cause: string, line?: number) =>
    fail('bad-schema', `This cannot be read (${cause}), so it is not known which files hold the tasks.`, {
      file,
      line,
      fix: 'Correct it. `openspec schema validate` checks a schema.',
    });
  const document = parseDocument(text);
  const [broken] = document.errors;
  if (broken) return refuse(broken.message.replace(/ at line \d[\s\S]*/, ''), broken.linePos?.[0].line);
  const parsed = shape.safeParse(document.toJS());
  if (parsed.success) return { data: parsed.data, file, text };
  return refuse(parsed.error.issues.map(({ path: keys, message }) => [...keys, message].join(': ')).join('; '));
}
