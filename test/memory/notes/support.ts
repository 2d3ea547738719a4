/** A note as SolonCode writes it. */
export function noteFile(text, fields = {}) {
  const all = { time: '2020-07-01 09:30:00', importance: 5, stored_at: '2020-07-01 09:30:00', ...fields };
  const matter = Object.entries(all).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return ['---', ...matter, '---', '', text, ''].join('\n');
}

/** The files for notes given as `key: text` or `key: [text, fields]`. */
export const noteFiles = (notes) =>
  Object.fromEntries(
    Object.entries(notes).map(([key, note]) => [`.solobot/memory/shared__${key}.md`, noteFile(...[note].flat())]),
  );
