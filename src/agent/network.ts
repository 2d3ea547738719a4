import { EnvHttpProxyAgent, type RequestInit as Init, fetch as send } from 'undici';
import { version } from '../../package.json';
import type { Scene } from './scene.ts';

const LOOPBACK = 'localhost,127.0.0.1,[::1]';

// undici calls its proxy support experimental, and Node would print that among the user's output.
process.removeAllListeners('warning');

export interface Route {
  /** How long a server may stay silent, before its answer or within it. */
  timeoutMs?: number;
  proxy?: { host: string; port: number };
}

/** A `fetch` that goes through the entry's proxy, else the one in the settings, else the one in the environment. */
export function fetcher({ workspace, settings }: Pick<Scene, 'workspace' | 'settings'>, route: Route = {}) {
  const { env } = workspace.system;
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const { host, port = 80 } = route.proxy ?? {
    host: settings['general.proxyHost'],
    port: settings['general.proxyPort'],
  };
  const proxyFor = (name: string) => {
    const address = host ? `${host}:${port}` : variable(name) || variable('all_proxy') || '';
    // People leave out the scheme, as curl lets them. A SOCKS address is for other programs.
    return !address || /^socks/i.test(address) ? '' : address.replace(/^(?!https?:\/\/)/i, 'http://');
  };
  const direct = [settings['general.noProxy']?.replaceAll('|', ','), variable('no_proxy')].filter(Boolean);
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyFor('http_proxy'),
    httpsProxy: proxyFor('https_proxy'),
    // An Ollama on this machine is never behind the proxy.
    noProxy: route.proxy ? '' : direct.includes('*') ? '*' : [LOOPBACK, ...direct].join(),
    headersTimeout: route.timeoutMs,
    bodyTimeout: route.timeoutMs,
  });
  return ((address: string | URL, init: RequestInit = {}) => {
    const headers = new Headers(init.headers);
    if (settings['general.userAgent'] || !headers.has('user-agent')) {
      headers.set('user-agent', settings['general.userAgent'] ?? `solobot/${version}`);
    }
    return send(address, { ...(init as Init), headers: [...headers], dispatcher });
  }) as typeof fetch;
}

/** "terminated" says little without the time-out behind it. */
export function causesOf(thrown: unknown): string {
  const { message = JSON.stringify(thrown), cause } = Object(thrown) as Partial<Error>;
  const deeper = cause ? causesOf(cause) : '';
  return message.includes(deeper) ? message : `${message}: ${deeper}`;
}
