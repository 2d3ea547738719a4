export const YAML = '.solobot/config.yml';
export const SETTINGS = '.solobot/settings.json';

export const get = (box, key, options) => box.json(['config', 'get', key], options);
export const set = (box, key, value, scope = 'workspace') => box.json(['config', 'set', key, value, '--scope', scope]);
export const unset = (box, key, scope = 'workspace') => box.json(['config', 'unset', key, '--scope', scope]);

/** `config list`, with its entries and their values by key. */
export async function list(box, options) {
  const { settings, diagnostics, exit } = await box.json(['config', 'list'], options);
  const by = (pick) => Object.fromEntries(settings.map((setting) => [setting.key, pick(setting)]));
  const problems = diagnostics.filter(({ severity }) => severity !== 'info');
  return { exit, diagnostics, problems, keys: by((setting) => setting), values: by(({ value }) => value) };
}
