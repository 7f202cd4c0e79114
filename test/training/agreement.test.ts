import { execFileSync } from 'node:child_process';
import { beforeAll, expect, it } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { Random } from '../../src/domain/random.ts';
import { mean, quantile } from '../../src/domain/statistics.ts';
import { project, zScores } from '../../src/features/preprocessing.ts';
import { Svm } from '../../src/inference/svm.ts';
import { componentCount, fitScaling, principalAxes } from '../../src/training/preparation.ts';
import { borderOf, svmSmote } from '../../src/training/smote.ts';
import { spearman } from '../../src/training/spearman.ts';
import { solveSvm } from '../../src/training/svm/solver.ts';
import { describeWith, python, pythonModules } from '../support/needs.ts';

describeWith([pythonModules('scipy', 'sklearn', 'imblearn')], 'on the same data as the Python libraries', () => {
  // Overlapping classes, columns in different units that depend on each other, and one with many ties.
  const random = new Random(3);
  const labels = Array.from({ length: 500 }, () => Number(random.uniform() < 0.2));
  const inputs = labels.map((label) => {
    const [one, other] = [random.normal(1.5 * label), random.normal(-label)];
    return [
      one,
      1000 * other,
      one + other + random.normal(0, 0.3),
      Math.round(random.normal(label)),
      random.normal(50, 3),
    ];
  });
  const columns = inputs[0].map((_, column) => inputs.map((row) => row[column]));
  const scaling = fitScaling(columns, labels, 0);
  const scaled = inputs.map((row) => zScores(row, { ...scaling, width: row.length }));
  const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));
  let reference;

  beforeAll(() => {
    const options = { input: JSON.stringify({ inputs, labels }), maxBuffer: 2 ** 28 };
    reference = JSON.parse(execFileSync(python, [packageFile('test/training/reference.py')], options));
  });

  it('Spearman correlations equal those of SciPy, and select the same columns', () => {
    expect(columns.map((column) => spearman(column, labels))).toEqual(near(reference.spearman, 12));
    const strong = [...columns.keys()].filter((column) => Math.abs(reference.spearman[column]) >= 0.2);
    expect(fitScaling(columns, labels, 0.2).columns).toEqual(strong);
  });

  it('z-scores and principal components equal those of scikit-learn', () => {
    expect(scaled.flat()).toEqual(near(reference.scaled.flat(), 9));
    const { axes, shares } = principalAxes(scaled);
    const count = componentCount(shares, 0.91);
    expect(shares.slice(0, count)).toEqual(near(reference.shares, 9));
    // An axis has no preferred direction.
    const projected = project(scaled.flat(), axes.slice(0, count));
    expect(projected.map(Math.abs)).toEqual(near(reference.projected.flat().map(Math.abs), 5));
  });

  it("SVM decision values equal scikit-learn's within the solver's tolerance, whichever class comes first", async () => {
    for (const sign of [1, -1]) {
      const order = [...labels.keys()].sort((one, other) => sign * (labels[one] - labels[other]));
      const examples = { inputs: order.map((row) => scaled[row]), labels: order.map((row) => labels[row]) };
      const svm = new Svm(await solveSvm(examples, 3, 0.091));
      expect(svm.decideAll(scaled.flat())).toEqual(near(reference.decisions, 2));
    }
  });

  it('SVM-SMOTE samples from the same rows as imbalanced-learn, and spreads its rows alike', async () => {
    const border = await borderOf({ inputs: scaled, labels }, 1);
    for (const kind of ['danger', 'safe']) {
      expect(border[kind].length).toBeGreaterThan(5);
      expect(border[kind].flatMap((row) => scaled[row])).toEqual(near(reference[kind].flat(), 9));
    }
    const made = [];
    for (let seed = 0; seed < 20; seed++) {
      const evened = await svmSmote({ inputs: scaled, labels }, new Random(seed));
      expect(mean(evened.labels)).toBe(0.5);
      made.push(...evened.inputs.slice(labels.length));
    }
    const quartiles = (rows) =>
      [...columns.keys()].flatMap((column) =>
        [0.25, 0.5, 0.75].map((share) =>
          quantile(
            rows.map((row) => row[column]),
            share,
          ),
        ),
      );
    const theirs = quartiles(reference.made);
    expect(Math.max(...quartiles(made).map((value, index) => Math.abs(value - theirs[index])))).toBeLessThan(0.1);
  });
});
