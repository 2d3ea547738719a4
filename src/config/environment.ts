// Which of the user's variables the programs that SoloBot starts are given.
import type { Workspace } from '../workspace/workspace.ts';
import { loadConfig } from './config.ts';
import { layersOf } from './layers.ts';
import { bare } from './redact.ts';
import type { Resources } from './resources.ts';
import { isSecretName, looksRandom } from './secrets.ts';

type Keyed = Pick<Resources['providers'][string], 'apiKey' | 'headers'>;

/** A shorter value, such as `ollama`, is a dummy that any variable may hold. */
const MIN_KEY = 8;

/** The keys of the models in use, and of the user's own that are turned off or hidden by a project's. */
function modelKeys(workspace: Workspace): string[] {
  const { models, providers } = loadConfig(workspace).agent.resources;
  const usersOwn = layersOf(workspace)
    .filter(({ scope }) => scope !== 'workspace')
    .flatMap(({ entries }) => entries.filter(({ path }) => path[0] === 'models' || path[0] === 'providers'))
    .map(({ value }): Keyed => Object(value));
  return [...Object.values(models), ...Object.values(providers), ...usersOwn]
    .flatMap(({ apiKey = '', headers = {} }) => [
      apiKey,
      ...Object.entries(headers).flatMap(([name, value]) => (isSecretName(name) ? value : [])),
    ])
    .map(bare)
    .filter((key) => key.length >= MIN_KEY);
}

/** The names of the variables that hold the key of one of SoloBot's own models. */
export function modelKeyVariables(workspace: Workspace): string[] {
  const keys = modelKeys(workspace);
  const holdsKey = (value: string) => keys.some((key) => value === key || (looksRandom(key) && value.includes(key)));
  return Object.entries(workspace.system.env).flatMap(([name, value = '']) => (holdsKey(bare(value)) ? name : []));
}

export const without = (env: NodeJS.ProcessEnv, names: string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

/** A command asks for a variable by naming it: `$KEY`, `${KEY}` or `%KEY%`. */
export const variablesNamedIn = (command: string): string[] =>
  [...command.matchAll(/\$\{?(\w+)|%(\w+)%/g)].map(([, posix, windows]) => posix ?? windows ?? '');

/** The first two rows hold the MCP SDK's own defaults. The rest let a server reach the network and find its toolchain. */
const FOR_SERVERS = new RegExp(
  `^(?:${[
    'HOME|LOGNAME|PATH|SHELL|TERM|USER|TMPDIR|TMP|TEMP|TZ|LANG|LANGUAGE|LC_.+|XDG_.+|CI|NO_COLOR',
    'APPDATA|COMSPEC|HOMEDRIVE|LOCALAPPDATA|PATHEXT|PROCESSOR_.+|PROGRAM(?:DATA|FILES.*|W6432)|SYSTEMDRIVE|USERNAME|USERPROFILE|WINDIR',
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|WSL_.+|DOCKER_(?:HOST|CONTEXT|CONFIG|TLS_VERIFY)',
    '(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_FILE|.+_CA_BUNDLE',
    '.*(?:PATH|HOME|ROOT|_DIR)',
    '(?:NODE|NPM_CONFIG|NVM|PIP|UV|CONDA|PYENV|CARGO|RUSTUP|CGO|JAVA|JDK|MAVEN|GRADLE|DOTNET|BUNDLE_GEMFILE|RBENV|ASDF|MISE|NIX|SOLOBOT)(?:_.+)?',
    'PYTHON.+|VIRTUAL_ENV|RUST(?:FLAGS|C|C_WRAPPER)|CC|CXX|(?:C|CXX|CPP|LD)FLAGS|INCLUDE|LIB',
    'GO(?:BIN|CACHE|MODCACHE|ENV|FLAGS|PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|OS|ARCH|TOOLCHAIN|WORK|EXPERIMENT|111MODULE)',
  ].join('|')})$`,
  'i',
);

/** What an MCP or language server gets besides its entry's `env`. `words` are its command and arguments. */
export function serverEnvironment(workspace: Workspace, words: string[]): NodeJS.ProcessEnv {
  const [asked, keys] = [words.flatMap(variablesNamedIn), modelKeyVariables(workspace)];
  const isSafe = (name: string) => FOR_SERVERS.test(name) && !isSecretName(name) && !keys.includes(name);
  return Object.fromEntries(
    Object.entries(workspace.system.env).filter(([name]) => asked.includes(name) || isSafe(name)),
  );
}
