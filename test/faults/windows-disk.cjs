// Preloaded, this gives Node's file calls the faults that they have on Windows.
// `IN_USE` is an expression for the paths that stay in use. Every other is in use when it is first renamed or removed.
const fs = require('node:fs');
const { dirname, resolve } = require('node:path');

const refuse = (code, path) => {
  throw Object.assign(new Error(`${code}: ${path}`), { code, path: `${path}` });
};

// As in Node 24.12, for a path that is not ASCII.
fs.rmSync = () => {};
fs.cpSync = () => {};

const seen = new Set();
for (const [name, code] of [
  ['renameSync', 'EPERM'],
  ['unlinkSync', 'EBUSY'],
  ['rmdirSync', 'EBUSY'],
]) {
  const real = fs[name];
  fs[name] = (...paths) => {
    const held = process.env.IN_USE && paths.find((path) => new RegExp(process.env.IN_USE).test(`${path}`));
    if (held) refuse(code, held);
    const key = `${name} ${paths.at(-1)}`;
    if (!seen.has(key) && seen.add(key)) refuse(code, paths[0]);
    try {
      return real(...paths);
    } catch (thrown) {
      // No folder can be renamed onto another.
      if (name === 'renameSync' && thrown.code === 'ENOTEMPTY') refuse('EPERM', paths[0]);
      throw thrown;
    }
  };
}

// A lock's folder is being deleted when it is first listed.
const { readdirSync, symlinkSync } = fs;
fs.readdirSync = (path, options) => {
  if (/locks[\\/][\w-]+$/.test(`${path}`) && !seen.has(path) && seen.add(path)) refuse('EPERM', path);
  return readdirSync(path, options);
};

// Without Developer Mode there are only junctions, and one to a file leads nowhere.
fs.symlinkSync = (target, path, type) => {
  if (type !== 'junction') refuse('EPERM', path);
  const isFile = fs.statSync(resolve(dirname(path), target), { throwIfNoEntry: false })?.isFile();
  symlinkSync(isFile ? `${target}/.` : target, path, type);
};
fs.promises.symlink = async (...given) => fs.symlinkSync(...given);
