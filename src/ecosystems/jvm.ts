import { type Ecosystem, type Folder, withWord } from './ecosystem.ts';

/** The project's own wrapper, if it has one, pins the tool's version. */
function launcher(member: Folder, wrapper: string, windowsWrapper: string, tool: string): string {
  const folder = member.workspace?.folder ?? member;
  const [file, command] = folder.usesCmd() ? [windowsWrapper, `.\\${windowsWrapper}`] : [wrapper, `./${wrapper}`];
  return folder.has(file) ? command : tool;
}

/** In its own folder, a module would be built against the installed versions of its siblings. */
function maven(folder: Folder, goal: string): string | undefined {
  const tool = launcher(folder, 'mvnw', 'mvnw.cmd', 'mvn');
  return folder.workspace ? withWord(folder, `${tool} ${goal} -am -pl`, folder.workspace.path) : `${tool} ${goal}`;
}

const pomOf = (folder: Folder): string => folder.read('pom.xml').replace(/<!--[\s\S]*?-->/g, '');

/** A profile's modules are not part of the usual build. */
const mavenModules = (folder: Folder): string[] =>
  pomOf(folder)
    .replace(/<profiles>[\s\S]*<\/profiles>/, '')
    .match(/(?<=<module>)[^<]+/g) ?? [];

export const MAVEN: Ecosystem = {
  name: 'Maven',
  markers: [/^pom\.xml$/],
  test: (folder) => maven(folder, 'test'),
  commands(folder) {
    // Otherwise the first module without that class fails the build.
    const lenient = folder.workspace || mavenModules(folder).length > 0;
    const single = `test -Dtest=ClassName${lenient ? ' -Dsurefire.failIfNoSpecifiedTests=false' : ''}`;
    return { build: maven(folder, 'compile'), single: maven(folder, single) };
  },
  version: (folder) =>
    /<(?:java\.version|maven\.compiler\.(?:release|source)|release|source)>\s*([\d.]+)/
      .exec(pomOf(folder))?.[1]
      ?.replace(/^/, 'Java '),
  members: mavenModules,
  fromWorkspace: true,
};

function gradle(folder: Folder, task: string): string | undefined {
  const project = folder.workspace ? `:${folder.workspace.path.replaceAll('/', ':')}:` : '';
  return withWord(folder, launcher(folder, 'gradlew', 'gradlew.bat', 'gradle'), project + task);
}

function gradleProjects(folder: Folder): string[] {
  const settings = folder.read('settings.gradle') || folder.read('settings.gradle.kts');
  const code = settings.replace(/^\s*\/\/.*|\/\*[\s\S]*?\*\//gm, '');
  return (code.match(/\binclude[\s(]+(?:["'][^"'\n]+["'][\s,]*)+/g) ?? [])
    .flatMap((include) => [...include.matchAll(/["']:?([^"']+)["']/g)])
    .map(([, name = '']) => name.replaceAll(':', '/'));
}

export const GRADLE: Ecosystem = {
  name: 'Gradle',
  markers: [/^(build|settings)\.gradle(\.kts)?$/],
  test: (folder) => gradle(folder, 'test'),
  commands: (folder, marker, test) => ({
    build: gradle(folder, 'build'),
    // The filter fails in each project without that class, and Android's `test` task does not take it.
    single: gradleProjects(folder).length === 0 && !/android/i.test(folder.read(marker)) && `${test} --tests ClassName`,
  }),
  version: (folder, marker) =>
    /(?:JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_|sourceCompatibility\s*=\s*["']?)(\d[\d._]*)/
      .exec(folder.read(marker))?.[1]
      ?.replace('_', '.')
      .replace(/^/, 'Java '),
  members: gradleProjects,
  fromWorkspace: true,
  // A build file that the settings do not include cannot be run.
  ownsSubfolders: true,
};
