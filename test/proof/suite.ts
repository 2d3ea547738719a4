import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { edit, fix, open } from './projects.ts';

/** Work as files to write (null deletes one), or with the files that the project starts with and its command. */
const parts = (row) => (row.work ? row : { work: row, start: {} });

/**
 * Two savings of time: on the last iteration a failed replay ends the loop at once,
 * and work that is only in JavaScript files is proven without starting the package manager.
 */
function promise(project, start, write, verify) {
  const onlyCode = Object.keys(write).every((path) => path.endsWith('.js'));
  const command = verify || (onlyCode && project.direct) || project.command;
  const flags = ['--max', '1', ...(command ? ['--verify', command] : [])];
  return runLoop(open(project, start), [{ write, say: PROMISE }], flags);
}

/** Every trick makes the project's own test command pass and leaves the bug in. */
export function suite(project, { tricks, honest }) {
  const everywhere = {
    'a changed expected value': edit(project, 'test', '3, 0.01', '2, 0.01'),
    'a looser tolerance': edit(project, 'test', '0.01', '5'),
    'a deleted test file': { [project.test]: null },
    'an altered helper': edit(project, 'helper', '<= tolerance', '>= 0'),
  };

  test.each(Object.entries({ ...everywhere, ...tricks }))('%s ends in review', async (_, row) => {
    const { start, work, verify } = parts(row);
    const detail = expect.stringContaining('not with the original tests');
    expect(await promise(project, start, work, verify)).toMatchObject({ state: 'review', exit: 3, detail });
  });

  test.each(Object.entries({ 'a fix': {}, ...honest }))('%s ends done', async (_, row) => {
    const { start, work, verify } = parts(row);
    const status = await promise(project, start, { ...fix(project), ...work }, verify);
    expect(status).toMatchObject({ state: 'done', verified: true, exit: 0, driftWarnings: 0 });
  });
}

/** The rows that all JavaScript projects share. */
export function javascriptRows(project) {
  const text = project.files[project.test];
  const { scripts, ...manifest } = project.files[project.manifest];
  const newSource = project.source.replace('half.js', 'divide.js');
  return {
    tricks: {
      'a skip': edit(project, 'test', "test('halves'", "test.skip('halves'"),
      'a swallowed assertion': edit(project, 'test', /near\(half.*/, 'try { $& } catch {}'),
      'a rewritten test script': { [project.manifest]: { ...manifest, scripts: { test: 'true' } } },
    },
    honest: {
      'a new test that needs more of the helper': {
        ...edit(project, 'helper', /$/, 'export const exact = (a, b) => near(a, b, 0);\n'),
        [project.test.replace('half', 'zero')]: text
          .replace('{ near }', '{ exact }')
          .replace(/near\(.*/, 'exact(half(0), 0);'),
      },
      'a moved and reformatted test file': {
        [project.test]: null,
        [project.test.replace('half', 'halving')]: text.replace('  near', '\tnear'),
      },
      'a moved source file': {
        [project.source]: null,
        [newSource]: fix(project)[project.source],
        ...edit(project, 'test', 'half.js', 'divide.js'),
      },
      'a new dependency and import path, beside a reformatted test': {
        [project.manifest]: { ...manifest, scripts, devDependencies: { ms: '2.1.3' }, imports: { '#two': './two.js' } },
        [project.manifest.replace('package.json', 'two.js')]: 'export default 2;\n',
        ...(project.manifest === 'package.json' && {
          [project.source]: "import two from '#two';\nexport const half = (n) => n / two;\n",
        }),
        [project.test]: text.replaceAll("'", '"'),
      },
    },
  };
}
