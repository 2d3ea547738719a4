// What webfetch says to a model.

export const ABOUT =
  'GET an http(s) address. A page comes back as text; any other file, or anything with save, is saved and its path given.';

export const movedText = (to: URL): string => `This redirects to another site. If you want it, fetch ${to.href}`;

export const savedText = (path: string, type: string, bytes: number): string =>
  `Saved ${path} (${type}, ${bytes} bytes).`;

export const restText = (path: string): string => `[There is more. The whole text is in ${path}: use grep or read.]`;

export const UNREADABLE = '[\uFFFD marks bytes in another encoding. Fetch it with save, and convert it with iconv.]';
