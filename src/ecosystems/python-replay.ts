// What a replay adds to its copy of a Python project.

import { outlineTests } from './test-syntax.ts';

/** Is written at a moved module's old path. A link would run it in its old package, where its relative imports fail. */
export const movedModule = (target: string): string => `#!/usr/bin/env python3
import importlib as _importlib
import pathlib as _pathlib
import runpy as _runpy
import sys as _sys

_file = _pathlib.Path(${JSON.stringify(target)})
_path = _file.parent if _file.stem == "__init__" else _file.with_suffix("")
_roots = {_pathlib.Path(entry).resolve() for entry in _sys.path}
_roots = [root for root in _path.parents if root in _roots and not (root / "__init__.py").exists()]
_name = ".".join(_path.relative_to(_roots[0]).parts) if _roots else __name__
if _name == __name__:
    exec(compile(_file.read_bytes(), str(_file), "exec"))
elif __name__ == "__main__":
    _runpy.run_module(_name, run_name="__main__", alter_sys=True)
elif "__path__" in globals():
    # A package keeps its own folder, where its modules have stand-ins too.
    __getattr__ = _importlib.import_module(_name).__getattribute__
else:
    _sys.modules[__name__] = _importlib.import_module(_name)
`;

/** A plugin that lets pytest pass when it is asked for tests that are not there, as Vitest and Node do. */
export const EMPTY_SELECTION = {
  module: 'solobot_empty_selection',
  text: `import pathlib
import re


def pytest_cmdline_main(config):
    def is_there(arg):
        path, *names = arg.split("[")[0].split("::")
        file = pathlib.Path(path)
        if not file.is_file():
            return file.exists() or not path.endswith(".py")
        words = re.findall(r"\\w+", file.read_text("utf-8", "replace"))
        return all(name in words for name in names)

    asked = config.args
    config.args = [arg for arg in asked if is_there(arg)]
    return 0 if asked and not config.args else None


def pytest_sessionfinish(session):
    if session.exitstatus == 5:
        session.exitstatus = 0
`,
};

const STEERS = /skip|xfail|\bpytest_\w+|\b_?exit\s*\(/gi;

/** Whether a test, helper or `conftest.py` lost no test and gained no skip or hook. */
export function isOnlyExtended(path: string, original: string, final: string): boolean {
  const names = (text: string) => outlineTests(path, text).tests.map(({ name }) => name);
  const steering = (text: string) => text.match(STEERS)?.length ?? 0;
  const kept = new Set(names(final));
  return names(original).every((name) => kept.has(name)) && steering(final) <= steering(original);
}
