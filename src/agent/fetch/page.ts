import { MIMEType } from 'node:util';
import { tolerate } from '../../diagnostics/diagnostic.ts';
import type { Fetched } from './request.ts';

const TEXT = /^text\/|[/+](json|xml|yaml|toml|javascript)$/;

export const typeOf = ({ response }: Fetched): MIMEType =>
  tolerate(['ERR_INVALID_MIME_SYNTAX'], () => new MIMEType(response.headers.get('content-type') ?? '')) ??
  new MIMEType('application/octet-stream');

/** Undefined for what is not text, or is in a charset that Node does not know. */
export async function textOf(fetched: Fetched): Promise<string | undefined> {
  const { essence, params } = typeOf(fetched);
  if (!TEXT.test(essence)) return undefined;
  const text = tolerate(['ERR_ENCODING_NOT_SUPPORTED'], () =>
    new TextDecoder(params.get('charset') ?? 'utf-8').decode(fetched.bytes),
  );
  return text && essence.includes('html') ? fromHtml(text, fetched.url) : text;
}

async function fromHtml(html: string, url: URL): Promise<string> {
  const { convert } = await import('html-to-text');
  const pathRewrite = (href: string) => (URL.canParse(href, url.href) ? new URL(href, url).href : href);
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: 'a', options: { pathRewrite, hideLinkHrefIfSameAsText: true } },
      // Aligned columns would spend most of the output on spaces.
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['th', 'td'].map((selector) => ({ selector, format: 'inlineSurround', options: { prefix: ' | ' } })),
      ...['img', 'svg', 'template'].map((selector) => ({ selector, format: 'skip' })),
      // A heading may be a name in code, whose case matters.
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
    ],
  });
}
