import { isAbsolute, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesNamedIn } from '../../src/process/shell-line.ts';
import { sandbox } from '../support/sandbox.ts';

function project() {
  const { root, home } = sandbox({ 'src/a.ts': '', 'test/a.py': '', 'run.sh': '' }, { git: false });
  return { cwd: root, home };
}

// `>` marks a write.
test.each([
  ["sed -i 's/a/b/' src/a.ts", ['>src/a.ts']],
  ["sed -i '' -e s/a/b/ -e s/c/d/ x y", ['>x', '>y']],
  ['sed -Ei.bak s/a/b/ x', ['>x']],
  ['sed -n 1,5p x', ['x']],
  ["perl -pi -e 's/a/b/' src/a.ts", ['>src/a.ts']],
  ['echo hi > a 2>> b < c 2>&1 &> /dev/null', ['>a', '>b', 'c']],
  ['cat a | grep -v x | tee -a b', ['a', '>b']],
  ['cd src && cat a.ts; cd - && cat b', ['src/a.ts', 'b']],
  ['(cd src; cat a); cat b', ['src/a', 'b']],
  ['cd src | cat a; cd src & cat b', ['a', 'b']],
  ['{ cd src; cat a; } > b', ['>b', 'src/a']],
  ['cd "$SOMEWHERE" && cat a ~/b', ['../home/b']],
  ['cat > a <<EOF\ncat b > c\nEOF\ncat d', ['>a', 'd']],
  ["cat <<'EOF'\n$(cat b)\nEOF", []],
  ['echo "$(cat a)" `head -n 3 b`; diff <(sort c) d', ['a', 'b', 'c', 'd']],
  ['cp a b', ['a', '>b']],
  ['cp a src; cp -t lib b', ['a', '>src/a', 'b', '>lib/b']],
  ['mv a b new/', ['>a', '>new/a', '>b', '>new/b']],
  ['git -C src mv a b; git rm -r --cached c', ['>src/a', '>src/b', '>c']],
  ['rm -rf -- -a; touch src/{b,c}.ts', ['>-a', '>src/b.ts', '>src/c.ts']],
  ['cat a; echo >> a; cat a', ['>a']],
  ['cat "my notes.md" 文档/说\\ 明.md', ['my notes.md', '文档/说 明.md']],
  ['F=src/x.ts; cat "$F" $OTHER/y', ['src/x.ts']],
  ['for f in src/*.ts b; do sed -i s/a/b/ "$f"; done', ['>src/*.ts', '>b']],
  ['sudo -u me env A=1 timeout 5 tee a', ['>a']],
  ['bash -lc "cd src && cat a"; cat b', ['src/a', 'b']],
  ['grep -rn -A 3 --include *.ts a.ts src', ['src']],
  ['grep -rne a.ts b; rg -g "*.md" x c', ['b', 'c']],
  ["awk -F , '{print $1}' a", ['a']],
  ['curl -sSo a https://example.com/b.js; dd if=c of=d', ['>a', 'c', '>d']],
  ['./run.sh; pytest -q test/a.py', ['run.sh', 'test/a.py']],
  ['npx prettier --write src/a.ts', ['>src/a.ts']],
  ['npm test', []],
  ['npm install chart.js @scope/name', []],
  ['echo hello src/a.ts', []],
  ['git log | grep src/a.ts', []],
  ['git commit -m src/a.ts && git push origin feature/x', []],
  ['cat a # cat b', ['a']],
  ['constructor toString', []],
])('%s', (line, expected) => {
  const place = project();
  const shown = ({ path, access }) => (access === 'write' ? '>' : '') + relative(place.cwd, path);
  expect(filesNamedIn(line, place).map(shown)).toEqual(expected);
});

test('any line gives absolute paths and no error', () => {
  const place = project();
  const words = 'cat cd cp sed git sh env for in do done -i -c -C -- a ~ $a a= {a,b} EOF'.split(' ');
  const piece = fc.constantFrom(...words.map((word) => `${word} `), ...'|&;()<>{}"\'`$\\\n\0', '<<', '$(');
  const isSound = (line) => filesNamedIn(line, place).every(({ path }) => isAbsolute(path) && !path.includes('\0'));
  fc.assert(fc.property(fc.string({ unit: piece, maxLength: 30 }), isSound), { seed: 7, numRuns: 3000 });
  expect(isSound(`${'$('.repeat(20_000)}cat a`)).toBe(true);
  expect(isSound(`a=xx; ${'a=$a$a; '.repeat(100)} cat $a ${'{a,b}'.repeat(50)}`)).toBe(true);
});
