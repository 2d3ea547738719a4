import { type Ecosystem, type Folder, scriptCommands } from './ecosystem.ts';
import { tasksIn } from './task-files.ts';

/** Beside a folder of its name, a bare target is "up to date": it would pass without running anything. */
function runnableTargets(folder: Folder, marker: string): string[] {
  const text = folder.read(marker);
  const phony = (text.replaceAll('\\\n', ' ').match(/^\.PHONY\s*:.*/gm) ?? []).join(' ').split(/[\s:]+/);
  return tasksIn(marker, text)
    .filter(({ name }) => /^[\p{L}\p{N}_-]+$/u.test(name))
    .filter(({ name, needs }) => phony.includes(name) || needs.length > 0 || !folder.has(name))
    .map(({ name }) => name);
}

function firstOf(folder: Folder, marker: string, wanted: string[]): string | undefined {
  const targets = runnableTargets(folder, marker);
  return wanted.find((name) => targets.includes(name));
}

const TEST = ['test', 'tests', 'check'];
const BUILD = ['build', 'all'];

export const MAKE: Ecosystem = {
  name: 'Make',
  markers: [/^GNUmakefile$/, /^[Mm]akefile$/],
  test: (folder, marker) => firstOf(folder, marker, TEST)?.replace(/^/, 'make '),
  commands(folder, marker) {
    const [build = '', test = ''] = [BUILD, TEST].map((wanted) => firstOf(folder, marker, wanted));
    return {
      build: build && `make ${build}`,
      scripts: scriptCommands(folder, 'make', runnableTargets(folder, marker), [build, test]),
    };
  },
  ownsSubfolders: true,
};
