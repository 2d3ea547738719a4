import { paragraphs, some } from '../diagnostics/text.ts';
import { type Source, type SourceRef, TIERS } from './source.ts';

const TAG = 'solobot-memory';
const MAX_NAMED = 50;

const PRECEDENCE = `Where two conflict, the higher tier wins. Highest first: ${TIERS.join(', ')}.`;
const NEAREST = "Within a tier, a folder's own instructions win over those of the folders above it.";

/** One source as the model sees it. Its text cannot close the tag and go on as a higher tier. */
export function section({ tier, path, scope, body }: Source): string {
  const attributes = Object.entries({ tier, file: path, ...(scope && { for: scope.patterns.join(', ') }) })
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(' ');
  const inert = `${attributes}>\n${body}`.replace(new RegExp(`<(?=/?${TAG})`, 'gi'), '&lt;');
  return `<${TAG} ${inert}\n</${TAG}>`;
}

function leftOutNotice(leftOut: SourceRef[]): string | false {
  const paths = leftOut.map(({ path }) => path);
  return paths.length > 0 && `Left out for lack of room: ${some(paths, MAX_NAMED)}. Read those that bear on your work.`;
}

export const memoryText = (sources: Source[], leftOut: SourceRef[]): string =>
  paragraphs(
    `SoloBot memory: standing instructions for your work in this project. Follow all of them. ${PRECEDENCE}`,
    ...sources.map(section),
    leftOutNotice(leftOut),
  );

export const rulesText = (sources: Source[], leftOut: SourceRef[], paths: string[]): string =>
  paragraphs(
    `SoloBot rules for ${some(paths, 5)}. Follow each one in every file that its patterns match. ${PRECEDENCE}`,
    sources.some(({ scope }) => scope?.line === null) && NEAREST,
    ...sources.map(section),
    leftOutNotice(leftOut),
  );
