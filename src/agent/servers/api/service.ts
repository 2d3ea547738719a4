import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resources } from '../../../config/resources.ts';
import { count, duration } from '../../../diagnostics/text.ts';
import { fromHome } from '../../../workspace/paths.ts';
import { normalizeText, readText } from '../../../workspace/read.ts';
import { fetcher } from '../../network.ts';
import { backOff, deadline } from '../../waiting.ts';
import { blamer, chooseTools, type Surroundings, webAddress, withWarnings } from '../server.ts';
import { type Operation, readDocument } from './document.ts';

type Entry = Resources['apiServers'][string];
export type Service = Awaited<ReturnType<typeof openService>>;

export interface Outgoing {
  url: URL;
  method: string;
  headers: Headers;
  body?: string | Uint8Array;
}

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 5;
const MAX_DOCUMENT_BYTES = 64_000_000;
const PASSING = [429, 502, 503, 504];

export const onlyReads = (method: string): boolean => ['GET', 'HEAD'].includes(method);

/** Reads a service's document. Requests, and so the entry's headers, go only to an origin that the entry names. */
export async function openService(scene: Surroundings, name: string, entry: Entry, signal: AbortSignal) {
  const blame = blamer('API', name, entry);
  const timeoutMs = entry.timeout || TIMEOUT_MS;
  const fetch = fetcher(scene, { timeoutMs });
  const { docUrl = '', apiBaseUrl } = entry;
  const home = docUrl.includes('://') ? webAddress(blame, 'docUrl', docUrl) : undefined;
  const named = apiBaseUrl ? webAddress(blame, 'apiBaseUrl', apiBaseUrl) : undefined;

  async function exchange({ url, ...request }: Outgoing, limit: number, stop: AbortSignal, hops = 0) {
    const headers = new Headers(request.headers);
    if (url.origin === (named ?? home)?.origin) {
      for (const [key, value] of Object.entries(entry.headers ?? {})) {
        const cookies = key.toLowerCase() === 'cookie' && headers.get(key);
        headers.set(key, cookies ? `${value}; ${cookies}` : value);
      }
    }
    const response = await fetch(url, { ...request, headers, redirect: 'manual', signal: stop });
    const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
    const next = location ? new URL(location, url) : undefined;
    const keepsMethod = onlyReads(request.method) || [307, 308].includes(response.status);
    if (next?.origin !== url.origin || !keepsMethod || hops >= MAX_REDIRECTS) {
      return { status: response.status, headers: response.headers, ...(await head(response, limit)) };
    }
    await response.body?.cancel();
    return exchange({ ...request, url: next }, limit, stop, hops + 1);
  }

  /** Gives the first `limit` bytes of the answer. Only a request that changes nothing is ever repeated. */
  async function send(request: Outgoing, limit: number, stop: AbortSignal) {
    const retries = onlyReads(request.method) ? scene.settings['general.apiRetries'] : 0;
    const doubt = onlyReads(request.method) ? '' : 'The call may have had its effect: check before you repeat it. ';
    for (let tries = 0; ; tries++) {
      const timer = deadline(timeoutMs, stop);
      const answer = await exchange(request, limit, timer).catch((thrown) => {
        stop.throwIfAborted();
        if (timer.aborted)
          throw blame(`did not answer in ${duration(timeoutMs / 1000)}`, `${doubt}Raise its "timeout".`);
        if (tries < retries) return undefined;
        throw blame(`at ${request.url.origin} failed`, `${doubt}Check that it is running, and the network.`, thrown);
      });
      if (answer && (tries >= retries || !PASSING.includes(answer.status))) return answer;
      await sleep(backOff(tries), undefined, { signal: stop });
    }
  }

  async function source(): Promise<string> {
    if (!home) {
      const { root, system } = scene.workspace;
      const text = readText(resolve(root, fromHome(docUrl, system.home)));
      if (text !== undefined) return text;
      throw blame('has no document', 'Give "docUrl" a file that exists, or an address with https://.', docUrl);
    }
    const request = { url: home, method: 'GET', headers: new Headers() };
    const { status, headers, bytes, isCut } = await send(request, MAX_DOCUMENT_BYTES, signal);
    if (isCut) throw blame('has a document over 64 MB', 'Point "docUrl" at a part of the API.');
    if (status < 300) return normalizeText(bytes.toString());
    const fix = [401, 403].includes(status) ? 'Check the key in its "headers".' : 'Check its "docUrl".';
    throw blame(`answered ${status} for its document`, fix, headers.get('location'));
  }

  const { operations, servers, follow } = await readDocument(scene.workspace, await source(), blame);
  const listed = servers.length > 0 ? servers : ['/'];
  const resolved = listed.flatMap((url) => (URL.canParse(url, home?.href) ? new URL(url, home) : []));
  const base = named ?? resolved.find(({ origin }) => origin === home?.origin);
  if (!base) {
    const fix = 'Set "apiBaseUrl". Calls go only to a host that the entry names.';
    throw resolved[0]
      ? blame('has a document that names another host', fix, resolved[0].href)
      : blame('has no address for calls', fix);
  }

  /** Where an operation is called. `apiBaseUrl` stands in for the document's server, and so for other paths on its host. */
  const baseOf = ({ name: operation, servers: own }: Operation): URL => {
    if (own.length === 0) return base;
    const resolveAll = (urls: string[]) =>
      urls.flatMap((url) => (URL.canParse(url, (home ?? base).href) ? new URL(url, home ?? base) : []));
    const [usual, wanted] = [resolveAll(listed), resolveAll(own)];
    const folder = ({ pathname }: URL) => pathname.replace(/\/$/, '');
    const at = (pathname: string) => Object.assign(new URL(base), { pathname });
    if (wanted.some((url) => usual.some((each) => each.origin === url.origin && folder(each) === folder(url))))
      return base;
    for (const url of named ? wanted : []) {
      const replaced = usual.find((each) => each.origin === url.origin && folder(base).endsWith(folder(each)));
      if (replaced) return at(folder(base).slice(0, folder(base).length - folder(replaced).length) + url.pathname);
    }
    const found =
      wanted.find(({ origin }) => origin === base.origin) ??
      (named && wanted.find((url) => usual.some(({ origin }) => origin === url.origin)));
    if (found) return at(found.pathname);
    const fix = 'Add an entry with that address as its "apiBaseUrl". Calls go only to a host that the entry names.';
    throw blame(`has ${operation} on another host`, fix, own[0]);
  };
  const cookie = Object.entries(entry.headers ?? {}).find(([key]) => key.toLowerCase() === 'cookie')?.[1] ?? '';
  const { offered, warnings } = chooseTools(name, entry, operations, (each) => ({
    names: [each.name, `${each.method} ${each.path}`],
    sharedName: each.id || undefined,
  }));
  return {
    ...{ name, base, baseOf, follow, send, warnings },
    /** The headers that the entry sets, which a model is neither asked for nor able to change. */
    ownHeaders: Object.keys(entry.headers ?? {}).map((key) => key.toLowerCase()),
    ownCookies: cookie.split(';').map((each) => each.replace(/=.*/, '').trim()),
    operations: offered,
  };
}

async function head({ body }: Response, limit: number): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, limit)), isCut: size > limit };
}

export async function probeApi(...given: Parameters<typeof openService>): Promise<string> {
  const { operations, base, warnings } = await openService(...given);
  return withWarnings(`${count(operations.length, 'operation')} at ${base.origin}`, warnings);
}
