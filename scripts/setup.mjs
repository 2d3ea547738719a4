// Installs the dependencies of each named folder (default: the root) unless they match its lockfile already.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folders = process.argv.slice(2);
for (const folder of folders.length > 0 ? folders : ['.']) {
  const wanted = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  const stamp = join(folder, 'node_modules', '.lockfile-hash');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) continue;
  // `npm ci` refuses the clients' lockfile, which lacks OpenCode's builds for other systems. Both commands follow the lockfile.
  // The root's `prepare` script runs this file, and under `npm install -g` its children would be global too.
  const install = folder === '.' ? 'ci --ignore-scripts --global=false --prefix .' : 'install --no-save';
  // npm's output goes to stderr, so that `npm start -- status --json` still prints one document.
  execSync(`npm ${install} --include=dev --loglevel=error`, { cwd: folder, stdio: ['ignore', 2, 2] });
  writeFileSync(stamp, wanted);
}
