import { cpSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, sandbox } from '../support/sandbox.ts';
import { trustHooks } from './support/codex.ts';
import { DRIVERS } from './support/drivers.ts';
import { inTurn } from './support/model.ts';

test.for(DRIVERS)("$name: the hooks and the MCP server start after Node's folder has moved", async (host) => {
  const box = sandbox({ 'SOLOBOT.md': 'Use tabs-everywhere.' }, { user: 'Ann Li' });
  const [before, after] = ['v22.9.0', 'v24.1.0'].map((version) => box.path(`~/.nvm/versions/node/${version}`));
  const dist = `${before}/lib/node_modules/solobot/dist`;
  cpSync(process.execPath, `${before}/bin/node`);
  cpSync(dirname(BIN), dist, { recursive: true });
  const installed = await box.start(`${before}/bin/node`, [`${dist}/solobot.cjs`, 'install', host.name]).ended;
  expect(installed.code).toBe(0);
  if (host.name === 'codex') await trustHooks(box);
  renameSync(before, after);

  // A driver begins with `install`, which would mend what the move broke.
  const asItIs = { ...box, cli: async () => installed };
  const script = inTurn(host.own('context', {}), 'Done.');
  const { requests } = await host.converse(asItIs, 'Hello', script, { trust: [] });
  expect(requests[0].all).toContain('tabs-everywhere');
  expect(requests[1].fresh).toContain('tabs-everywhere');
});
