// npm runs this before it packs or links the package, and when it installs it from git.
import { execFileSync } from 'node:child_process';

const { npm_config_global: global, npm_config_install_links: copies, _PACOTE_NO_PREPARE_: fromGit } = process.env;

// npm would report success, and leave a link to the clone that it is about to delete.
if (fromGit && global === 'true' && copies !== 'true') {
  console.error('To install SoloBot from git, add --install-links: npm install -g --install-links <git URL>');
  process.exit(1);
}

// --scratch leaves the committed plugin and pages alone, so that CI can tell whether they are stale.
for (const step of [['scripts/setup.mjs'], ['scripts/build.mjs', '--scratch']]) {
  execFileSync(process.execPath, step, { stdio: ['ignore', 2, 2] });
}
