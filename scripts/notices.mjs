import { readdirSync, readFileSync } from 'node:fs';
import { join, normalize, sep } from 'node:path';
import * as esbuild from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i;

const read = (...path) =>
  readFileSync(join(...path), 'utf8')
    .replaceAll('\r\n', '\n')
    .trim();

/** Packages that are published without the licence file of their repository. */
const UNFILED = {
  '@ai-sdk/provider-utils': () => [read('node_modules/ai/LICENSE')],
  '@earendil-works/pi-tui': () => [read('LICENSE').replace(/^Copyright .*/m, 'Copyright (c) 2025 Mario Zechner')],
};

const outputs = {};

/** esbuild's `build`, keeping a record of what goes into each file. */
export async function build(options) {
  const built = await esbuild.build({ ...options, metafile: true });
  Object.assign(outputs, built.metafile.outputs);
  return built;
}

/** The licence of every package that has code in what was built into this folder. */
export function noticesFor(target) {
  const folders = Object.entries(outputs)
    .filter(([file]) => normalize(file).startsWith(target + sep))
    .flatMap(([, { inputs }]) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([file]) => file.match(PACKAGE_FOLDER) ?? []);
  const notices = [...new Set(folders)].sort().map(notice);
  return `${['The files in dist/ hold code of these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

function notice(folder) {
  const { name, version, license } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(folder).filter((file) => LEGAL_FILE.test(file));
  const texts = files.length > 0 ? files.sort().map((file) => read(folder, file)) : UNFILED[name]?.();
  if (!texts) throw new Error(`${folder} has no licence file, so it cannot go into the bundle.`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
