import { mkdirSync, rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BIN } from '../../test/support/sandbox.ts';
import { medians, ratio, report } from '../measure.ts';
import { project, sourcePath } from '../projects.ts';
import { buildCommit } from '../release.ts';

const EARLIER = 'bf63834';
const ROUNDS = 5;
/** The gaps between 16 turns are one anchor interval. */
const TURNS = 16;

/** Edits one file and makes a decision. The times of two empty files tell when each turn began and ended. */
const AGENT = `turn=1
while [ -e "$HOME/turns/$turn-start" ]; do turn=$((turn + 1)); done
: > "$HOME/turns/$turn-start"
cat > /dev/null
echo "export const step$$ = $turn;" >> ${sourcePath(0)}
echo "Tidied a module. <decision>Step $$ keeps the old name, since callers use it.</decision>"
: > "$HOME/turns/$turn-end"
`;

/** A side whose sample is one loop's mean time from the end of a turn to the start of the next. */
function ownTime(bin) {
  const box = project(500, { '~/agent.sh': AGENT });
  const solobot = async (...args) =>
    JSON.parse((await box.start(process.execPath, [bin, ...args, '--json']).ended).stdout);
  const timeOf = (turn, moment) => statSync(box.path(`~/turns/${turn}-${moment}`)).mtimeMs;
  return async () => {
    rmSync(box.path('~/turns'), { recursive: true, force: true });
    mkdirSync(box.path('~/turns'));
    const flags = ['--max', String(TURNS), '--no-verify', '--agent-cmd', `sh "${box.path('~/agent.sh')}"`];
    expect(await solobot('run', 'Tidy the modules', ...flags)).toMatchObject({ iteration: TURNS, driftWarnings: 0 });
    await solobot('cancel');
    box.commit();
    let total = 0;
    for (let turn = 1; turn < TURNS; turn++) total += timeOf(turn + 1, 'start') - timeOf(turn, 'end');
    return total / (TURNS - 1);
  };
}

test('an iteration of solobot run', async ({ task }) => {
  const time = await medians(ROUNDS, { now: ownTime(BIN), earlier: ownTime(buildCommit(EARLIER)) });
  const work = "SoloBot's own time per iteration of `run`, 500 files";
  report(task, ratio(work, time.now, 0.7, time.earlier, `commit \`${EARLIER}\``));
});
