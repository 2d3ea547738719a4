import { parse as parseToml } from 'smol-toml';
import { bracketed, keysAt, stringsAt } from './data.ts';

/** PEP 503: case does not count, and `-`, `_` and `.` are one. */
const normalize = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** The package in a PEP 508 requirement or a line for pip. Options and local folders name none. */
function nameIn(requirement: string): string[] {
  const line = requirement
    .replace(/(^|\s)#.*/, '')
    .trim()
    .replace(/^(-e|--editable)[\s=]+/, '');
  const url = /^[a-z+]+:\/\/\S+/.exec(line)?.[0];
  const name = url
    ? (/[#&]egg=([\w.-]+)/.exec(url) ??
      /\/([\w.-]+?)(-\d[^/]*|\.git)?(@[^:]*)?(#.*)?$/.exec(url.replace(/\/\/[^/]*/, '')))
    : /^([a-z\d][\w.-]*)\s*($|[[(<>=!~;@\\]|--)/i.exec(line);
  return name?.[1] ? [normalize(name[1])] : [];
}

export const requirements = (text: string): string[] => text.split('\n').flatMap(nameIn);

export function pyproject(text: string): string[] {
  const project = parseToml(text);
  const listed = stringsAt(
    project,
    'project.dependencies.*',
    'project.optional-dependencies.*.*',
    'dependency-groups.*.*',
    'build-system.requires.*',
    'tool.uv.dev-dependencies.*',
    'tool.pdm.dev-dependencies.*.*',
    'tool.hatch.envs.*.dependencies.*',
  );
  const poetry = keysAt(
    project,
    'tool.poetry.dependencies',
    'tool.poetry.dev-dependencies',
    'tool.poetry.group.*.dependencies',
  );
  return [...listed, ...poetry.filter((name) => name !== 'python')].flatMap(nameIn);
}

/** Every table but these is a category of packages. */
export function pipfile(text: string): string[] {
  const { source, requires, scripts, pipenv, ...categories } = parseToml(text);
  return keysAt(categories, '*').map(normalize);
}

export function setupCfg(text: string): string[] {
  return text.split(/^(?=\[)/m).flatMap((section) => {
    const options = [...section.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\n(?:[ \t#].*|$))*)/gm)];
    const wanted = (key = '') =>
      section.startsWith('[options.extras_require]') || (section.startsWith('[options]') && REQUIRES.test(key));
    return options.flatMap(([, key, value = '']) => (wanted(key) ? requirements(value) : []));
  });
}

const REQUIRES = /^(install_requires|setup_requires|tests_require)$/;

/** The file is a program, so this reads the literal lists given to `setup`, directly or through one variable. */
export function setupPy(text: string): string[] {
  const code = text.replace(/("[^"\n]*"|'[^'\n]*')|#.*/g, '$1');
  const literals = (name: string) =>
    [...code.matchAll(new RegExp(`\\b(?:${name})\\s*\\+?=\\s*(?=[[({])`, 'g'))].map((match) =>
      bracketed(code, match.index + match[0].length),
    );
  const keywords = 'install_requires|setup_requires|tests_require|extras_require';
  const variables = [...code.matchAll(new RegExp(`\\b(?:${keywords})\\s*=\\s*(\\w+)`, 'g'))].map(([, name]) => name);
  return literals([keywords, ...variables].join('|'))
    .flatMap((literal) => [...literal.matchAll(/(["'])(.*?)\1(\s*:)?/g)])
    .flatMap(([, , requirement = '', isKey]) => (isKey ? [] : nameIn(requirement)));
}
