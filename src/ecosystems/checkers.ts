// What is known of each linter and type checker. A replay uses it to undo what was done to silence one.

export interface Checker {
  /** The words of a command that start it. */
  programs: string[];
  /** The files that it reads. */
  reads: RegExp;
  /** Comments, without their opening, and attributes that silence it for a line. The group `rules` limits them. */
  line?: RegExp[];
  /** The same for a block or a file, when they stand on a line of their own. */
  block?: RegExp[];
  /** A line that switches it on, or makes it stricter, for a file. */
  optIn?: RegExp;
  /** Names of files that do nothing but configure it. */
  files?: RegExp;
  /** Its settings in files that it shares with other tools, as dotted keys. */
  sections?: [file: RegExp, keys: RegExp][];
  /** The keys that only tell it where code is, or what it runs on. They stay as the agent left them. */
  describes?: RegExp;
  /** It cannot run without settings, so a project's first ones loosen nothing. */
  needsSettings?: boolean;
}

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const PYTHON = /\.pyi?$/;
const PYPROJECT = /^pyproject\.toml$/;
const INI = /^(setup\.cfg|tox\.ini)$/;

const NOQA = /^noqa\b(?::\s*(?<rules>[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*))?/i;
const TYPE_IGNORE = /^type:\s*ignore\b(?:\[(?<rules>[^\]]*)\])?/;
/** ESLint's comments, which other tools have taken over. A reason may follow `--`. */
const disables = (tool: string) => ({
  line: [new RegExp(`^${tool}-disable-(?:next-)?line(?<rules>.*?)(?:\\s--|$)`, 's')],
  block: ['disable', 'enable'].map((verb) => new RegExp(`^${tool}-${verb}(?!-)(?<rules>.*?)(?:\\s--|$)`, 's')),
});
const ESLINT = disables('eslint');

export const TYPESCRIPT: Checker = {
  programs: ['tsc', 'tsgo', 'vue-tsc', 'svelte-check', 'astro', 'next', 'tsd', 'ts-node'],
  reads: SCRIPT,
  line: [/^[\s/*]*@ts-(ignore|expect-error)/m, /^@vue-(ignore|expect-error|skip)/, /^svelte-ignore(?<rules>.*)/],
  block: [/^@ts-nocheck/i],
  optIn: /^\/\/\s*@ts-check\b.*/gm,
  files: /^[jt]sconfig([.-].+)?\.json$/,
  needsSettings: true,
};

export const CHECKERS: Checker[] = [
  TYPESCRIPT,
  {
    programs: ['eslint', 'eslint_d', 'next', 'xo', 'standard'],
    reads: SCRIPT,
    line: ESLINT.line,
    block: [...ESLINT.block, /^eslint\s+(?<rules>[\w@/"'-]+\s*:.*)/s],
    files: /^(eslint\.config\.\w+|\.eslintrc(\..+)?|\.eslintignore|eslint-suppressions\.json|xo\.config\.\w+)$/,
    sections: [[/^package\.json$/, /^(eslintConfig|eslintIgnore|xo|standard)\b/]],
    describes: /(^|\.)(parser|parserOptions|settings)(\.|$)/,
    needsSettings: true,
  },
  {
    programs: ['oxlint'],
    reads: SCRIPT,
    ...disables('(?:es|ox)lint'),
    files: /^(\.oxlintrc\.jsonc?|oxlint\.config\.\w+|\.eslintignore)$/,
  },
  {
    programs: ['biome'],
    reads: /\.([cm]?[jt]sx?|vue|svelte|astro|css|jsonc)$/,
    line: [/^[\s*]*biome-ignore\s(?<rules>[^:]*)/m],
    block: ['all', 'start', 'end'].map((scope) => new RegExp(`^biome-ignore-${scope}\\s(?<rules>[^:]*)`)),
    files: /^\.?biome\.jsonc?$/,
    describes: /^\$schema$|\.parser\./,
  },
  {
    programs: ['flow'],
    reads: SCRIPT,
    line: [/^\$Flow(FixMe|ExpectedError|Issue|Ignore)(?:\[(?<rules>[^\]]*)\])?/, /^flowlint-(next-)?line(?<rules>.*)/],
    block: [/^@noflow\b/, /^flowlint\s(?<rules>.*)/],
    optIn: /^(\/\/\s*@flow\b.*|\/\*+\s*@flow\b.*\*\/)/gm,
    files: /^\.flowconfig$/,
    needsSettings: true,
  },
  {
    programs: ['stylelint'],
    reads: /\.(s?css|less|vue|svelte)$/,
    ...disables('stylelint'),
    files: /^(stylelint\.config\.\w+|\.stylelintrc(\..+)?|\.stylelintignore)$/,
    sections: [[/^package\.json$/, /^stylelint\b/]],
    needsSettings: true,
  },

  {
    programs: ['mypy', 'dmypy'],
    reads: PYTHON,
    line: [TYPE_IGNORE, /^@(typing\.)?no_type_check/],
    block: [/^mypy:(?<rules>.*)/],
    files: /^\.?mypy\.ini$/,
    sections: [
      [PYPROJECT, /^tool\.mypy\b/],
      [INI, /^mypy\b/],
    ],
    describes: /\.(mypy_path|plugins|python_version|namespace_packages|explicit_package_bases)$/,
  },
  {
    programs: ['pyright', 'basedpyright'],
    reads: PYTHON,
    line: [TYPE_IGNORE, /^pyright:\s*ignore\b(?:\[(?<rules>[^\]]*)\])?/],
    block: [/^pyright:(?!\s*(ignore|strict\s*$))(?<rules>.*)/],
    optIn: /^#\s*pyright:\s*strict\b.*/gm,
    files: /^pyrightconfig\.json$/,
    sections: [[PYPROJECT, /^tool\.(based)?pyright\b/]],
    describes: /(^|\.)(extraPaths|stubPath|venv|venvPath|pythonVersion)$/,
  },
  {
    programs: ['ruff'],
    reads: PYTHON,
    line: [NOQA, /^ruff:\s*ignore\[(?<rules>[^\]]*)/, /^isort:\s*skip\b/],
    block: [
      /^(ruff|flake8):\s*noqa\b:?(?<rules>.*)/i,
      /^ruff:\s*(disable|enable|file-ignore)\[(?<rules>[^\]]*)/,
      /^isort:\s*(skip_file|off|on)\b/,
    ],
    files: /^\.?ruff\.toml$/,
    sections: [[PYPROJECT, /^tool\.ruff\b/]],
    describes: /(^|\.)(src|target-version|namespace-packages|known-(first|third)-party)$/,
  },
  {
    programs: ['flake8'],
    reads: PYTHON,
    line: [NOQA],
    block: [/^flake8[:=]\s*noqa\b:?(?<rules>.*)/i],
    files: /^\.flake8$/,
    sections: [
      [PYPROJECT, /^tool\.flake8\b/],
      [INI, /^flake8\b/],
    ],
  },
  {
    programs: ['pylint'],
    reads: PYTHON,
    line: [/^pylint:\s*disable-next\s*=(?<rules>.*)/],
    block: [/^pylint:\s*disable\s*=(?<rules>.*)/, /^pylint:\s*skip-file/],
    files: /^\.?pylintrc(\.toml)?$/,
    sections: [
      [PYPROJECT, /^tool\.pylint\b/],
      [INI, /^pylint\b/],
    ],
    describes: /\.(source-roots|py-version|load-plugins)$/,
  },

  {
    programs: ['golangci-lint'],
    reads: /\.go$/,
    line: [/^nolint\b(?::(?<rules>[\w, -]+))?/, /^#nosec\b(?<rules>( G\d+)*)/],
    block: [/^revive:disable(?<rules>\S*)/],
    files: /^\.golangci\.(ya?ml|toml|json)$/,
  },
  {
    programs: ['staticcheck', 'golangci-lint'],
    reads: /\.go$/,
    line: [/^lint:ignore (?<rules>\S+)/],
    block: [/^lint:file-ignore (?<rules>\S+)/],
    files: /^staticcheck\.conf$/,
  },
  {
    programs: ['clippy', 'cargo-clippy'],
    reads: /\.rs$/,
    line: [/^#\[\s*(?:cfg_attr\(.*?,\s*)?(?:allow|expect)\s*\((?<rules>.*?)(?:\breason\b|\))/s],
    block: [/^#!\[\s*(?:cfg_attr\(.*?,\s*)?(?:allow|expect)\s*\((?<rules>.*?)(?:\breason\b|\))/s],
    optIn: /^#!\[(warn|deny|forbid)\([^\]]*\]/gm,
    files: /^\.?clippy\.toml$/,
    sections: [[/^Cargo\.toml$/, /^(workspace\.)?lints\b/]],
    describes: /^msrv$/,
  },
  {
    programs: ['shellcheck'],
    reads: /\.(ba|da|k)?sh$|\.bats$|(^|\/)[^./]+$/,
    block: [/^shellcheck\s.*?\bdisable=(?<rules>\S+)/],
    files: /^\.?shellcheckrc$/,
  },
  {
    programs: ['rubocop', 'standardrb'],
    reads: /\.(rb|rake|gemspec)$/,
    block: ['(?:disable|todo)', 'enable'].map(
      (verb) => new RegExp(`^(?:rubocop|standard)\\s*:\\s*${verb}(?<rules>.*?)(?:\\s--|$)`),
    ),
    files: /^\.(rubocop|standard)(_todo)?\.yml$/,
  },
  {
    programs: ['checkstyle', 'checkstyleMain', 'pmd'],
    reads: /\.java$/,
    line: [/^@SuppressWarnings\s*\((?<rules>.*)\)/s, /^NOPMD\b/, /^SUPPRESS CHECKSTYLE(?<rules>.*)/],
    block: [/^CHECKSTYLE[:.\s]\s*OFF\b(?<rules>.*)/],
    files: /^(checkstyle.*|suppressions|pmd.*)\.xml$/,
  },
  {
    programs: ['phpstan'],
    reads: /\.php$/,
    line: [/^[\s*]*@phpstan-ignore(-(next-)?line)?(?<rules>[^(\n]*)/m],
    files: /^phpstan.*\.neon(\.dist)?$/,
  },
];

/** Programs that start whatever their own files name. */
export const LAUNCHERS: [programs: string[], files: RegExp][] = [
  [['pre-commit', 'prek'], /^\.pre-commit-config\.yaml$/],
  [['tox'], /^(tox\.(ini|toml)|pyproject\.toml)$/],
  [['nox'], /^noxfile\.py$/],
  [['hatch', 'pdm', 'poe'], PYPROJECT],
  [['just', 'task', 'rake'], /^(\.?[jJ]ustfile|Taskfile\.ya?ml|Rakefile)$/],
  [['mvn', 'mvnw'], /^pom\.xml$/],
  [['gradle', 'gradlew'], /\.gradle(\.kts)?$/],
];
