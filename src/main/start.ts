// The entry of solobot.cjs, in dist/ and in the plugin. It is small, since it alone is compiled at every start.
import { loadBundle } from './code-cache.ts';

loadBundle('main.cjs');
