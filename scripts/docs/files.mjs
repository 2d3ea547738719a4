// The pages of docs/ that follow from the source's tables. The build bundles this file and writes them.
import { readFileSync } from 'node:fs';
import { commandParts } from './commands.mjs';
import { jsonSchema } from './json-schema.mjs';
import { settingParts } from './settings.mjs';

/** A page is its template in this folder, with each `{{name}}` filled in. */
function page(name, parts) {
  const template = `scripts/docs/${name}`;
  const text = readFileSync(template, 'utf8').replace(/\{\{(\w+)\}\}/g, (_, part) => parts[part]);
  return `<!-- @generated from ${template} by \`npm run build\`. -->\n\n${text}`;
}

export const docFiles = () => ({
  'commands.md': page('commands.md', commandParts()),
  'settings.md': page('settings.md', settingParts()),
  'settings.schema.json': jsonSchema(),
});
