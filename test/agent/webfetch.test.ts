import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { call, saying, serve, UNASKED, useTools } from './support.ts';

const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff]);
const flags = ['--allow', 'webfetch'];
const typed = (type, body, headers = {}) => [200, { 'content-type': type, ...headers }, body];
const attached = (disposition) => typed('image/png', PNG, { 'content-disposition': `attachment; ${disposition}` });

async function site(pages) {
  const asked = [];
  const url = await serve((request, response) => {
    asked.push(request.url);
    const page = pages[decodeURI(request.url)];
    if (typeof page === 'function') return page(response);
    const [status, headers, body] = page ?? [404, { 'content-type': 'text/plain' }, 'No such page'];
    response.writeHead(status, headers).end(body);
  });
  return { url, asked, get: (path, more) => call('webfetch', { url: url + path, ...more }) };
}

test('a page comes back as text in its charset, and a long one is kept whole', async () => {
  const html =
    '<style>p{}</style><script>x()</script><h1>useState</h1><p>中文 &amp; <a href="../b">next</a></p><pre>a\n  b</pre><table><tr><th>k<th>v<tr><td>1<td>2</table>';
  const long = 'line\n'.repeat(20_000);
  const { url, get } = await site({
    '/docs/a': typed('text/html', gzipSync(html), { 'content-encoding': 'gzip' }),
    '/gbk': typed('text/plain; charset=GBK', Buffer.from([0xd6, 0xd0, 0xce, 0xc4])),
    '/undeclared': typed('text/plain', Buffer.from([0xd6, 0xd0])),
    '/api': typed('application/problem+json', '{"a":"<b>"}'),
    '/deep': typed('text/html', `<p>top</p>${'<div>'.repeat(10_000)}`),
    '/long': typed('text/plain', long),
  });
  const { told, box } = await useTools(
    ['/docs/a', '/gbk', '/undeclared', '/api', '/deep', '/long'].map((path) => get(path)),
    { flags },
  );
  expect(told).toEqual(
    saying(
      `useState\n\n中文 & next [${url}/b]\n\na\n  b\n\n | k | v\n | 1 | 2`,
      '中文',
      /with save/,
      '{"a":"<b>"}',
      /^top/,
      /is in \.solobot\/download\/long\.txt/,
    ),
  );
  expect(told[5].length).toBeLessThan(31_000);
  expect(box.read('.solobot/download/long.txt')).toBe(long);
});

test('files are saved in download/ under plain names, replace nothing and stay out of git', async () => {
  const { get } = await site({
    '/图.png': typed('image/png', PNG),
    '/up': attached('filename="../../.envrc"'),
    '/star': attached(`filename="x.png"; filename*=UTF-8''${encodeURIComponent('报告 $1.png')}`),
    '/long': attached(`filename=${'n'.repeat(400)}.png`),
    '/page.html': typed('text/html', '<p>Hi</p>'),
  });
  const calls = [
    ...['/图.png', '/图.png', '/up', '/star', '/long'].map((path) => get(path)),
    get('/page.html', { save: true }),
  ];
  const { told, box } = await useTools(calls, { flags, files: { 'sub/a': '' }, cwd: 'sub' });
  expect(told[0]).toBe('Saved ../.solobot/download/图.png (image/png, 6 bytes).');
  expect(readdirSync(box.path('.solobot/download')).sort()).toEqual([
    '.gitignore',
    '2-图.png',
    'envrc',
    `${'n'.repeat(48)}.png`,
    'page.html',
    '图.png',
    '报告_1.png',
  ]);
  expect(readFileSync(box.path('.solobot/download/图.png'))).toEqual(PNG);
  expect(box.read('.solobot/download/page.html')).toBe('<p>Hi</p>');
  expect(box.git('status', '--short')).toBe('');
});

test('nothing is saved through a link', async () => {
  const { get } = await site({ '/a.png': typed('image/png', PNG) });
  const arrange = (box) => symlinkSync(box.home, box.path('.solobot/download'));
  const { told, box } = await useTools([get('/a.png')], { flags, arrange, files: { '.solobot/x': '' } });
  expect([told, box.exists('~/a.png')]).toEqual([saying(/remove the link/), false]);
});

test('leave for one site does not reach another, by a redirect either', async () => {
  const other = await site({});
  const { url, get } = await site({
    '/old': [301, { location: Buffer.from('/新').toString('latin1') }],
    '/新': typed('text/plain', 'here'),
    '/away': [302, { location: `${other.url}/x` }],
  });
  const { told } = await useTools([get('/old'), get('/away'), other.get('/x')], {
    flags: ['--allow', `webfetch(${url}/*)`],
  });
  expect(told).toEqual(saying('here', `This redirects to another site. If you want it, fetch ${other.url}/x`, UNASKED));
  expect(other.asked).toEqual([]);
});

test('what cannot be fetched is an error with a next step', async () => {
  const { url, get } = await site({
    '/round': [302, { location: '/round' }],
    '/cut': (response) => response.destroy(),
    '/huge': typed('application/zip', gzipSync(Buffer.alloc(51 * 2 ** 20)), { 'content-encoding': 'gzip' }),
  });
  const bad = ['data:text/plain,x', 'docs/a', url.replace('//', '//me:pw@')].map((address) =>
    call('webfetch', { url: address }),
  );
  const { told, box } = await useTools([...['/none', '/round', '/cut', '/huge'].map((path) => get(path)), ...bad], {
    flags,
  });
  expect(told).toEqual(
    saying(
      /404: No such page/,
      /more than 10 times/,
      /failed: .*closed.*try later/s,
      /larger than 50 MiB/,
      /no web address/,
      /Start it with https/,
      /user name or password/,
    ),
  );
  expect(box.exists('.solobot/download')).toBe(false);
});
