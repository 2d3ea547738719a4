// The YAML parser takes a tenth of a millisecond for one value, and a project can have tens of thousands of them.
// These are the commonest forms, whose meaning is beyond doubt. All else is left to the parser.

const QUOTED = /^ *"([^"\\\n]*)" *$/;
const WHOLE_NUMBER = /^ *(-?[1-9]\d{0,8}) *$/;
const WORDS = /^ *(?!(?:true|false|null) *$)([a-z](?:[\w/*.{}, -]*[\w/*.{},-])?) *$/i;

function scalar(text: string): string | number | undefined {
  const number = WHOLE_NUMBER.exec(text)?.[1];
  return number ? Number(number) : (QUOTED.exec(text) ?? WORDS.exec(text))?.[1];
}

/** What YAML makes of the text after a key's colon, if that is a simple scalar or a list of them. */
export function simpleValue(raw: string): unknown {
  const dash = /^\n *- /.exec(raw)?.[0];
  if (!dash) return scalar(raw);
  const items = raw.split(dash).slice(1).map(scalar);
  return items.includes(undefined) ? undefined : items;
}
