import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { Random } from '../../../src/domain/random.ts';
import { row } from '../../../src/navigation/inertial/kalman.ts';
import { stateCount as n } from '../../../src/navigation/inertial/states.ts';

const terms = fc.uniqueArray(fc.tuple(fc.nat(n - 1), fc.double({ min: -2, max: 2, noNaN: true })), {
  minLength: 1,
  maxLength: 8,
  selector: ([state]) => state,
});

function setUp(seed, [first, ...rest]) {
  const random = new Random(seed);
  const root = Matrix.rand(n, n, { random: () => random.normal() });
  const p = root.mmul(root.transpose());
  const h = Matrix.zeros(1, n);
  row.of(...first);
  for (const term of rest) row.plus(...term);
  for (const [state, weight] of [first, ...rest]) h.set(0, state, weight);
  return { p, h, estimate: { x: new Float64Array(n), p: Float64Array.from(p.to1DArray()) } };
}

const gapOf = (values, matrix) =>
  Math.max(...matrix.to1DArray().map((value, index) => Math.abs(value - values[index])));

describe('sparse rows, against the dense textbook equations', () => {
  it('propagate the covariance', () => {
    const property = fc.property(fc.nat(), terms, fc.nat(n - 1), (seed, sum, target) => {
      const { p, h, estimate } = setUp(seed, sum);
      const f = Matrix.eye(n).add(Matrix.zeros(n, n).setRow(target, h));
      row.feed(estimate, target);
      expect(gapOf(estimate.p, f.mmul(p).mmul(f.transpose()))).toBeLessThan(1e-9);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('update state and covariance', () => {
    const property = fc.property(fc.nat(), terms, (seed, sum) => {
      const { p, h, estimate } = setUp(seed, sum);
      const gain = p.mmul(h.transpose()).div(h.mmul(p).mmul(h.transpose()).get(0, 0) + 4);
      row.observe(estimate, 1, 4);
      expect(gapOf(estimate.x, gain)).toBeLessThan(1e-9);
      expect(gapOf(estimate.p, Matrix.eye(n).sub(gain.mmul(h)).mmul(p))).toBeLessThan(1e-9);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
