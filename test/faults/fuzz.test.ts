import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/table.ts';
import { parseTyped } from '../../src/commands/typed-input.ts';
import { Failure } from '../../src/diagnostics/diagnostic.ts';
import { printable } from '../../src/diagnostics/text.ts';
import { readTags } from '../../src/loop/tags.ts';
import { MARKS, readChecklist } from '../../src/markdown/checklist.ts';
import { RULE_FORMS, ruleParser } from '../../src/memory/rules.ts';
import { parseCheck } from '../../src/patterns/check-syntax.ts';
import { compileGlobs, splitPatterns } from '../../src/patterns/globs.ts';
import { parseInvariants } from '../../src/plan/parse.ts';
import { withHostTasks, withTask } from '../../src/sessions/tasks.ts';

const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) };
const holds = (...args) => fc.assert(fc.property(...args), RUNS);

const AWKWARD = [
  ' ',
  '\n',
  '\r\n',
  '\t',
  '\0',
  '\uFEFF',
  '\u2028',
  '\u3000',
  '\ud800',
  '中',
  '😀',
  '\\',
  '__proto__',
  'constructor',
];
/** A parser's own marks in any order, among awkward characters. */
const soup = (marks) =>
  fc
    .array(fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...marks.split('|')) }, fc.constantFrom(...AWKWARD)), {
      maxLength: 30,
      size: 'max',
    })
    .map((pieces) => pieces.join(''));
const words = fc
  .array(fc.constantFrom('fix', 'the', '导出', '😀', 'a.ts', '$1', '$&'), { minLength: 1 })
  .map((all) => all.join(' '));

/** What the parser gives; undefined if it refuses the text as it should, with a cause and a fix. */
function parsed(parse) {
  try {
    return parse();
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    expect(thrown.diagnostics).toMatchObject([{ message: expect.any(String), fix: expect.any(String) }]);
    return undefined;
  }
}

const faultsIn = (diagnostics = []) => diagnostics.filter(({ code, fix }) => code === 'internal' || !fix);
const GLOB = 'a|/|*|**|?|[|]|{|}|,|!|-|^|"|\'|.|，|(|)|[a-z]|[!|[:alpha:]';

test("any front matter gives a rule or a reason, in every tool's form", () => {
  const matter = soup(
    `\npaths: |\nglobs: |\napplyTo: |\nalwaysApply: |\ninclusion: |\n  - |&a |*a|!!binary |!!set |? |: |#|>|~|true|1|${GLOB}`,
  );
  holds(fc.constantFrom(...Object.values(RULE_FORMS)), matter, (form, text) => {
    const { body, diagnostics } = ruleParser(form)(`---\n${form.key}: ${text}\n---\nBody`, 'rule.md');
    expect(faultsIn(diagnostics)).toEqual([]);
    expect(body.endsWith('Body') || diagnostics.length > 0).toBe(true);
  });
});

test('any list of patterns is refused, or means the same in any order', () => {
  holds(soup(GLOB), soup('a|/|.'), (text, path) => {
    const patterns = splitPatterns(text);
    const answer = (list) => parsed(() => compileGlobs(list))?.(path);
    expect(answer(patterns.toReversed())).toBe(answer(patterns));
  });
});

describe('checks', () => {
  const value = soup(`${GLOB}| in |/i|(?<=|(?=|\\1|{2}|+|$`);
  const kind = fc.constantFrom('protect', 'only', 'forbid', 'run');

  test('a span that starts as one is that check or is refused, and never passes for prose', () => {
    holds(kind, fc.constantFrom(': ', '：', ': /'), value, (name, colon, text) => {
      expect(parsed(() => parseCheck(name + colon + text) ?? { kind: 'prose' })?.kind).toBeOneOf([name, undefined]);
    });
  });

  test('any plan gives items or reasons', () => {
    holds(soup(`\n- |\n  - |\n## Must Not\n|\`|\`\`\`|<!--|-->|only: |forbid: /|run: |[ ] |${GLOB}`), (text) => {
      expect(faultsIn(parseInvariants(text, 'invariants.md').diagnostics)).toEqual([]);
    });
  });
});

describe('tags', () => {
  const chatter = soup('<promise>|</promise>|<blocked>|</decision>|<|>|`|"|\'|“|”|「|」|a|- ');

  test('whatever is in a fence or a quote is not said', () => {
    holds(chatter, (text) => {
      const said = `${text}<promise>DONE</promise>`;
      expect(readTags(`~~~\n${said}\n~~~`).promise).toEqual([]);
      expect(
        readTags(
          said
            .split(/\r?\n/)
            .map((line) => `> ${line}`)
            .join('\n'),
        ).promise,
      ).toEqual([]);
    });
  });

  test('a tag in the last paragraph is heard, whatever was left open before it', () => {
    holds(chatter, words, (text, said) => {
      fc.pre(!text.includes('```'));
      expect(readTags(`${text}\n\n<decision>${said}</decision>`).decision).toEqual([said]);
    });
  });
});

test("any text after a slash command is refused, or gives only that command's flags and its own words", () => {
  const typed = soup(
    ' --max| --verify| --promise| --trust| --key| --list| —max| --allow-test-changes|=|3|a|"|\'|`|“|”|「|」| ',
  );
  holds(fc.constantFrom(...COMMANDS), typed, (command, text) => {
    const { args, flags } = parsed(() => parseTyped(command, text, () => true)) ?? { args: [], flags: {} };
    expect((command.flags ?? []).map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(flags)));
    const unescaped = (words) => words.replace(/\\+"/g, '"');
    for (const given of [...args, ...Object.values(flags).flat()])
      expect(unescaped(text)).toContain(unescaped(given).replace(/\\+$/, ''));
  });
});

describe('checklists', () => {
  const status = fc.constantFrom(...Object.keys(MARKS));

  test('read the same however they are typed', () => {
    const task = fc.record({
      text: words,
      status,
      bullet: fc.constantFrom('- ', '* ', '-', '1. ', '• ', '1、', '-\u3000'),
    });
    holds(fc.array(task), fc.constantFrom('\n', '\r\n', '\n\n'), (tasks, gap) => {
      const markdown = tasks.map((each) => `${each.bullet}${MARKS[each.status]} ${each.text}`).join(gap);
      expect(readChecklist(markdown)).toMatchObject(tasks.map(({ text, status }) => ({ text, status })));
    });
  });

  test('a task that is added can be read back, whatever the list and the task hold', () => {
    const marks = '\n- [ ] |\n# |```|~~~|`|<!--|-->|<div>|<pre>|[|]|(|a|> |\n---';
    holds(soup(marks), soup(marks), (list, rest) => {
      const text = `Ship it ${rest}`;
      fc.pre(readChecklist(text).length === 0);
      for (const edited of [withTask(list, text), withHostTasks(list, [{ id: '1', text }], false)]) {
        expect(readChecklist(edited).map((task) => task.text)).toContainEqual(expect.stringMatching(/^Ship it/));
      }
    });
  });
});

test('printable text has no control character, however the escapes are nested or cut', () => {
  holds(soup('\x1b|[|]|\x9b|\x9d|\x07|\x1b\\|31|m|;|\r|a'), (text) => {
    expect(printable(text)).not.toMatch(/[^\P{Cc}\n\t]/u);
  });
});
