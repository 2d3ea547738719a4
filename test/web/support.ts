import { type Browser, chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/process/find.ts';
import { BIN, until } from '../support/sandbox.ts';
import { BROWSERS } from '../support/tools.ts';

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

function launch() {
  const [executablePath] = BROWSERS.flatMap((name) => findProgram(name, process.env, process.platform) ?? []);
  if (!executablePath) throw new Error('The tests of the web page need Chromium on the PATH.');
  return chromium.launch({ executablePath, args: ['--disable-quic'] });
}

/** Starts `solobot web 0`. `ask` calls an operation as the page does, and gives its answer with the `status`. */
export async function startWeb(box) {
  const { output } = box.start(process.execPath, [BIN, 'web', '0']);
  await until(() => output.stdout.includes('\n') || output.stderr, 'the address');
  const url = new URL(output.stdout.split('\n')[0] || output.stderr);
  const token = url.searchParams.get('token');
  const ask = async (name, input = {}) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url.origin}/api/page/${name}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(input),
    });
    return { ...(await response.json()), http: response.status };
  };
  return { url, token, ask };
}

/**
 * Opens the page in Chromium. The test fails if a script throws, the CSP objects or another host is asked.
 * `received()` is the body of every answer so far.
 */
export async function openPage(box, route = '', options = {}) {
  const web = await startWeb(box);
  launched ??= launch();
  const context = await (await launched).newContext({ locale: 'en-US', ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const [faults, bodies] = [[], []];
  page.on('pageerror', (thrown) => faults.push(thrown.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(web.url.origin) || faults.push(request.url()));
  page.on('requestfinished', (request) =>
    bodies.push(
      request
        .response()
        .then((response) => response.text())
        .catch(() => ''),
    ),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(`${web.url}#/${route}`);

  const dialog = page.getByRole('dialog');
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  return {
    ...web,
    page,
    dialog,
    button,
    card: (name) => page.getByRole('region', { name, exact: true }),
    see: (text, within = page) => within.getByText(text).first().waitFor(),
    received: async () => (await Promise.all(bodies)).join('\n'),
    /** Fills the open dialog by the names of its fields, and sends it. */
    async confirm(verb, fields = {}) {
      for (const [name, value] of Object.entries(fields)) {
        const field = dialog.locator(`[name=${name}]`);
        await ((await field.evaluate((element) => element.tagName)) === 'SELECT'
          ? field.selectOption(value)
          : field.fill(value));
      }
      await button(verb, dialog).click();
      await dialog.waitFor({ state: 'detached' });
    },
  };
}

export const codes = ({ http, diagnostics }) => [http, ...diagnostics.map(({ code }) => code)];
