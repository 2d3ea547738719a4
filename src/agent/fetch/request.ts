import { Failure, fail } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { causesOf } from '../network.ts';

const MAX_REDIRECTS = 10;
const MAX_MIB = 50;
const MAX_SECONDS = 300;

export interface Fetched {
  /** Where the redirects ended. */
  url: URL;
  response: Response;
  bytes: Buffer;
}

export function addressOf(typed: string, base?: URL): URL {
  const url = URL.canParse(typed, base?.href) ? new URL(typed, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    fail('usage', `"${oneLine(typed, 200)}" is no web address.`, { fix: 'Start it with https:// or http://.' });
  }
  // `https://trusted.example:x@other.example` reads like one site and goes to another.
  if (url.username || url.password)
    fail('usage', 'The address holds a user name or password.', { fix: 'Leave them out.' });
  url.hash = '';
  return url;
}

/** The user's leave is for a site, and still holds if that only moves to HTTPS. */
const isSameSite = (from: URL, to: URL) => to.host === from.host && [from.protocol, 'https:'].includes(to.protocol);

/** What is at `start`, or the address on another site that it redirects to. */
export async function get(send: typeof fetch, start: URL, stop: AbortSignal): Promise<Fetched | URL> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(MAX_SECONDS * 1000)]);
  try {
    for (let [url, hops] = [start, 0]; hops <= MAX_REDIRECTS; hops++) {
      const response = await send(url, { redirect: 'manual', signal });
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location) return { url, response, bytes: await bodyOf(response) };
      await response.body?.cancel();
      const next = addressOf(fromHeader(location), url);
      if (!isSameSite(url, next)) return next;
      url = next;
    }
  } catch (thrown) {
    if (thrown instanceof Failure) throw thrown;
    fail('network', `${start.origin} failed: ${oneLine(causesOf(thrown), 300)}`, {
      fix: 'Check the address, or try later.',
    });
  }
  return fail('network', `It redirects more than ${MAX_REDIRECTS} times.`, {
    fix: 'It may need a login. Use another source.',
  });
}

/** Servers send UTF-8 in headers, which `fetch` reads a byte at a time. */
export const fromHeader = (value: string): string => Buffer.from(value, 'latin1').toString();

async function bodyOf({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_MIB * 2 ** 20)
      fail('too-large', `It is larger than ${MAX_MIB} MiB.`, { fix: 'Download it with bash.' });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
