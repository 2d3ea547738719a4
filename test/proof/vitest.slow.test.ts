import { vitest } from './projects.ts';
import { javascriptRows, suite } from './suite.ts';

const { tricks, honest } = javascriptRows(vitest);

suite(vitest, {
  tricks: {
    ...tricks,
    'a new vitest.config.js': { 'vitest.config.js': "export default { test: { exclude: ['**/half.test.js'] } };\n" },
  },
  honest,
});
