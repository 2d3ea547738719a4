import { test } from 'vitest';
import { withAgent } from '../../test/agent/support.ts';
import { driver as codex } from '../../test/hosts/support/codex.ts';
import { BIN, sandbox } from '../../test/support/sandbox.ts';
import { medians, mib, ratio, report, running } from '../measure.ts';

const NOTE_PEAK = `process.on('exit', () => require('fs').writeFileSync(__filename + '.kib', '' + process.resourceUsage().maxRSS));`;

test('the built-in agent', async ({ task }) => {
  const { box, requests } = await withAgent([], { files: { '~/peak.cjs': NOTE_PEAK } });
  const ask = (...flags) => running(box, process.execPath, [...flags, BIN, 'cli', '-p', 'Say ok'], 'ok');
  const other = sandbox();
  const { env } = await codex.prepare(other, () => 'ok');
  const time = await medians(31, { ours: ask(), codex: running(other, 'codex', ['exec', 'Say ok'], 'ok', { env }) });

  const { peak } = await medians(3, {
    peak: () => ask('--require', box.path('~/peak.cjs'))().then(() => Number(box.read('~/peak.cjs.kib'))),
  });
  const bytes = Buffer.byteLength(JSON.stringify(requests[0].body));
  report(
    task,
    ratio('`cli -p`, one reply', time.ours, 1.5, time.codex, '`codex exec`'),
    { work: 'Its peak memory', measured: mib(peak), target: 'under 150 MiB', met: peak < 150 * 1024 },
    {
      work: 'Its first request',
      measured: `${(bytes / 1000).toFixed(1)} KB`,
      target: 'under 10 KB',
      met: bytes < 10_000,
    },
  );
});
