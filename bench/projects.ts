// What the rows work on. Every rule, note and source file differs from the others.
import { expect } from 'vitest';
import { hook, slash } from '../test/hosts/claude/built.ts';
import { sandbox } from '../test/support/sandbox.ts';

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

/** Fifty to a folder. */
export const sourcePath = (index) => `src/area${Math.floor(index / 50)}/file${index}.js`;
const source = (index, edit = 0) => `export const value${index} = ${edit};\n${'// A line of the module.\n'.repeat(20)}`;

/** Rule `n` is for the folder `src/area<n>`. The two ways of writing `paths` alternate. */
export const rules = (count) =>
  many(count, (index) => {
    const patterns = [`src/area${index}/**/*.{js,ts}`, `docs/area${index}/**`];
    const paths = index % 2 ? patterns.map((pattern) => `\n  - "${pattern}"`).join('') : ` ${patterns.join(', ')}`;
    const body = `# Area ${index}\n\n${'- Keep functions short, and name them for what they give.\n'.repeat(5)}`;
    return [`.solobot/rules/group${index % 20}/rule${index}.md`, `---\npaths:${paths}\n---\n\n${body}`];
  });

const CHECKS = [
  (index) => `protect: gen${index}/**`,
  (index) => `forbid: /\\blegacy${index}\\(/ in src/**/*.js`,
  (index) => `never-run: git push remote${index} --force`,
  (index) => `never-run: deploy${index}`,
  (index) => `require: docs/api${index}.md when api${index}/**`,
];

/** An `AGENTS.md` of `count` bullets, each with a check of its own or with none. */
export function agentsFile(count, withChecks = true) {
  const span = (index) => (withChecks ? ` \`${CHECKS[index % CHECKS.length](index)}\`` : '');
  return {
    'AGENTS.md': Array.from({ length: count }, (_, index) => `- Keep to rule ${index}.${span(index)}\n`).join(''),
  };
}

const SUBJECTS = ['payment', 'invoice', 'session', 'export', 'search', 'upload', 'billing'];

/** As `remember` writes them. Every third is Chinese. */
export const notes = (count) =>
  many(count, (index) => {
    const time = JSON.stringify(new Date(1.78e12 + index * 61_000).toISOString().slice(0, 19).replace('T', ' '));
    const matter = `name: "shared__fact-${index}"\ntime: ${time}\nimportance: ${1 + (index % 10)}\nttl: -1\nstored_at: ${time}`;
    const text =
      index % 3
        ? `The ${SUBJECTS[index % 7]} worker${index} retries failed requests, and keeps its queue in the database.`
        : `第 ${index} 号服务在发布之前必须先清空缓存，否则回滚会失败。`;
    return [
      `.solobot/memory/shared__fact-${index}.md`,
      `---\n${matter}\nscope: "workspace"\nauthor: "user"\n---\n\n${text}\n`,
    ];
  });

/** A committed project of `count` source files, with a memory file and a plan that has one check of each quick kind. */
export function project(count, more = {}) {
  const box = sandbox({}, { git: false });
  box.write({
    ...many(count, (index) => [sourcePath(index), source(index)]),
    'package.json': { name: 'shop', type: 'module' },
    '.gitignore': 'node_modules\n',
    'SOLOBOT.md': '- Indent with two spaces.\n',
    '.solobot/planmem/invariants.md': `## Must Not
- Touch applied migrations. \`protect: db/migrations/**\`
- Leave a breakpoint. \`forbid: /\\bdebugger\\b/ in src/**/*.js\`
- Add packages. \`no-new-dependencies\`
- Rename a public function.
`,
    ...more,
  });
  box.git('init', '-q');
  // Git would otherwise pack a large project in the background, during the measurement.
  box.git('config', 'gc.auto', '0');
  box.commit('Start');
  box.git('repack', '-adq');
  return box;
}

/** Where an agent has started once. SoloBot keeps no code cache in a home that it has only looked at. */
export async function used(box) {
  await hook(box, 'SessionStart', { source: 'startup' });
  return box;
}

export const START = 'Tidy the modules --max 5000 --no-verify';

/**
 * Starts a loop as Claude Code does. Each `next()` plays the agent's part of an iteration, which edits one of twenty
 * files and makes a decision, and gives the fields of the Stop event that ends it.
 */
export async function startLoop(box) {
  await used(box);
  await slash(box, 'solobot', START);
  expect(await box.json(['status'])).toMatchObject({ state: 'running' });
  let iteration = 0;
  return function next() {
    iteration += 1;
    const file = iteration % 20;
    const text = `Tidied a module. <decision>Step ${iteration} keeps the old name, since callers use it.</decision>`;
    const reply = { type: 'assistant', message: { id: `m${iteration}`, content: [{ text }] } };
    box.write({ [sourcePath(file)]: source(file, iteration), '~/transcript.jsonl': `${JSON.stringify(reply)}\n` });
    return { last_assistant_message: text, transcript_path: box.path('~/transcript.jsonl') };
  };
}
