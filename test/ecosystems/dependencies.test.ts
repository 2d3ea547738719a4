import { describe, expect, test } from 'vitest';
import { isManifest, packagesIn } from '../../src/ecosystems/dependencies.ts';

/** Every version in these starts with `1.`, so that a test can bump them all. */
const MANIFESTS = [
  [
    'web/package.json',
    '{"dependencies":{"@a/b":"^1.0.0","alias":"npm:real@1.0.0"},"devDependencies":{"c":"1.0.0"},"scripts":{"d":"e"}}',
    '@a/b c real',
  ],
  [
    'requirements-dev.txt',
    `# 依赖\n-r base.txt\n--index-url https://example.com/simple\n-e .\n./local\nFlask_Login[extra] >= 1.0 ; python_version<"3"  # why
pinned==1.0 \\\n    --hash=sha256:00\n  bare  \n-e git+https://example.com/x.git@1.0#egg=Egg\ngit+ssh://git@example.com/o/repo.git@1.0
named @ https://example.com/n-1.0.zip\nhttps://example.com/wheel-1.0-py3-none-any.whl\n`,
    'bare egg flask-login named pinned repo wheel',
  ],
  [
    'pyproject.toml',
    `[project]\nname = "app"\ndependencies = ["A.b>=1.0"]\noptional-dependencies.x = ["c"]
[dependency-groups]\ndev = ["d~=1.0", {include-group = "x"}]
[tool.poetry.dependencies]\npython = "^3.11"\nE_f = {version = "1.0"}\n[tool.poetry.group.test.dependencies]\ng = "1.0"\n`,
    'a-b c d e-f g',
  ],
  [
    'Pipfile',
    '[[source]]\nname = "x"\n[packages]\nA = "==1.0"\n[dev-packages]\nb = "*"\n[requires]\npython_version = "3"\n',
    'a b',
  ],
  [
    'setup.cfg',
    '[metadata]\nname = app\n[options]\npackages = find:\ninstall_requires =\n    a>=1.0\n    # no\n\n    b\n[options.extras_require]\ndev = c==1.0\n',
    'a b c',
  ],
  [
    'setup.py',
    `NEEDS = ["a[x]>=1.0",  # don't\n 'b']\nsetup(name="app", install_requires=NEEDS, extras_require={"dev": ["c==1.0"]})\n`,
    'a b c',
  ],
  [
    'go.mod',
    'module m\nrequire x.io/a v1.0.0\nrequire (\n\tx.io/b/v2 v1.0.0 // why (really)\n\tgopkg.in/yaml.v3 v1.0.0\n\tx.io/c v1.0.0 // indirect\n)\nexclude x.io/d v1.0.0\n',
    'gopkg.in/yaml x.io/a x.io/b',
  ],
  [
    'Cargo.toml',
    `[dependencies]\nserde_json = "1.0"\nalias = { package = "real", version = "1.0" }\n[dev-dependencies.b]\nversion = "1.0"
[target.'cfg(unix)'.dependencies]\nlibc = "1.0"\n[workspace.dependencies]\nw = "1.0"\n`,
    'b libc real serde-json w',
  ],
  [
    'pom.xml',
    `<project xmlns="urn:pom"><artifactId>app</artifactId><name>订单</name><dependencies>
<dependency><groupId> g </groupId><artifactId>a</artifactId><version>1.0</version>
<exclusions><exclusion><groupId>g</groupId><artifactId>out</artifactId></exclusion></exclusions></dependency>
<!-- <dependency><groupId>g</groupId><artifactId>no</artifactId></dependency> --></dependencies>
<build><plugins><plugin><artifactId>p</artifactId></plugin></plugins></build></project>`,
    'g:a org.apache.maven.plugins:p',
  ],
  [
    'app/build.gradle.kts',
    `plugins { id("java"); id("x.plugin") version "1.0" }\nval host = "db:5432"\ndependencies {\n  implementation("g:a:1.0") { exclude(group = "g", module = "out") }
  api group: 'g', name: 'b', version: '1.0'\n  implementation(project(":core:util"))\n  api("g:c:\${v}")\n  // api("g:no:1.0")\n}\n`,
    'g:a g:b g:c x.plugin',
  ],
  [
    'gradle/libs.versions.toml',
    `[versions]\nv = "1.0"\n[libraries]\na = "g:a:1.0"\nb = { module = "g:b", version.ref = "v" }\nc = { group = "g", name = "c" }
[plugins]\np = { id = "x.p", version = "1.0" }\nq = "x.q:1.0"\n`,
    'g:a g:b g:c x.p x.q',
  ],
  ['composer.json', '{"require":{"php":"^8","ext-json":"*","A/b":"^1.0"},"require-dev":{"c/d":"1.0"}}', 'a/b c/d'],
];

describe.each(MANIFESTS)('%s', (path, text, names) => {
  test('names its packages', () => {
    expect(isManifest(path)).toBe(true);
    expect(packagesIn(path, text)).toEqual(names.split(' '));
  });

  test('names the same ones with other versions, a BOM and CRLF', () => {
    expect(packagesIn(path, `\uFEFF${text.replaceAll('1.0', '22.3').replaceAll('\n', '\r\n')}`)).toEqual(
      names.split(' '),
    );
  });
});

test.each(['package.json', 'pyproject.toml', 'Cargo.toml', 'pom.xml'])('a broken %s gives no answer', (path) => {
  expect(packagesIn(path, '{ <[')).toBeUndefined();
});

test('other files are no manifests', () => {
  const paths = ['package-lock.json', 'docs/requirements.md', 'notes.txt', 'node_modules/a/package.json'];
  expect(paths.filter(isManifest)).toEqual([]);
});
