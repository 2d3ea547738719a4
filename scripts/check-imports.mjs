// Fails if a folder of src/ imports from its own row or one above it, or a file drops an error. Biome finds the cycles.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

const ROWS = [
  ['main'],
  ['cli', 'web', 'mcp'],
  ['runner'],
  ['hosts', 'agent'],
  ['commands'],
  ['engine'],
  ['loop'],
  ['proof'],
  ['checks'],
  ['plan', 'memory', 'sessions'],
  ['checkpoints', 'ecosystems'],
  ['config'],
  ['workspace'],
  ['markdown', 'patterns', 'process'],
  ['diagnostics'],
];

const folderOf = (path) => path.split(sep)[0];
const rowOf = (path) => ROWS.findIndex((row) => row.includes(folderOf(path)));

function problemsOf(file) {
  if (rowOf(file) < 0) return `src/${file}: its folder is in no row of scripts/check-imports.mjs.`;
  const imports = readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import\(? ?)'(\.[^']+)'/g);
  return [...imports]
    .map(([, path]) => join(dirname(file), path))
    .filter((target) => rowOf(target) >= 0 && folderOf(target) !== folderOf(file) && rowOf(target) <= rowOf(file))
    .map((target) => `src/${file} imports src/${target}. A folder imports only from the rows below its own.`);
}

const files = readdirSync('src', { recursive: true }).filter((file) => /\.(tsx?|js)$/.test(file));
const problems = files.flatMap(problemsOf);
for (const file of files.filter((each) => /\battempt\(\s*\[\s*\]/.test(readFileSync(join('src', each), 'utf8')))) {
  problems.push(`src/${file} drops an error. Use tolerate, logFailure or a list of diagnostics that is shown.`);
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
