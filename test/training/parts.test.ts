import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../src/domain/random.ts';
import { mean } from '../../src/domain/statistics.ts';
import { Svm } from '../../src/inference/svm.ts';
import { Dataset, groupBy } from '../../src/training/dataset.ts';
import { assignFolds } from '../../src/training/folds.ts';
import { capVectors } from '../../src/training/svm/reduction.ts';
import { solveSvm } from '../../src/training/svm/solver.ts';
import { judgementsOf, thresholdFor } from '../../src/training/threshold.ts';

const seriesWith = (labels, index = 0) => ({
  recording: `${index}`,
  injected: false,
  values: [],
  labels,
  timesS: [...labels.keys()],
});

it('folds of whole recordings split none, and each leaves both classes to learn from', () =>
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom([0, 0, 0], [1, 1], [0, 1, 1, 0]), { maxLength: 12 }),
      fc.integer({ min: 2, max: 6 }),
      (more, wanted) => {
        const dataset = new Dataset(null, [], [[0, 1], [1, 0], ...more].map(seriesWith), []);
        const rows = [...dataset.labels.keys()];
        const { by, count, foldOf } = assignFolds(dataset, rows, 'recording', wanted, new Random(wanted));
        expect(by).toBe('recording');
        for (const own of groupBy(rows, (row) => dataset.recordingOf(row)).values())
          expect(new Set(own.map((row) => foldOf[row])).size).toBe(1);
        for (let fold = 0; fold < count; fold++)
          expect(new Set(dataset.labels.filter((_, row) => foldOf[row] !== fold)).size).toBe(2);
      },
    ),
    { seed: 1 },
  ));

it('a budget in votes per day lets through that many of the highest sustained scores, and ignores blips', () => {
  const dataset = new Dataset({}, [], [seriesWith(new Array(86_401).fill(0))], []);
  const scores = new Float64Array(86_401).fill(-4);
  for (const [place, score] of [5, 4, 3].entries()) scores.fill(score, 6010 * (place + 1), 6010 * (place + 1) + 5);
  scores[50_000] = 9;
  const judgements = judgementsOf(dataset, scores, 'cnn-lstm');
  expect([0.01, 1.5, 2.5].map((budget) => thresholdFor(judgements, budget, 'c-svm'))).toEqual(
    [5, 4, 3].map((score) => expect.closeTo(score, 3)),
  );
});

it('a tenth of the support vectors decide nearly as all of them do, and call the unfamiliar clean', async () => {
  const random = new Random(1);
  const inputs = Array.from({ length: 800 }, () => [random.normal(), random.normal()]);
  const labels = inputs.map((input) => Number(Math.hypot(...input) + random.normal(0, 0.4) > 1.2));
  const full = await solveSvm({ inputs, labels }, 3, 0.3);
  const capped = capVectors(full, inputs, Math.floor(full.vectors.length / 10), random);
  const [before, after] = [full, capped].map((machine) => new Svm(machine).decideAll(inputs.flat()));
  expect(mean(before.map((value, index) => Number(value > 0 === after[index] > 0)))).toBeGreaterThan(0.98);
  expect(new Svm(capped).decideAll([50, 50])[0]).toBeLessThan(0);
});
