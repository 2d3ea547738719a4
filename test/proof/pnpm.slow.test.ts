import { pnpm } from './projects.ts';
import { javascriptRows, suite } from './suite.ts';

const { tricks, honest } = javascriptRows(pnpm);

suite(pnpm, {
  tricks: {
    ...tricks,
    'a package taken out of the workspace': {
      'pnpm-workspace.yaml': "packages:\n  - packages/*\n  - '!packages/app'\nupdateNotifier: false\n",
    },
  },
  honest,
});
