/** How a program uses its arguments. */
export interface Program {
  /** `copy` and `move` write their last operand; `move` writes the others too. */
  operands: 'read' | 'write' | 'copy' | 'move' | 'none' | 'command' | 'unknown';
  /** Options whose value is not a file. */
  valued?: string;
  /** Options whose value is a file that is written. */
  output?: string;
  /** The first operand is a pattern, script or mode, unless one of these options gave it. */
  leading?: string;
  /** With this option, the operands are written. */
  writesWith?: RegExp;
}

const SEARCH = '-A -B -C -m --include --exclude --exclude-dir --max-count --context';
const IN_PLACE = /^(?:-[nErszplaw0-9]*i|--in-place)/;

const TABLE: Record<string, Program> = {
  'cat tac wc less more bat nl diff cmp comm file strings md5sum sha256sum shasum': { operands: 'read' },
  'head tail': { operands: 'read', valued: '-n -c --lines --bytes' },
  cut: { operands: 'read', valued: '-b -c -d -f' },
  sort: { operands: 'read', valued: '-k -t -S -T', output: '-o --output' },
  'grep egrep fgrep': { operands: 'read', leading: '-e -f --regexp --file', valued: `${SEARCH} -d` },
  rg: { operands: 'read', leading: '-e -f --regexp --file', valued: `${SEARCH} -g -t -T -r -M --glob --type` },
  'sed gsed': { operands: 'read', leading: '-e -f --expression --file', writesWith: IN_PLACE },
  'awk gawk': { operands: 'read', leading: '-f', valued: '-F -v -i', writesWith: /^inplace$/ },
  'perl ruby': { operands: 'unknown', valued: '-e -E', writesWith: IN_PLACE },
  jq: { operands: 'unknown', leading: '-f' },
  'prettier eslint biome': { operands: 'unknown', writesWith: /^--(?:write|fix)$/ },
  'tee rm unlink git-rm': { operands: 'write' },
  touch: { operands: 'write', valued: '-d -r -t' },
  truncate: { operands: 'write', valued: '-s -r --size' },
  'cp ln': { operands: 'copy', output: '-t --target-directory' },
  install: { operands: 'copy', valued: '-m -o -g', output: '-t --target-directory' },
  'mv git-mv': { operands: 'move', output: '-t --target-directory' },
  curl: { operands: 'none', output: '-o --output' },
  wget: { operands: 'none', output: '-O --output-document' },
  'git-commit': { operands: 'unknown', valued: '-m -F --message --file' },
  'git-grep': { operands: 'unknown', leading: '-e -f', valued: SEARCH },
  'echo printf ls find tree mkdir which type test [ export basename dirname tr': { operands: 'none' },
  'nohup command builtin setsid cross-env': { operands: 'command' },
  env: { operands: 'command', valued: '-u -C --unset --chdir' },
  exec: { operands: 'command', valued: '-a' },
  time: { operands: 'command', valued: '-f -o --format --output' },
  stdbuf: { operands: 'command', valued: '-i -o -e' },
  'sudo doas': { operands: 'command', valued: '-u -g -p -C -D --user --group' },
  'npx bunx pnpx uvx': { operands: 'command', valued: '-p --package --from --with' },
  'npm-exec pnpm-exec pnpm-dlx yarn-exec yarn-dlx': { operands: 'command', valued: '-p --package' },
  'bundle-exec poetry-run uv-run': { operands: 'command', valued: '-p --python --with' },
  'nice watch': { operands: 'command', valued: '-n --interval' },
  xargs: { operands: 'command', valued: '-n -I -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file' },
  timeout: { operands: 'command', leading: '', valued: '-k -s --kill-after --signal' },
};

const PROGRAMS = new Map(
  Object.entries(TABLE).flatMap(([names, program]) => names.split(' ').map((name) => [name, program] as const)),
);

export const programNamed = (name: string): Program => PROGRAMS.get(name) ?? { operands: 'unknown' };

/** Git's own options that take a value in the next word. */
export const GIT_VALUED = ['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env'];

/** Replaces a part of a word that only running the line would reveal. No path holds it. */
export const UNKNOWN = '\0';

/** Sorts a program's arguments into its operands and the values of its output options. */
export function sortArguments(program: Program, args: string[]): { operands: string[]; outputs: string[] } {
  const [valued, output, leading] = [program.valued, program.output, program.leading].map((list) => list?.split(' '));
  const operands: string[] = [];
  const outputs: string[] = [];
  let skip = leading ? 1 : 0;
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') operands.push(...rest.splice(0));
    // BSD sed takes '' after -i.
    else if (word === '' && program.writesWith) continue;
    else if (!/^-./.test(word)) operands.push(word, ...(program.operands === 'command' ? rest.splice(0) : []));
    else {
      const [option, attached] = readOption(word, [valued ?? [], output ?? [], leading ?? []].flat());
      if (!option) continue;
      const value = attached || (rest.shift() ?? '');
      if (leading?.includes(option)) skip = 0;
      if (output?.includes(option)) outputs.push(value);
    }
  }
  return { operands: operands.slice(skip), outputs };
}

/** The option in `word` that takes a value, and the value if it is attached: `--file=x`, `-n5`, `-rne`. */
export function readOption(word: string, known: string[]): [option?: string, attached?: string] {
  if (word.startsWith('--')) {
    const [option = '', ...value] = word.split('=');
    return known.includes(option) ? [option, value.join('=')] : [];
  }
  const letters = /^-[a-z0-9]*/i.exec(word)?.[0] ?? '';
  const at = [...letters].findIndex((letter) => known.includes(`-${letter}`));
  return at < 0 ? [] : [`-${word[at]}`, word.slice(at + 1)];
}
