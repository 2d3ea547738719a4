import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning, sandbox, until } from '../support/sandbox.ts';
import { MAVEN_PLUGINS, MAVEN_REPO } from '../support/tools.ts';
import { collect, named, outcomes } from './collecting.ts';
import { expectProven } from './same-output.ts';

const LIB = 'src/main/java/app/Maths.java';
const TEST = 'src/test/java/app/MathsTest.java';
const lib = (body = '') => `package app;\npublic class Maths { ${body} }\n`;
const tests = (body) =>
  `package app;\nimport org.junit.*;\npublic class MathsTest {\n@Test public void right() {}\n${body}\n}\n`;
const MIXED = '@Test public void wrong() { Assert.assertEquals(2, 1); }\n@Ignore @Test public void later() {}';

function maven(files, options = { git: false }) {
  const plugins = MAVEN_PLUGINS.map((name) => {
    const versions = readdirSync(`${MAVEN_REPO}/org/apache/maven/plugins/maven-${name}-plugin`);
    const [newest] = versions.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
    return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${newest}</version></plugin>`;
  });
  const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>app</groupId><artifactId>app</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugins.join('')}</plugins></build></project>`;
  const config = {
    '.mvn/maven.config': `--offline\n-Dmaven.repo.local=${MAVEN_REPO}\n`,
    '.mvn/jvm.config': '-XX:TieredStopAtLevel=1',
  };
  return sandbox({ 'pom.xml': pom, '.gitignore': 'target\n', ...config, [LIB]: lib(), ...files }, options);
}

test("Maven gives each test of this run, and never an earlier run's", async () => {
  const flaky = 'static int tries; @Test public void flaky() { Assert.assertTrue(++tries > 1); }';
  const box = maven({ [TEST]: tests(`${MIXED}\n${flaky}`) });
  const result = await collect(box, 'mvn -q test -Dsurefire.rerunFailingTestsCount=1');
  expect(outcomes(result)).toEqual([
    `failed ${TEST}: app.MathsTest > wrong`,
    `passed ${TEST}: app.MathsTest > flaky`,
    `passed ${TEST}: app.MathsTest > right`,
    `skipped ${TEST}: app.MathsTest > later`,
  ]);
  expect(named(result, 'app.MathsTest > wrong')).toMatchObject({
    file: TEST,
    place: `${TEST}:5`,
    message: expect.stringContaining('but was:<1>'),
  });
  expect(named(result, 'app.MathsTest > flaky').flaky).toBe(true);
  expect((await collect(box, 'true')).tests).toBeNull();
  expect((await collect(box, 'mvn test -DskipTests')).tests).toEqual([]);
  box.write({ [TEST]: tests('void use() { Maths.missing(); }') });
  expect((await collect(box, 'mvn test')).tests).toMatchObject([
    { unit: TEST, isUnit: true, status: 'failed', place: `${TEST}:5`, message: 'cannot find symbol' },
  ]);
});

/** `--stop` returns while a daemon is still writing its caches, in the folder that is about to be removed. */
async function stopDaemons(box) {
  const logs = readdirSync(box.path('~/.gradle/daemon'), { recursive: true }).join();
  const pids = [...logs.matchAll(/daemon-(\d+)\.out\.log/g)].map(([, pid]) => Number(pid));
  await box.start('gradle', ['--stop']).ended;
  await until(() => !pids.some(isRunning), "Gradle's daemons to end");
}

test('Gradle gives the tests of a task that is up to date, but not of one that did not run', async () => {
  const box = sandbox(
    {
      'settings.gradle': "include 'a', 'libs:b'\n",
      'build.gradle': `subprojects {
  apply plugin: 'java'
  dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
}`,
      [`a/${TEST}`]: tests(''),
      [`libs/b/${TEST}`]: tests(''),
    },
    { git: false },
  );
  box.env.GRADLE_USER_HOME = box.path('~/.gradle');
  box.write({
    '~/.gradle/gradle.properties': 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1\norg.gradle.daemon.idletimeout=60000\n',
  });
  onTestFinished(() => stopDaemons(box), 90_000);
  const gradle = async (words) => outcomes(await collect(box, `gradle --offline ${words}`, { timeoutMs: 300_000 }));
  const [a, b] = ['a', 'libs/b'].map((module) => `passed ${module}/${TEST}: app.MathsTest > right`);
  expect(await gradle('test')).toEqual([a, b]);
  box.write({ [`a/${TEST}`]: tests('@Test public void wrong() { Assert.fail(); }') });
  expect(await gradle('test --continue')).toEqual([`failed a/${TEST}: app.MathsTest > wrong`, a, b]);
  expect(await gradle(':libs:b:test')).toEqual([b]);
  expect(await gradle('-q test --continue')).toBeNull();
}, 600_000);

test('story: a stub is refused, and a feature with a test is verified', { timeout: 400_000 }, () =>
  expectProven(maven({ [TEST]: tests('') }, {}), 'mvn test', {
    stub: { [LIB]: lib('static int twice(int n) { return 0; }') },
    feature: {
      [LIB]: lib('static int twice(int n) { return n * 2; }'),
      [TEST]: tests('@Test public void doubles() { Assert.assertEquals(4, Maths.twice(2)); }'),
    },
    test: 'doubles',
  }),
);
