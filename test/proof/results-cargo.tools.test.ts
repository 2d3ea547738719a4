import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { collect, named, outcomes } from './collecting.ts';
import { collectBeside, expectProven } from './same-output.ts';

const manifest = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const ONE = '#[test]\nfn one() {}\n';
const HALF = `/// \`\`\`
/// assert_eq!(my_lib::maths::half(0), 0);
/// \`\`\`
pub fn half(n: u32) -> u32 { n / 3 }

#[cfg(test)]
mod tests {
    #[test]
    fn right() { print!("no line end"); }
    #[test]
    fn wrong() { assert_eq!(super::half(4), 2); }
    #[test]
    #[ignore = "later"]
    fn ignored() {}
    #[test]
    #[should_panic]
    fn panics() { panic!() }
}
`;

function project(files, options = { git: false, name: "it's a project" }) {
  const box = sandbox({ 'Cargo.toml': manifest('my-lib'), '.gitignore': 'target\nCargo.lock\n', ...files }, options);
  Object.assign(box.env, {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    CARGO_NET_OFFLINE: 'true',
  });
  return box;
}

test('every target runs and gives its tests, however Cargo is asked to print', async () => {
  const box = project({
    'src/lib.rs': 'pub mod maths;\n',
    'src/maths.rs': HALF,
    'tests/it.rs': ONE,
    Makefile: 'test:\n\tcargo test\n',
  });
  const flags = ['-q', '-v', '--color always -- --color always', '-- --nocapture --test-threads 1'];
  for (const command of ['make', ...flags.map((each) => `cargo test ${each}`)]) {
    const result = await collect(box, command);
    expect(outcomes(result), command).toEqual([
      'failed src/lib.rs: maths > tests > wrong',
      'passed src/lib.rs (doc): maths::half > example 1',
      'passed src/lib.rs: maths > tests > panics',
      'passed src/lib.rs: maths > tests > right',
      'passed tests/it.rs: one',
      'skipped src/lib.rs: maths > tests > ignored',
    ]);
    expect(named(result, 'maths > tests > wrong'), command).toMatchObject({
      file: 'src/maths.rs',
      line: 11,
      place: 'src/maths.rs:11',
      message: expect.stringContaining('left'),
    });
    expect(named(result, 'maths::half > example 1').file).toBe('src/maths.rs');
  }
});

test('pipes and exit codes are as they were, and an early exit gives no tests', async () => {
  const box = project({ 'src/main.rs': `fn main() { println!("ran") }\n${ONE}` });
  for (const command of ['cargo test', 'cargo test -q 2>&1', 'cargo t | grep -c ok'])
    expect(outcomes(await collectBeside(box, command))).toEqual(['passed src/main.rs: one']);
  expect((await collectBeside(box, 'cargo run -q test')).tests).toBeNull();
  box.write({ 'src/main.rs': 'fn main() {}\n#[test]\nfn one() { std::process::exit(3) }\n' });
  expect((await collectBeside(box, 'cargo test')).exitCode).toBe(3);
  box.write({ 'src/main.rs': 'fn main() {}\n#[test]\nfn one() { std::process::exit(0) }\n' });
  expect(await collect(box, 'cargo test')).toMatchObject({ passed: true, tests: [] });
});

test('members with the same names stay apart, and a run that a test starts does not count', async () => {
  const box = project({
    'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\nexclude = ["a/inner"]\n',
    'a/Cargo.toml': manifest('a', '[[test]]\nname = "custom"\nharness = false\n'),
    'a/tests/custom.rs': 'fn main() {}\n',
    'a/tests/it.rs':
      '#[test]\nfn one() { std::process::Command::new("cargo").arg("test").current_dir("inner").status().unwrap(); }\n',
    'a/inner/Cargo.toml': manifest('inner', '[workspace]\n'),
    'a/inner/tests/it.rs': '#[test]\nfn inner() { panic!() }\n',
    'b/Cargo.toml': manifest('b'),
    'b/tests/it.rs': ONE,
  });
  expect(outcomes(await collect(box, 'cargo test'))).toEqual([
    'passed a/tests/it.rs: one',
    'passed b/tests/it.rs: one',
  ]);
  expect(outcomes(await collect(box, 'cd b && cargo test'))).toEqual(['passed b/tests/it.rs: one']);
});

test('a target that does not compile fails as one', async () => {
  const box = project({ 'src/lib.rs': ONE, 'tests/it.rs': '#[test]\nfn new() { my_lib::missing() }\n' });
  expect((await collect(box, 'cargo test')).tests).toMatchObject([
    {
      unit: 'tests/it.rs',
      isUnit: true,
      status: 'failed',
      place: 'tests/it.rs:2',
      message: expect.stringContaining('`missing`'),
    },
  ]);
});

test('story: a stub is refused, and a feature with an inline test is verified', () => {
  const lib = (code, more = '') => `${code}\n#[cfg(test)]\nmod tests {\n${ONE}${more}}\n`;
  return expectProven(project({ 'src/lib.rs': lib('') }, {}), 'cargo test', {
    stub: { 'src/lib.rs': lib('pub fn double(_: u32) -> u32 { 0 }') },
    feature: {
      'src/lib.rs': lib(
        'pub fn double(n: u32) -> u32 { n * 2 }',
        '#[test]\nfn doubles() { assert_eq!(super::double(2), 4); }\n',
      ),
    },
    test: 'doubles',
  });
});
