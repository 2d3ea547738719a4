import * as z from 'zod';
import { hasEffect } from '../../src/config/ignored.ts';
import { KEYS } from '../../src/config/keys.ts';
import { RESOURCES } from '../../src/config/resources.ts';

export function schemaOf(schema) {
  const { $schema: _, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    override({ zodSchema, jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      // One item may stand for a list.
      if (jsonSchema.type === 'array' && jsonSchema.items.type === 'string') jsonSchema.type = ['array', 'string'];
      const spellings = zodSchema.meta()?.spellings;
      if (spellings) {
        const others = spellings.map((spelling) => (/^\d$/.test(spelling) ? Number(spelling) : spelling));
        jsonSchema.enum = [...new Set([...jsonSchema.enum, ...others])];
        delete jsonSchema.type;
        delete jsonSchema.spellings;
      }
    },
  });
  return described;
}

/** For `settings.json`. Unknown keys pass, as they do in SoloBot. */
export function jsonSchema() {
  const properties = {};
  for (const [key, schema] of KEYS) {
    const described = schemaOf(schema);
    if (!hasEffect([key])) described.description += ' This has no effect in SoloBot.';
    const [section, name] = key.split('.');
    properties[section] ??= name ? { type: 'object', properties: {} } : described;
    if (name) properties[section].properties[name] = described;
  }
  const $defs = {};
  for (const [kind, schema] of Object.entries(RESOURCES)) {
    const { description, ...entry } = schemaOf(schema);
    const one = { $ref: `#/$defs/${kind}` };
    $defs[kind] = entry;
    properties[kind] = { description, type: 'object', additionalProperties: one };
    if (kind === 'models') Object.assign(properties[kind], { type: ['object', 'array'], items: one });
  }
  const $schema = 'https://json-schema.org/draft/2020-12/schema';
  const text = JSON.stringify({ $schema, title: 'SoloBot settings', type: 'object', properties, $defs }, null, 2);
  // As the formatter has it: a list of plain values on one line, if it fits.
  const compact = text.replace(/^(.*)\[\n([^[\]{}]*)\n *\]/gm, (whole, start, items) => {
    const line = `${start}[${items.trim().replace(/\n */g, ' ')}]`;
    return line.length < 120 ? line : whole;
  });
  return `${compact}\n`;
}
