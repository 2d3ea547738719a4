// What is there only for speed must give what the long way gives.
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { attempt } from '../../src/diagnostics/diagnostic.ts';
import { compileGlobs, globExpression } from '../../src/patterns/globs.ts';

const SEEDED = { seed: 1, numRuns: 5000 };
const madeOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((chosen) => chosen.join(''));

test('a glob matches what its expression matches', () => {
  const glob = madeOf([...'ab/.*?,\\-中', '**', './', '{a,b}', '{ ,/}', '[ab]', '[😀-Ａ]', 'a b'], 4);
  const paths = fc.array(madeOf([...'ab/.,-中', 'a b'], 4), { minLength: 20, maxLength: 20 });
  let matches = 0;
  const agrees = (pattern, tried) => {
    const expression = attempt([], () => globExpression(pattern));
    if (expression === undefined) return;
    const compiled = RE2JS.compile(`^(?:${expression})$`, RE2JS.DOTALL);
    const matching = tried.filter((path) => compiled.test(`/${path}`));
    matches += matching.length;
    expect(tried.filter(compileGlobs([pattern]))).toEqual(matching);
  };
  fc.assert(fc.property(glob, paths, agrees), { ...SEEDED, numRuns: 1500 });
  expect(matches).toBeGreaterThan(200);
});
