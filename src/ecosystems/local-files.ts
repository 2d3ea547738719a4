import { baseName } from './data.ts';

/**
 * How a copy of the project gets a file or folder that git ignores.
 * - `packages`: a folder of its own with links to the packages, since a workspace's links must lead into the copy.
 * - `environment`: a link if it can be shared, since its scripts and `.pth` files hold its path.
 * - `omit`: holds results built from the changed tests, or paths into the real tree.
 */
export type Supply = 'packages' | 'environment' | 'omit' | 'copy';

interface Row {
  supply: Supply;
  name?: RegExp;
  /** The name of something inside it. */
  holds?: RegExp;
  /** The name of something in the same folder. */
  beside?: RegExp;
}

const ROWS: Row[] = [
  { supply: 'packages', name: /^node_modules$/ },
  { supply: 'environment', holds: /^(pyvenv\.cfg|conda-meta)$/ },
  { supply: 'omit', holds: /^(CACHEDIR\.TAG|CMakeCache\.txt)$/ },
  {
    supply: 'omit',
    name: /^(\.git|\.solobot|\.claude|__pycache__|\.tox|\.nox|\.gradle|\.turbo|\.nx|\.cache|.*\.tsbuildinfo)$/,
  },
  { supply: 'omit', name: /^target$/, beside: /^(Cargo\.toml|pom\.xml|cjpm\.toml)$/ },
  { supply: 'omit', name: /^build$/, beside: /\.gradle(\.kts)?$/ },
  { supply: 'omit', name: /^(bin|obj)$/, beside: /\.[cf]sproj$/ },
];

export function supplyOf(name: string, inside: string[], around: string[]): Supply {
  const among = (names: string[], pattern?: RegExp) => !pattern || names.some((other) => pattern.test(other));
  const row = ROWS.find((row) => among([name], row.name) && among(inside, row.holds) && among(around, row.beside));
  return row?.supply ?? 'copy';
}

/** Among installed packages: what runners write to, and the folders that hold packages or links to them. */
export const PACKAGE_CACHE = /^(\.(vite.*|cache|tmp)|__pycache__)$/;
export const PACKAGE_GROUP = /^(@.*|\.bin)$/;

/** The files of a Python environment that hold its own path, or the project's. */
export const HOLDS_PATHS = /^(bin|Scripts)\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$/;

/** Commands that write to installed packages, which must then not be shared with the real project. */
export const INSTALLS_NODE = /\b(npm|pnpm|yarn|bun)\b.* (install|i|ci|rebuild|add)( |$)|^yarn$|\bprisma generate\b/;
export const INSTALLS_PYTHON =
  /\bpip[\d.]* install\b|\b(uv|poetry|pdm|pipenv) (sync|install)\b|setup\.py (develop|install)/;

/** Keeps tools from bringing shared environments in line with the copy. */
export const NO_SYNC_VARIABLES = {
  PYTHONDONTWRITEBYTECODE: '1',
  UV_NO_SYNC: '1',
  pnpm_config_verify_deps_before_run: 'false',
};

/** Where an editable install would find the project's Python packages. It names the real tree, so these must come first. */
export function pythonRoots(paths: string[]): string[] {
  const projects = paths.filter((path) => /^(pyproject\.toml|setup\.py|setup\.cfg)$/.test(baseName(path)));
  const roots = projects.map((manifest) => {
    const folder = manifest.slice(0, -baseName(manifest).length);
    const holdsCode = (name: string) =>
      !paths.includes(`${folder}${name}/__init__.py`) &&
      paths.some((path) => path.startsWith(`${folder}${name}/`) && path.endsWith('.py'));
    return folder + (['src', 'lib', 'python'].find(holdsCode) ?? '');
  });
  return [...new Set(roots)];
}
