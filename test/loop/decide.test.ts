import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/schema.ts';
import { decide } from '../../src/loop/decide.ts';
import { FRESH } from '../../src/loop/state.ts';

const SEEDED = { seed: 20260203, numRuns: 1000 };
const COMMANDS = ['build', 'test'];

const rarely = (value, otherwise) =>
  fc.oneof({ weight: 1, arbitrary: value }, { weight: 5, arbitrary: fc.constant(otherwise) });
const finding = fc.record({
  severity: fc.constantFrom('error', 'warning', 'warning'),
  code: fc.constantFrom('protect', 'only'),
  file: fc.constantFrom('a', 'b'),
  message: fc.constant('Broken.'),
  invariant: fc.constant(null),
});
const flood = Array.from({ length: 60 }, (_, n) => ({
  severity: 'warning',
  code: 'only',
  file: `${n}`,
  invariant: null,
}));
const observation = fc.record({
  tested: fc.constantFrom('x', 'y'),
  changed: fc.nat(3),
  work: fc.constantFrom('a', 'b', 'c'),
  notes: fc.constantFrom('n', 'n', 'm'),
  findings: fc.tuple(rarely(fc.constant(flood), []), fc.array(finding, { maxLength: 2 })).map((both) => both.flat()),
  evidence: fc
    .tuple(fc.subarray(COMMANDS), fc.subarray(COMMANDS))
    .map(([run, failed]) =>
      run.map((command) => ({ command, passed: !failed.includes(command), output: '', failing: [] })),
    ),
  proof: fc.option(
    fc.record({
      required: fc.subarray(COMMANDS),
      unticked: rarely(fc.constant(['Docs']), []),
      openTasks: rarely(fc.constant(['1.1']), []),
      unmet: rarely(fc.array(finding, { minLength: 1, maxLength: 1 }), []),
      change: fc.constantFrom('code', 'code', 'code', 'prose', 'none'),
      explained: fc.boolean(),
      namedTests: fc.constant([]),
      failedRules: fc.constant([]),
      openLists: fc.constant([]),
      withdrawn: rarely(fc.constant(['Docs']), []),
      missing: rarely(fc.constant([{ test: 'adds', file: null }]), []),
      redToGreen: fc.option(
        fc.constantFrom(0, 1).map((total) => ({ total, evidence: Array(total).fill({ test: 'adds' }), rejected: [] })),
      ),
      replay: fc.option(
        fc.record({
          outcome: fc.constantFrom('passed', 'failed', 'unavailable'),
          changed: fc.constant(['t']),
          output: fc.constant(''),
        }),
      ),
    }),
    { freq: 2 },
  ),
  blocked: rarely(fc.constant('Why?'), null),
  broke: rarely(fc.constant(['Rule']), []),
  opinions: rarely(fc.constant([{ severity: 'warning', code: 'judge', invariant: null }]), []),
  failure: rarely(fc.constant('Crashed.'), null),
  silent: fc.boolean(),
  message: fc.constant(''),
});
const runs = fc.record({
  max: fc.integer({ min: 1, max: 20 }),
  seen: fc.array(observation, { minLength: 20, maxLength: 20 }),
});

/** Every decision of a run, up to the first that leaves `running`. */
function play({ max, seen }, runner = false) {
  let loop = { ...FRESH, owner: { runner }, maxIterations: max, work: ['a'], notes: 'n' };
  const steps = [];
  for (const observed of seen) {
    const step = decide(loop, DEFAULTS, observed);
    steps.push({ ...step, observed });
    loop = step.loop;
    if (loop.state !== 'running') break;
  }
  return steps;
}

const hasError = ({ findings }) => findings.some(({ severity }) => severity === 'error');
const passesEveryGate = ({ proof, evidence, ...rest }) =>
  proof !== null &&
  !hasError(rest) &&
  proof.unticked.length === 0 &&
  proof.openTasks.length === 0 &&
  proof.unmet.length === 0 &&
  proof.required.every((command) => evidence.find((result) => result.command === command)?.passed) &&
  [undefined, 'passed'].includes(proof.replay?.outcome) &&
  proof.missing.length === 0 &&
  proof.withdrawn.length === 0 &&
  proof.change !== 'none';
const lacksEvidence = ({ proof }) => proof.redToGreen?.total === 0 && proof.change !== 'prose';

test('a run is done exactly when a promise is proven, and verified exactly when something went from red to green', () => {
  const endings = new Set();
  fc.assert(
    fc.property(runs, (run) => {
      const steps = play(run);
      endings.add(steps.at(-1).loop.reason ?? steps.at(-1).loop.state);
      for (const { loop, observed } of steps) {
        const mayEnd = passesEveryGate(observed) && (!lacksEvidence(observed) || observed.proof.explained);
        if (!mayEnd || !lacksEvidence(observed)) expect(loop.state === 'done').toBe(mayEnd);
        else expect(loop.state === 'done' || loop.told.includes('no-evidence')).toBe(true);
        expect(loop.verified).toBe(loop.state === 'done' ? observed.proof.redToGreen?.total === 1 : null);
      }
    }),
    SEEDED,
  );
  expect([...endings]).toEqual(
    expect.arrayContaining(['done', 'tests-changed', 'no-change', 'no-evidence', 'blocked', 'drift', 'exhausted']),
  );
});

test('every run ends within its maximum, and counts each iteration once', () => {
  fc.assert(
    fc.property(runs, (run) => {
      const steps = play(run);
      expect(steps.at(-1).loop.state).not.toBe('running');
      expect(steps.at(-1).loop.iteration).toBe(steps.length);
      expect(steps.length).toBeLessThanOrEqual(run.max);
    }),
    SEEDED,
  );
});

test('the brake is pulled for an error that stood three times, however many warnings surround it, and for nothing else', () => {
  const stands = (steps, { code, file }) =>
    steps.every(({ observed }) =>
      observed.findings.some((f) => f.severity === 'error' && f.code === code && f.file === file),
    );
  fc.assert(
    fc.property(runs, ({ seen }) => {
      const steps = play({ max: 20, seen: seen.map((each) => ({ ...each, proof: null, blocked: null })) });
      steps.forEach(({ loop, observed }, at) => {
        const stuck = at >= 2 && observed.findings.some((found) => stands(steps.slice(at - 2, at + 1), found));
        expect(loop.reason === 'drift').toBe(stuck);
      });
    }),
    SEEDED,
  );
});

test('a warning always brings the anchor, and a quiet run gets one every fifteenth iteration', () => {
  fc.assert(
    fc.property(runs, (run) => {
      for (const { loop, event, observed } of play(run)) {
        if (loop.state === 'running' && (hasError(observed) || event.warnings.length > 0))
          expect(event.anchor).toBe(true);
      }
    }),
    SEEDED,
  );
  const quiet = {
    findings: [],
    evidence: [],
    proof: null,
    blocked: null,
    broke: [],
    opinions: [],
    failure: null,
    silent: false,
    message: '',
  };
  const seen = Array.from({ length: 40 }, (_, n) => ({ ...quiet, work: `${n}` }));
  const anchored = play({ max: 50, seen }).filter(({ event }) => event.anchor);
  expect(anchored.map(({ loop }) => loop.iteration)).toEqual([15, 30]);
});
