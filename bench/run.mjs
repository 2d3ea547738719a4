// `npm run bench -- [NAME...] [--write]` measures the files of rows/, or the named ones, and prints a table.
// Vitest runs them, so that they can use the tests' sandboxes, scripted models and real clients.
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, type } from 'node:os';
import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';

const PAGE = 'docs/performance.md';
const FIGURES = /(?<=<!-- figures -->\n).*?(?=<!-- \/figures -->)/s;
const NAMES = readdirSync('bench/rows').map((file) => file.replace(/\.ts$/, ''));

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
if (positionals.some((name) => !NAMES.includes(name))) {
  console.error(`Name any of ${NAMES.join(', ')}, or none for all. --write records the results in ${PAGE}.`);
  process.exit(2);
}

// It adds about 65 ms to every start of Node, which would flatter each ratio.
delete process.env.NODE_EXTRA_CA_CERTS;
const vitest = await startVitest('test', [], {
  config: false,
  watch: false,
  include: (positionals.length > 0 ? positionals : NAMES).map((name) => `bench/rows/${name}.ts`),
  fileParallelism: false,
  testTimeout: 1_800_000,
  hookTimeout: 120_000,
});
await vitest.close();

const rows = vitest.state
  .getTestModules()
  .sort((a, b) => a.moduleId.localeCompare(b.moduleId))
  .flatMap((module) => [...module.children.allTests()])
  .flatMap((test) => test.meta().rows ?? []);
const verdict = (met) => (met === undefined ? '' : met ? 'met' : '**missed**');
const measuredRows = rows.map(({ work, measured, baseline = '', target = 'none', met }) => [
  work,
  measured,
  baseline,
  target,
  verdict(met),
]);
console.log(figuresOf(measuredRows));

// Vitest has set the exit code if a row could not be measured.
if (values.write && !process.exitCode) {
  const page = readFileSync(PAGE, 'utf8');
  const kept = positionals.length > 0 ? recordedRows(page) : [];
  // A new result takes the place of the recorded one for the same work.
  const byWork = new Map([...kept, ...measuredRows].map((cells) => [cells[0], cells]));
  writeFileSync(
    PAGE,
    page.replace(FIGURES, () => figuresOf([...byWork.values()])),
  );
  execSync(`npx biome format --write ${PAGE}`);
}
if (rows.some(({ met }) => met === false)) process.exitCode = 1;

function figuresOf(table) {
  return `
| Work | Measured | Baseline | Target | Result |
|---|---|---|---|---|
${table.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}

${type()}, ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}.

`;
}

function recordedRows(page) {
  const [_header, _rule, ...lines] = FIGURES.exec(page)[0].match(/^\|.*\|$/gm);
  return lines.map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}
