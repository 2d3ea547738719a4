import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { refuseCommand, refuseEdit, refuseWrites } from '../../src/checks/edit.ts';
import { parseInvariants } from '../../src/plan/parse.ts';
import { filesNamedIn } from '../../src/process/shell-line.ts';
import { stored } from '../checkpoints/support.ts';

const itemsOf = (check, paths?) =>
  parseInvariants(`- Rule. \`${check}\``, 'AGENTS.md').items.map((item) => ({ ...item, rule: true, paths }));
const withoutGit = (box) => ({ ...box.workspace, system: { ...box.system, env: { PATH: box.home } } });

describe('never-run', () => {
  const refuser = (ban, paths?) => {
    const box = stored({ 'db/1.sql': '', 'web/a.js': '', 'tmp.txt': '' });
    const items = itemsOf(`never-run: ${ban}`, paths);
    expect(items[0].checks).toHaveLength(1);
    return (command) => refuseCommand(withoutGit(box), items, { command, cwd: box.root })?.code === 'never-run';
  };

  // biome-ignore format: one ban to a row
  test.each([
    ['git tag',
      ['git tag', 'npm test && git tag v1', 'false || git tag v1 | cat', '(git tag v1) &', 'echo "$(git tag)"', 'echo `git tag`',
        'for v in 1 2; do git tag $v; done', 'if true; then git tag v; fi', 'env -u A B=1 git tag', 'sudo -u me git tag', 'A=1 git tag',
        'echo v | xargs -n 1 git tag', 'xargs -I{} git tag {}', 'time git tag', '/usr/bin/time -o t git tag', 'nohup git tag', '! git tag',
        'find . -name v -exec git tag {} \\;', "sh -c 'git tag v1'", 'bash -o pipefail -lc "cd web; git tag"', 'eval "git tag v1"',
        '/usr/bin/git tag', 'git -C . tag', 'git -c a=b --git-dir .git --no-pager tag', '"git" \'tag\'', 'git \\\n tag', 'G=git; $G tag',
        'bash <<EOF\ngit tag v1\nEOF', 'sh <<< "git tag"', 'cat <<EOF\n$(git tag)\nEOF', 'command git tag', 'timeout 5 git tag'],
      ['echo "never git tag"', 'echo git tag', 'git commit -m "git tag"', 'git log --grep tag', 'git checkout tag', 'git -C tag status',
        'git --no-pager log tag', 'cat > a <<EOF\ngit tag\nEOF', 'ls # git tag', 'grep -r "git tag" .', 'man git tag', 'command -v git tag',
        'git help tag', 'git tag --help', 'git tags', 'legit tag', "echo '$(git tag)'", 'find . -name git -o -name tag', 'sh a.sh -c "git tag"',
        'bash a.sh <<EOF\ngit tag\nEOF', 'git', '']],
    ['git push --force',
      ['git push --force', 'git push origin main --force', 'git -c a=b push -u --force=x origin'],
      ['git push', 'git push --force-with-lease', 'git fetch --force', 'git push -- --force', 'git push; rm --force a']],
    ['rm -rf', ['rm -rf a', 'rm -fr a', 'rm -r -f a', 'rm a -vrf'], ['rm -r a', 'rm -f a', 'rm -- -rf', 'git rm -rf a', 'rm --force -r a']],
    ['rm -rf dist', ['rm -rf a ./dist/'], ['rm -rf a', 'rm dist']],
    ['git commit -n', ['git commit -anm x', 'git commit -m x -n'], ['git commit -m -n', 'git commit -mnew', 'git commit -m "a -n"']],
    ['npm publish',
      ['npm --prefix web publish', 'npm -w=a publish --dry-run'],
      ['npm run publish', 'npm -s run publish', 'npm --silent view publish']],
    ['prisma migrate reset',
      ['npx -y prisma@5 migrate reset', 'pnpm exec prisma migrate reset', 'node_modules/.bin/prisma migrate reset'],
      ['npx prisma migrate dev', 'npm install prisma']],
    ['kubectl delete -n prod', ['kubectl -n prod delete pod a', 'kubectl delete pod a -n=prod'], ['kubectl -n dev delete pod a']],
    ['pip install', ['python3 -m pip install a', 'uv run pip install a'], ['uv pip list', 'python3 a.py pip install']],
    ['./deploy.sh', ['./deploy.sh', 'bash deploy.sh', '. ./deploy.sh'], ['cat deploy.sh', 'bash -n deploy.sh', 'chmod +x deploy.sh']],
    ['make deploy', ['make -j4 build deploy'], ['make build']],
    ['find -delete', ['find . -name a -delete'], ['find . -depth -ls']],
    ['sudo', ['ls | sudo tee a'], ['which sudo', 'command -v sudo']],
  ])('%s', (ban, refused, passed) => {
    const refuses = refuser(ban);
    expect(refused.filter((line) => !refuses(line))).toEqual([]);
    expect(passed.filter(refuses)).toEqual([]);
  });

  test('a path rule spares only a command that is plainly about other files', () => {
    const [rm, reset] = [refuser('rm', ['db/**']), refuser('prisma migrate reset', ['db/**'])];
    expect(['rm db/1.sql', 'rm -r db', 'rm db/*', 'cd db; rm 1.sql', 'rm -r .'].filter((line) => !rm(line))).toEqual(
      [],
    );
    expect(['rm tmp.txt', 'rm web/*', 'cd web; rm x', 'cd ..; rm x'].filter(rm)).toEqual([]);
    expect(['', 'cd db; ', 'cd web; '].map((cd) => reset(`${cd}prisma migrate reset`))).toEqual([true, true, false]);
  });

  test('however it is wrapped, a run is refused and a mention is not', () => {
    const refuses = refuser('git push --force');
    const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
    const prefix = fc.constantFrom('env A=1 ', 'sudo -u me ', 'xargs -n1 ', 'nohup ', 'timeout 5 ', 'command ');
    const wrap = fc.constantFrom(
      ...[(x) => `ls && ${x}`, (x) => `${x} | cat`, (x) => `( ${x} )`, (x) => `echo "$( ${x} )"`],
      ...[(x) => `for a in b; do ${x}; done`, (x) => `bash -lc ${quote(x)}`, (x) => `eval ${quote(x)}`],
    );
    const args = fc.shuffledSubarray(['--force', '-u', 'origin', 'main']);
    const holds = (prefixes, wraps, words, isMention) => {
      const line = `${prefixes.join('')}${isMention ? 'echo ' : ''}git -C . push ${words.join(' ')}`;
      return refuses(wraps.reduce((inner, each) => each(inner), line)) === (!isMention && words.includes('--force'));
    };
    const few = { maxLength: 3 };
    fc.assert(fc.property(fc.array(prefix, few), fc.array(wrap, few), args, fc.boolean(), holds), {
      seed: 16,
      numRuns: 1000,
    });
  });

  test('no line makes it throw', () => {
    const refuses = refuser('rm', ['db/**']);
    const words = 'rm rm eval find -exec xargs -I sh -c cd db -- $a'.split(' ').map((word) => `${word} `);
    const line = fc.string({
      unit: fc.constantFrom(...words, ...'|;()<>{}[]*!+@"\'`$\\\n\0', 'x'.repeat(300)),
      maxLength: 20,
    });
    fc.assert(
      fc.property(line, (text) => typeof refuses(`rm ${text}`) === 'boolean'),
      { seed: 16, numRuns: 2000 },
    );
    expect(refuses(`rm db/1.sql; a='eval $a'; eval $a`)).toBe(true);
  });
});

describe('a shell line that writes', () => {
  const FILES = { 'gen/a.js': '', 'gen/deep/b.js': '', 'src/a.js': '', 'src/b.lock': '', 'README.md': '' };
  const refusedOf = async (box, items, lines, workspace = box.workspace, open = []) => {
    const refused = [];
    for (const line of lines) {
      const files = filesNamedIn(line, { cwd: box.root, home: box.home }).filter(({ access }) => access === 'write');
      if (
        await refuseWrites(
          workspace,
          items,
          files.map(({ path }) => path),
          open,
        )
      )
        refused.push(line);
    }
    return refused;
  };

  test('protect', async () => {
    const box = stored(FILES);
    symlinkSync('gen/a.js', box.path('link'));
    symlinkSync('gen', box.path('folder'));
    const items = itemsOf('protect: gen/**/*.js, *.lock');
    // biome-ignore format: a list of lines
    const [writes, others] = [
      ['echo > gen/a.js', 'echo >> gen/new.js', 'ls | tee gen/a.js', 'sed -i s/a/b/ gen/a.js', 'cd gen && rm a.js', 'rm -rf gen', 'rm gen/*.js',
        'rm -rf .', 'rm -rf *', 'rm g?n/*/[ab].js', 'mv gen old', 'mv src/a.js gen/', 'cp src/*.js gen/', 'rm -r src', 'echo > link', 'rm folder/a.js',
        `rm -rf ${box.root}/..`],
      ['cat gen/a.js > out', 'cp gen/a.js src/', 'cp -r gen old', 'sed s/a/b/ gen/a.js', 'rm src/*.js', 'rm *.md', 'rm gen/*.txt', 'rm folder',
        'echo > ~/gen/a.js', 'cd src && echo > gen/a.js', 'echo "rm gen/a.js"', 'rm -rf node_modules'],
    ];
    expect(await refusedOf(box, items, [...writes, ...others], withoutGit(box))).toEqual(writes);
    const open = [{ code: 'protect', file: 'gen/a.js' }];
    expect(await refusedOf(box, items, ['rm gen/a.js', 'rm -r gen'], box.workspace, open)).toEqual(['rm -r gen']);
    expect(await refusedOf(box, itemsOf('protect: *.js', ['gen/**']), ['rm -r src', 'rm -r gen'])).toEqual([
      'rm -r gen',
    ]);
  });

  test('only', async () => {
    const box = stored({ ...FILES, '.gitignore': 'dist/\nout/\n*.log\n', 'dist/a.js': '' });
    const writes = ['echo > README.md', 'touch new.txt', 'rm -rf gen', 'rm -rf .', 'mv src/a.js a.js'];
    // biome-ignore format: a list of lines
    const others = ['rm -rf src', 'ls > a.log', 'rm -rf dist out node_modules', 'rm -f *.tmp', 'ls > ~/a 2> /dev/null', 'cp gen/a.js src',
      'ls src | xargs -I % rm %', 'find src -exec rm {} +'];
    expect(await refusedOf(box, itemsOf('only: src/**'), [...writes, ...others])).toEqual(writes);
  });
});

describe('an edit with no baseline', () => {
  const code = async (box, items, path, content) =>
    (await refuseEdit(box.workspace, items, undefined, { path, content }, []))?.code;

  test('is measured against the disk, and an ignored file counts only under protect', async () => {
    const box = stored({ '.gitignore': '.env\n', '.env': 'K=1\n', 'a.ts': '// TODO\n' });
    expect(await code(box, itemsOf('protect: .env'), '.env', 'K=2\n')).toBe('protect');
    expect(await code(box, itemsOf('protect: .env'), '.env', 'K=1\n')).toBeUndefined();
    expect(await code(box, itemsOf('only: src/**'), '.env', 'K=2\n')).toBeUndefined();
    expect(await code(box, itemsOf('only: src/**'), 'b.ts', '')).toBe('only');
    expect(await code(box, itemsOf('forbid: /TODO/'), 'a.ts', '// TODO\nb();\n')).toBeUndefined();
    expect(await code(box, itemsOf('forbid: /TODO/'), 'a.ts', '// TODO\n// TODO\n')).toBe('forbid');
    expect(await code(box, itemsOf('forbid: /TODO/', ['src/**']), 'b.ts', '// TODO\n')).toBeUndefined();
  });

  test('may bump a package, and not add one', async () => {
    const manifest = (dependencies) => JSON.stringify({ dependencies });
    const [box, items] = [stored({ 'package.json': manifest({ a: '1' }) }), itemsOf('no-new-dependencies')];
    expect(await code(box, items, 'package.json', manifest({ a: '1', b: '1' }))).toBe('no-new-dependencies');
    expect(await code(box, items, 'package.json', manifest({ a: '2' }))).toBeUndefined();
    expect(await code(box, items, 'package.json', '{ "dependencies": {')).toBeUndefined();
  });
});
