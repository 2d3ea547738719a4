import { DIALECTS } from '../../src/config/schema.ts';

export const paths = (sources) => sources.map(({ path }) => path);
export const codes = (diagnostics) => diagnostics.map(({ code }) => code);

/** Files whose text is their name. */
export const named = (...files) => Object.fromEntries(files.map((file) => [file, `Text of ${file}.`]));

export const rule = (matter, body = 'The rule.') => `---\n${matter}\n---\n${body}\n`;

export const ALL_DIALECTS = { '~/.solobot/settings.json': { memory: { dialects: DIALECTS } } };
