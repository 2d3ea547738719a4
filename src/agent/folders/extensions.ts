import { join } from 'node:path';
import * as z from 'zod';
import { type Diagnostic, fail, warning } from '../../diagnostics/diagnostic.ts';
import { squeeze } from '../../diagnostics/text.ts';
import { findFiles } from '../../memory/find.ts';
import { within } from '../../workspace/paths.ts';
import { statOf } from '../../workspace/read.ts';
import type { Scene } from '../scene.ts';
import { defineTool, joinKits, type Kit, type KitLoader, type Tool } from '../tools/tool.ts';
import { startExtension } from './extension-host.ts';

const FOLDER = join('.solobot', 'extensions');
const ENTRY = /^(?:[^/.][^/]*|[^/.][^/]*\/index)\.[cm]?js$/;

const EXPORTED = z
  .array(
    z.object({
      name: z.string().regex(/^[a-z][\w-]{0,63}$/i, 'expected a letter, then at most 63 letters, digits, _ or -'),
      description: z.string().min(1),
      parameters: z.looseObject({ type: z.literal('object') }).default({ type: 'object', properties: {} }),
      readOnly: z.boolean().default(false),
      run: z.literal('function', 'expected a function'),
    }),
  )
  .min(1, 'it has no default export');

const SHAPE = 'Export { name, description, parameters, run }, or a list of those, as the default.';

/** The tools of the user's own modules. A project's are never run: opening a clone runs nothing. */
export const extensionKit: KitLoader = (scene, stop) =>
  joinKits(
    scene,
    extensionFiles(scene).map((file) => loadExtension(scene, file, stop)),
  );

function extensionFiles({ workspace: { root, system }, report }: Scene): string[] {
  const folder = join(system.home, FOLDER);
  const diagnostics: Diagnostic[] = [];
  if (root !== system.home && statOf(join(root, FOLDER))) {
    const details = { file: join(root, FOLDER), fix: 'Move those that you trust to ~/.solobot/extensions/.' };
    diagnostics.push(warning('extension', "A project's extensions are not loaded.", details));
  }
  const below = (path: string) => within(folder, path) ?? '';
  const mayEnter = (path: string) => !/\/|^node_modules$/.test(below(path));
  const files = findFiles(folder, 'js', { diagnostics, mayFollow: () => true, mayEnter });
  diagnostics.forEach(report);
  return files.filter((file) => ENTRY.test(below(file)));
}

async function loadExtension({ workspace }: Scene, file: string, stop: AbortSignal): Promise<Kit> {
  const extension = startExtension(workspace, file);
  try {
    const { data, error } = EXPORTED.safeParse(await extension.load(stop));
    if (!data) {
      const causes = error.issues.map(({ path, message }) => [...path.slice(1), message].join(': '));
      fail('extension', `The extension adds no tool: ${causes.join('; ')}.`, { file, fix: SHAPE });
    }
    const tools = data.map(({ name, description, parameters, readOnly }): Tool => {
      const tool = defineTool({
        ...{ name, description, group: 'extension', input: validatorOf(parameters, name, file) },
        prepare(input) {
          const subject = JSON.stringify(input);
          return { subject, asks: readOnly ? undefined : [], run: ({ signal }) => extension.call(name, input, signal) };
        },
      });
      return { ...tool, schema: parameters };
    });
    return { tools, close: async () => void (await extension.close()) };
  } catch (thrown) {
    await extension.close();
    throw thrown;
  }
}

function validatorOf(parameters: z.core.JSONSchema.JSONSchema, name: string, file: string): z.ZodType {
  try {
    return z.fromJSONSchema(parameters);
  } catch (thrown) {
    const message = `The parameters of "${name}" cannot be checked: ${squeeze((thrown as Error).message)}`;
    return fail('extension', message, { file, fix: 'Write them as plain JSON Schema.' });
  }
}
