// pytest finds a plugin of ours on Python's path. An option such as `--junitxml` would displace the user's own,
// and `-p` would fail wherever the plugin cannot be imported.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { parseJson } from '../../diagnostics/diagnostic.ts';
import type { Collector, TestResult, TestRun } from './results.ts';
import { filesOf, inProject, quoted, RESULTS_VARIABLE, wrapPrograms } from './wrapper.ts';

const PLUGIN = String.raw`"""PYTEST_DONT_REWRITE"""
import json
import os
import re
import time

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.dirname(HERE)
with open(os.path.join(HERE, "run.json"), "rb") as run:
    ROOT, ONLY = json.loads(run.read().decode("utf-8"))
ONLY = ONLY and set(map(os.path.realpath, ONLY))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    # The header lists these, and must read as it did.
    listed = getattr(early_config.pluginmanager, "_plugin_distinfo", [])
    listed[:] = [pair for pair in listed if getattr(pair[0], "__name__", "") != __name__]
    # Neither xdist's workers nor the runners that tests start find the variable.
    if os.environ.get("${RESULTS_VARIABLE}") != ROOT:
        yield
        return
    del os.environ["${RESULTS_VARIABLE}"]
    recorder = Recorder(early_config)
    early_config.pluginmanager.register(recorder)
    _, error, _ = (yield).excinfo or (None, None, None)
    if type(error).__name__ == "ConftestImportFailure":
        cause = getattr(error, "cause", None) or error.excinfo[1]
        recorder.write(path=str(error.path), names=[], outcome="failed", message="%s: %s" % (type(cause).__name__, cause))


def pytest_configure(config):
    if hasattr(config, "workerinput") and config.workerinput.get("solobot"):
        config.pluginmanager.register(Selector())


def path_of(node):
    return str(getattr(node, "path", None) or node.fspath)


class Selector(object):
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        if ONLY is not None:
            root = str(getattr(config, "rootpath", None) or config.rootdir)
            # A test may be inherited from another file than the one that it is found in.
            files = lambda item: (path_of(item), os.path.join(root, item.location[0]))
            items[:] = [item for item in items if ONLY and ONLY.intersection(map(os.path.realpath, files(item)))]


class Recorder(Selector):
    def __init__(self, config):
        self.config = config
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.start = os.getcwd()
        self.paths = {}
        self.would_stop = False
        # Tests may replace open, json.dumps or the whole file system.
        self.encode = json.JSONEncoder().encode
        self.file = open(os.path.join(FOLDER, "pytest.%d.%d" % (time.time() * 1e6, os.getpid())), "a")
        config.add_cleanup(self.close)

    def close(self):
        self.file.close()
        os.environ["${RESULTS_VARIABLE}"] = ROOT

    def write(self, **entry):
        self.file.write(self.encode(dict(entry, start=self.start)) + "\n")
        self.file.flush()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["solobot"] = True

    def pytest_itemcollected(self, item):
        self.paths[item.nodeid] = path_of(item)

    def pytest_collectstart(self, collector):
        self.pytest_itemcollected(collector)

    def pytest_collectreport(self, report):
        if report.failed:
            self.report(report, [], None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session):
        option = self.config.option
        if session.testsfailed and not option.continue_on_collection_errors and not option.collectonly:
            option.continue_on_collection_errors = self.would_stop = True
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        if self.would_stop:
            session.exitstatus = 2
        elif ONLY is not None and session.exitstatus == 5 and self.had_tests():
            session.exitstatus = 0

    def had_tests(self):
        return any("::" in nodeid for nodeid in self.paths) or self.config.pluginmanager.hasplugin("dsession")

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            name, bracket, parameters = report.nodeid.partition("::")[2].partition("[")
            names = [part for part in name.split("::") if part != "()"]
            names[-1] = names[-1] + bracket + parameters or os.path.basename(report.nodeid)
            # A subtest that is skipped says nothing of its test.
            if report.failed or not hasattr(report, "context"):
                self.report(report, names, report.location)

    def report(self, report, names, location):
        path = self.paths.get(report.nodeid) or os.path.join(self.root, report.nodeid.split("::")[0])
        entry = {"path": path, "names": names, "outcome": "skipped" if hasattr(report, "wasxfail") else report.outcome}
        if location and location[1] is not None and os.path.basename(location[0]) == os.path.basename(path):
            entry["line"] = location[1] + 1
        if report.failed:
            text = re.sub(r"\x1b\[[\d;]*m", "", report.longreprtext)
            crash = getattr(report.longrepr, "reprcrash", None)
            entry["message"] = crash.message if crash else "\n".join(re.findall(r"(?m)^E {1,3}(.*)", text)) or text
            entry["places"] = re.findall(r"(?m)^(\S.*?\.\w+):(\d+):", text) + ([(crash.path, crash.lineno)] if crash else [])
        self.write(**entry)
`;

/** One line that the plugin wrote. A test has one for each phase that did not pass, and for each try. */
interface Entry {
  path: string;
  names: string[];
  outcome: string;
  /** The folder that `places` are relative to. */
  start: string;
  line?: number;
  message?: string;
  places?: [string, number | string][];
}

/** A command such as `PYTHONPATH=src pytest` drops the plugin's folder, and their wrappers put it back. */
const LAUNCHERS = ['pytest', 'python', 'python3', 'coverage', 'uv', 'poetry', 'pdm', 'pipenv'];

export const pytestResults: Collector = (run) => {
  const folder = join(run.folder, 'python');
  // `pip freeze` and `pip list` leave out a package of this name, which was once part of Python.
  const metadata = join(folder, 'wsgiref-1.dist-info');
  mkdirSync(metadata, { recursive: true });
  writeFileSync(join(metadata, 'METADATA'), 'Metadata-Version: 2.1\nName: wsgiref\nVersion: 1\n');
  writeFileSync(join(metadata, 'entry_points.txt'), '[pytest11]\nsolobot_results = solobot_results\n');
  writeFileSync(join(folder, 'solobot_results.py'), PLUGIN);
  writeFileSync(join(folder, 'run.json'), JSON.stringify([run.root, run.only?.map((file) => join(run.root, file))]));
  const putBack = `case :$PYTHONPATH: in *:${quoted(folder)}:*) ;; *) export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}"${quoted(folder)} ;; esac`;
  return {
    env: {
      ...wrapPrograms(run, LAUNCHERS, putBack),
      PYTHONPATH: [folder, run.env.PYTHONPATH].filter(Boolean).join(delimiter),
      [RESULTS_VARIABLE]: run.root,
    },
    read() {
      const files = filesOf(run, 'pytest.');
      return files.length > 0 ? files.flatMap((file) => resultsIn(run, file)) : undefined;
    },
  };
};

function resultsIn(run: TestRun, file: string): TestResult[] {
  const results = new Map<string, TestResult>();
  const retried = new Set<string>();
  // A run that was killed may have left half a line.
  for (const entry of readFileSync(file, 'utf8').split('\n').map(parseJson) as (Entry | undefined)[]) {
    if (!entry) continue;
    const key = [entry.path, ...entry.names].join('::');
    if (entry.outcome === 'rerun') retried.add(key);
    else if (results.get(key)?.status !== 'failed') {
      const isFlaky = entry.outcome === 'passed' && retried.has(key);
      results.set(key, { ...resultOf(run, entry), ...(isFlaky && { flaky: true }) });
    }
  }
  return [...results.values()];
}

function resultOf(run: TestRun, { path, names, outcome, start, line, message, places = [] }: Entry): TestResult {
  const file = inProject(run, path);
  const unit = file ?? path;
  const place = places
    .flatMap(([where, number]) => inProject(run, resolve(start, where))?.concat(`:${number}`) ?? [])
    .findLast((where) => !/(^|\/)(site|dist)-packages\/|^</.test(where));
  return {
    name: names.join(' > ') || unit,
    file,
    unit,
    line: line ?? null,
    status: outcome === 'passed' || outcome === 'failed' ? outcome : 'skipped',
    ...(message && { message }),
    ...(place && { place }),
    ...(names.length === 0 && { isUnit: true }),
  };
}
