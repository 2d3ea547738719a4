/** The build takes `plugin.js` in as text; only OpenCode runs it. */
declare const source: string;
export default source;
