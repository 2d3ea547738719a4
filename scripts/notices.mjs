import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licence of every package that has code in a bundle, from esbuild's record of the build. */
export function thirdPartyNotices({ outputs }) {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([file]) => file.match(PACKAGE_FOLDER) ?? []);
  const notices = [...new Set(folders)].sort().map(notice);
  return `${['The bundle in dist/ holds code of these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

function notice(folder) {
  const read = (name) => readFileSync(join(folder, name), 'utf8').replaceAll('\r\n', '\n').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const files = readdirSync(folder).filter((file) => LEGAL_FILE.test(file));
  if (files.length === 0) throw new Error(`${folder} has no licence file, so it cannot go into the bundle.`);
  return [`${name} ${version} (${license})`, ...files.sort().map(read)].join('\n\n');
}
