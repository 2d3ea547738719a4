import { AGENT_NEEDS_TRUST, AGENT_SETTINGS } from '../../src/config/agent-schema.ts';
import { hasEffect, NO_EFFECT } from '../../src/config/ignored.ts';
import { ALIASES } from '../../src/config/keys.ts';
import { RESOURCES } from '../../src/config/resources.ts';
import { NEEDS_TRUST, SETTINGS } from '../../src/config/schema.ts';
import { schemaOf } from './json-schema.mjs';
import { code, table } from './table.mjs';

const TYPES = { string: 'text', integer: 'whole number', number: 'number', boolean: 'boolean', object: 'map' };

function typeOf({ type, items, enum: names, anyOf }) {
  if (names) return names.map(code).join(', ');
  if (items) return items.enum ? `list of ${typeOf(items)}` : 'list';
  return anyOf || Array.isArray(type) ? 'time' : (TYPES[type] ?? 'any');
}

const defaultOf = (described) => (described.default === undefined ? '' : code(JSON.stringify(described.default)));

const keyTable = (keys, trust) =>
  table(
    ['Key', 'Type', 'Default', 'Meaning'],
    Object.entries(keys)
      .filter(([key]) => hasEffect([key]))
      .map(([key, schema]) => {
        const described = schemaOf(schema);
        return [code(key) + (key in trust ? ' †' : ''), typeOf(described), defaultOf(described), schema.description];
      }),
  );

function fieldsOf(schema) {
  const fields = Object.entries(schemaOf(schema).properties).filter(
    ([name]) => !['enabled', 'scope', 'transport'].includes(name),
  );
  const notes = (field) => [
    typeOf(field) !== 'text' && typeOf(field),
    defaultOf(field) && `default ${defaultOf(field)}`,
  ];
  return fields.map(([name, field]) => `${code(name)} (${notes(field).filter(Boolean).join('; ')})`.replace(' ()', ''));
}

export const settingParts = () => ({
  keys: keyTable(SETTINGS, NEEDS_TRUST),
  agentKeys: keyTable(AGENT_SETTINGS, AGENT_NEEDS_TRUST),
  noEffect: NO_EFFECT.map(code).join(', '),
  aliases: table(
    ['Name', 'Stands for'],
    [...ALIASES].map(([name, [first, second]]) => [
      code(name),
      first === 'models' ? 'one more entry of `models`' : code([first, second].filter(Boolean).join('.')),
    ]),
  ),
  resources: Object.entries(RESOURCES)
    .map(([kind, schema]) => `- **${code(kind)}**: ${schema.description}\n  Fields: ${fieldsOf(schema).join(', ')}.`)
    .join('\n'),
});
