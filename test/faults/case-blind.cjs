// Preloaded, this has Node find a name in any case. With `REAL_CASE`, a real path has the case on disk, as on macOS
// and Windows. Without it, the case stays as typed, as on Linux with such a disk.
const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');

const { existsSync, readdirSync } = fs;
const { native } = fs.realpathSync;

function locate(path) {
  if (typeof path !== 'string' || existsSync(path) || dirname(path) === path) return path;
  const [folder, name] = [locate(dirname(path)), basename(path)];
  const names = existsSync(`${folder}/`) ? readdirSync(folder) : [];
  return join(folder, names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
}

for (const name of ['existsSync', 'statSync', 'lstatSync', 'accessSync', 'readdirSync', 'readFileSync']) {
  const real = fs[name];
  fs[name] = (path, options) => real(locate(path), options);
}
fs.realpathSync.native = (path) => {
  const real = native(locate(path));
  return !process.env.REAL_CASE && real.toLowerCase() === path.toLowerCase() ? path : real;
};
