// The programs that `*.tools.test.ts` files may use, beyond Node, npm, git and the shell's own.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
/** Debian's pytest belongs to Debian's Python, which may not be the first on the PATH. */
export const PYTHONS = ['python3', '/usr/bin/python3'];

/** Debian's, with which Maven needs no network. */
export const MAVEN_REPO = '/usr/share/maven-repo';
export const MAVEN_PLUGINS = ['surefire', 'compiler', 'resources'];

export const TOOL_NAMES = ['make', 'python', 'python3', 'pytest', 'tmux', 'go', 'cargo', 'mvn', 'gradle', ...BROWSERS];
/** First on the PATH of `npm test`. It holds a failing script for each tool, so that no test there comes to need one. */
export const HIDDEN_TOOLS = join(import.meta.dirname, '../../build/test/hidden-tools');

export const CLIENT_NAMES = ['claude', 'codex', 'gemini', 'opencode'];
/** First on the PATH of every test but those of the real clients, so that no reviewer is one of this machine's clients. */
export const HIDDEN_CLIENTS = join(import.meta.dirname, '../../build/test/hidden-clients');

/** By the name of its Debian package, the commands of which one must work. */
const PROBES = {
  make: [['make', '--version']],
  python3: [['python3', '--version']],
  'python3-pytest': PYTHONS.map((python) => [python, '-c', 'import pytest']),
  'python3-pytest-xdist python3-pytest-rerunfailures': [
    ['/usr/bin/python3', '-c', 'import xdist, pytest_rerunfailures'],
  ],
  'golang-go': [['go', 'version']],
  cargo: [['cargo', '--version']],
  'maven default-jdk-headless': [['sh', '-c', 'command -v mvn && command -v javac']],
  gradle: [['sh', '-c', 'command -v gradle']],
  'libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java junit4': [
    ['ls', ...MAVEN_PLUGINS.map((name) => `${MAVEN_REPO}/org/apache/maven/plugins/maven-${name}-plugin`)],
  ],
  tmux: [['tmux', '-V']],
  chromium: BROWSERS.map((browser) => [browser, '--version']),
};

/** Vitest's global set-up for `npm run test:tools`. */
export default function requireTools() {
  const works = ([program, ...args]) => spawnSync(program, args).status === 0;
  const missing = Object.keys(PROBES).filter((name) => !PROBES[name].some(works));
  if (missing.length > 0) {
    throw new Error(`These tests need more programs. On Debian: apt-get install ${missing.join(' ')}`);
  }
}
