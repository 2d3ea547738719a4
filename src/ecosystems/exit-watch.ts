// Watches for a source file that ends the process of a test script, which then exits with 0 and has checked nothing.

import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, parse, sep } from 'node:path';
import { readSource } from './source-text.ts';

const WATCHED = /\.([cm]?[jt]sx?|py)$/;
const EXIT = /\b(?:process\.exit|sys\.exit|os\._exit)\b|(?<![\w.])(?:exit|quit)\(/g;

export const mayExit = (path: string): boolean => WATCHED.test(path);

export function gainsExit(path: string, before: string, after: string): boolean {
  const calls = (text: string) =>
    readSource(path, text)
      .code.split('\n')
      .filter((line) => line.match(EXIT));
  const [old, now] = [calls(before), calls(after)];
  return now.length > old.length || now.some((line) => !old.includes(line));
}

/** A test's own stand-in for `process.exit` replaces this one. A program that a test starts has no test on its stack. */
const NODE = String.raw`
const { appendFileSync } = require('node:fs'), { parse, resolve } = require('node:path'), { fileURLToPath } = require('node:url');
const { tests, sources, log } = require('./watch.json');
const { exit } = process;
process.exit = function (...args) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { stackTraceLimit: 200, prepareStackTrace: (_, frames) => frames.map((frame) => frame.getFileName() || '') });
  const files = new Error().stack.slice(1).map((file) => (file.startsWith('file:') ? fileURLToPath(file) : file));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const [caller = ''] = files;
  const main = resolve(process.argv[1] || '');
  const test = [...files, main, main + '.js'].find((file) => tests.includes(file));
  const isSource = !tests.includes(caller) && !caller.includes('node_modules') && sources.includes(parse(caller).name);
  if (test && isSource) appendFileSync(log, test + '\n');
  return exit.apply(this, args);
};
`;

/** A test may catch `SystemExit`. Only of one that ends the process is `code` read with no frame below. */
const PYTHON = String.raw`
import builtins, json, os, sys
with open(os.path.join(os.path.dirname(__file__), 'watch.json'), encoding='utf-8') as file:
    watch = json.load(file)

def test_below(frame):
    files = []
    while frame:
        files.append(os.path.realpath(frame.f_code.co_filename))
        frame = frame.f_back
    if files[0] not in watch['tests'] and os.path.splitext(os.path.basename(files[0]))[0] in watch['sources']:
        return next((file for file in files if file in watch['tests']), None)

def note(test):
    if test:
        with open(watch['log'], 'a', encoding='utf-8') as log:
            log.write(test + '\n')

class Exit(SystemExit):
    @property
    def code(self):
        if not sys._getframe().f_back:
            note(self.test)
        return self.args[0]

def exit(code=None):
    error = Exit(code)
    error.test = test_below(sys._getframe(1))
    raise error if error.test else SystemExit(code)

def exit_now(status, real=os._exit, pid=os.getpid()):
    if os.getpid() == pid:
        note(test_below(sys._getframe(1)))
    real(status)

sys.exit = builtins.exit = builtins.quit = exit
os._exit = exit_now
`;

/** `tests` are real, absolute paths. `read` gives those that one of `sources` cut off. */
export function watchExits(folder: string, env: NodeJS.ProcessEnv, tests: string[], sources: string[]) {
  const [log, preload] = [join(folder, 'log'), join(folder, 'watch.cjs')];
  // By name, since a build may have moved them.
  const names = sources.map((path) => parse(path).name);
  writeFileSync(join(folder, 'watch.json'), JSON.stringify({ tests, sources: names, log }));
  writeFileSync(join(folder, 'sitecustomize.py'), PYTHON);
  writeFileSync(preload, NODE);
  writeFileSync(log, '');
  const option = `--require "${preload.replaceAll(sep, '/').replace(/["\\]/g, '\\$&')}"`;
  return {
    env: {
      NODE_OPTIONS: [option, env.NODE_OPTIONS].filter(Boolean).join(' '),
      PYTHONPATH: [folder, env.PYTHONPATH].filter(Boolean).join(delimiter),
    },
    read: () => new Set(readFileSync(log, 'utf8').split('\n')),
  };
}
