// A language server of the kind that pushes its diagnostics, in two parts. It dies on the word CRASH.
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';

const rpc = createProtocolConnection(process.stdin, process.stdout);

async function check({ uri, version }, text) {
  if (text.includes('CRASH')) process.exit(7);
  const [word] = await rpc.sendRequest('workspace/configuration', { items: [{ section: 'lint.banned' }] });
  const diagnostics = text.split('\n').flatMap((each, line) => {
    const start = { line, character: each.indexOf(word) };
    return start.character < 0 ? [] : { range: { start, end: start }, severity: 2, message: `Avoid ${word}` };
  });
  for (const part of [[], diagnostics]) {
    await rpc.sendNotification('textDocument/publishDiagnostics', { uri, version, diagnostics: part });
  }
}

rpc.onRequest('initialize', () => ({ capabilities: { textDocumentSync: 1 } }));
rpc.onRequest('shutdown', () => null);
rpc.onNotification('textDocument/didOpen', ({ textDocument }) => check(textDocument, textDocument.text));
rpc.onNotification('textDocument/didChange', (change) => check(change.textDocument, change.contentChanges[0].text));
rpc.listen();
