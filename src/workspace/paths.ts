import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Workspace } from './workspace.ts';

/** An empty name, `.` or `..` in a path. */
const UNTIDY = /(?:^|[\\/])\.{0,2}(?:[\\/]|$)/;

/** `path` relative to `folder`, with forward slashes; undefined when it lies outside. */
export function within(folder: string, path: string): string | undefined {
  // `relative` is slow, and this is asked of every rule at every tool call.
  const rest = path.startsWith(folder + sep) ? path.slice(folder.length + 1) : '';
  const inner = UNTIDY.test(rest) ? relative(folder, path) : rest;
  const outside = inner === '..' || inner.startsWith(`..${sep}`) || isAbsolute(inner);
  return outside ? undefined : inner.replaceAll(sep, '/');
}

/** With `home` for a leading `~`, as a shell reads it. */
export const fromHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home);

/** Resolves the links in a path whose last parts may not exist yet. */
export function resolveLinks(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
}

/** A path as patterns see it: relative to the project. Undefined outside the project. */
export function projectPath({ root, system }: Workspace, path: string, from = system.cwd): string | undefined {
  const absolute = resolve(from, path);
  return within(root, absolute) ?? within(root, resolveLinks(absolute));
}

/** A path as people read it: relative to the project, else to `~`, else whole. */
export function displayPath({ root, system }: Workspace, path: string): string {
  if (!isAbsolute(path)) return path;
  const inProject = within(root, path);
  if (inProject !== undefined) return inProject || '.';
  const inHome = within(system.home, path);
  return inHome === undefined ? path : `~/${inHome}`;
}
