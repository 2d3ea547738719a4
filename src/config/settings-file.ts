import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type Diagnostic, error, warning } from '../diagnostics/diagnostic.ts';
import { fail } from '../diagnostics/failure.ts';
import { cachedByFile } from '../workspace/file-cache.ts';
import { readText } from '../workspace/read.ts';
import { isSettingKey, SETTINGS, type SettingKey } from './schema.ts';

export interface Entry {
  key: SettingKey;
  value: unknown;
  file: string;
  line: number;
}

const SECTIONS = new Set(Object.keys(SETTINGS).map((key) => key.split('.')[0]));

/** The valid settings in a `settings.json`, and what is wrong with the rest. Throws if it is not JSON. */
export const readSettingsFile = cachedByFile((file) => {
  const text = readText(file) ?? '';
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0] || (tree && tree.type !== 'object')) {
    const cause = errors[0]
      ? printParseErrorCode(errors[0].error)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()
      : 'no object';
    fail('bad-settings', `This is not valid JSON (${cause}), so none of it applies.`, {
      file,
      line: lineAt(errors[0]?.offset ?? 0),
      fix: 'Correct the JSON at or just before this line. Quotes, colons and commas must be the ASCII ones.',
    });
  }

  const entries: Entry[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const [key, node] of tree ? leaves(tree, '') : []) {
    const place = { file, line: lineAt(node.parent?.offset ?? 0) };
    if (key === '$schema' || node.type === 'null') continue;
    if (!isSettingKey(key)) {
      const fix = 'Check its spelling against docs/settings.md.';
      diagnostics.push(warning('ignored-setting', `"${key}" has no effect in SoloBot.`, { ...place, fix }));
      continue;
    }
    const given = getNodeValue(node);
    const isList = SETTINGS[key].unwrap().type === 'array';
    const parsed = SETTINGS[key].safeParse(isList ? [given].flat() : given);
    if (parsed.success) entries.push({ key, value: parsed.data, ...place });
    else {
      const message = `"${key}" is not valid (${parsed.error.issues[0]?.message}), so it does not apply.`;
      diagnostics.push(error('bad-setting', message, { ...place, fix: `Correct it. ${SETTINGS[key].description}` }));
    }
  }
  return { entries, diagnostics };
});

function leaves(object: Node, prefix: string): [string, Node][] {
  return (object.children ?? []).flatMap(({ children: [name, value] = [] }): [string, Node][] => {
    if (!name || !value) return [];
    const key = prefix + name.value;
    return value.type === 'object' && SECTIONS.has(key) ? leaves(value, `${key}.`) : [[key, value]];
  });
}
