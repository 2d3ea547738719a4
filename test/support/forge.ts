import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { REPO } from './sandbox.ts';

/** Gives a project a bare `origin` that goes by a GitHub address, and the stand-in for `gh`. Git may use only folders. */
export function forge(box, url = 'https://github.com/acme/shop.git') {
  const [file, bin] = [join(box.base, 'gh.json'), join(box.base, 'bin')];
  box.write({
    [file]: { pulls: [], repositories: {} },
    [join(bin, 'gh')]: `#!/bin/sh\nexec "${process.execPath}" "${join(REPO, 'test/support/gh.cjs')}" "$@"\n`,
  });
  chmodSync(join(bin, 'gh'), 0o755);
  Object.assign(box.env, { GH_STATE: file, GIT_ALLOW_PROTOCOL: 'file', PATH: bin + delimiter + box.env.PATH });
  const state = () => JSON.parse(box.read(file));
  const change = (edit) => {
    const now = state();
    edit(now);
    box.write({ [file]: now });
  };
  function addRemote(name, owner, address = `git@github.com:${owner}/shop.git`) {
    const folder = join(box.base, `${owner}.git`);
    box.git('init', '-q', '--bare', folder);
    box.git('config', `url.${folder}.insteadOf`, address);
    box.git('remote', 'add', name, address);
    box.git('push', '-q', name, 'main');
    change(({ repositories }) => Object.assign(repositories, { [`${owner}/shop`]: folder }));
    return (...args) => box.git(`--git-dir=${folder}`, ...args);
  }
  const git = addRemote('origin', 'acme', url);
  box.git('branch', '-q', '--set-upstream-to=origin/main');
  return {
    git,
    change,
    addRemote,
    pulls: () => state().pulls,
    branches: () => git('for-each-ref', '--format=%(refname:short)').split('\n'),
    files: (branch) => git('diff', '--name-only', `main...${branch}`).split('\n'),
    subjects: (branch) => git('log', '--format=%s', `main..${branch}`).split('\n'),
  };
}
