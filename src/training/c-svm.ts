import { type SupportVectors, Svm } from '../inference/svm.ts';
import type { Examples } from './dataset.ts';
import { clean } from './dataset.ts';
import { assignFolds } from './folds.ts';
import { examplesOf, inputOf, prepare } from './preparation.ts';
import { sampleEvenly, sampleLabelled } from './sampling.ts';
import { balancedAccuracy, confusionOf } from './scores.ts';
import type { Curve, Fitted, Job } from './settings.ts';
import { capVectors } from './svm/reduction.ts';
import { solveSvm } from './svm/solver.ts';

interface Choice {
  cost: number;
  gamma: number;
}

type Split = [training: Examples, heldOut: Examples];

const searchRows = 900;
const searchedForHardRows = 60_000;

function innerSplits(job: Job, rows: number[], examples: Examples): Split[] {
  const { split } = job.settings;
  const { foldOf, count } = assignFolds(job.dataset, rows, split, split === 'rows' ? 10 : 3, job.random);
  const part = (wanted: (fold: number) => boolean): Examples => {
    const keep = (_: unknown, place: number): boolean => wanted(foldOf[rows[place]]);
    return { inputs: examples.inputs.filter(keep), labels: examples.labels.filter(keep) };
  };
  return Array.from({ length: count }, (_, fold) => [part((own) => own !== fold), part((own) => own === fold)]);
}

/** Balanced accuracy on the training parts and on the held-out parts, when `share` of each training part is used. */
async function crossValidate(splits: Split[], { cost, gamma }: Choice, share = 1): Promise<number[]> {
  const judged: { score: number; label: number }[][] = [[], []];
  for (const [whole, heldOut] of splits) {
    const count = Math.ceil(share * whole.labels.length);
    const training = { inputs: whole.inputs.slice(0, count), labels: whole.labels.slice(0, count) };
    if (new Set(training.labels).size < 2) continue;
    const svm = new Svm(await solveSvm(training, cost, gamma));
    for (const [side, { inputs, labels }] of [training, heldOut].entries()) {
      judged[side].push(...inputs.map((input, place) => ({ score: svm.decideAll(input)[0], label: labels[place] })));
    }
  }
  return judged.map((side) => balancedAccuracy(confusionOf(side, () => 0)));
}

/** Of equally good choices the smoothest wins. */
async function searchGrid({ settings, progress }: Job, splits: Split[]): Promise<Choice & { accuracy: number }> {
  const ascending = (values: number[]): number[] => values.toSorted((one, other) => one - other);
  let best = { cost: 0, gamma: 0, accuracy: -1 };
  for (const gamma of ascending(settings.gamma)) {
    for (const cost of ascending(settings.cost)) {
      progress(`grid search, C ${cost}, gamma ${gamma}`);
      const [, accuracy] = await crossValidate(splits, { cost, gamma });
      if (accuracy > best.accuracy) best = { cost, gamma, accuracy };
    }
  }
  return best;
}

async function learningCurves(splits: Split[], choice: Choice): Promise<Curve[]> {
  const curves: Curve[] = ['training', 'held out'].map((name) => ({ name, points: [] }));
  for (const share of [0.125, 0.25, 0.5, 1]) {
    const accuracies = await crossValidate(splits, choice, share);
    for (const [side, { points }] of curves.entries())
      points.push([Math.ceil(share * splits[0][0].labels.length), accuracies[side]]);
  }
  return curves;
}

function rounded({ gamma, intercept, coefficients, vectors }: SupportVectors): SupportVectors {
  const round = (value: number): number => Math.fround(value) && Number(value.toPrecision(8));
  return {
    gamma,
    intercept,
    coefficients: coefficients.map(round),
    vectors: vectors.map((vector) => vector.map(round)),
  };
}

export async function fitSvm(job: Job, rows: number[]): Promise<Fitted> {
  const { dataset, settings, random } = job;
  const sample = sampleLabelled(dataset, rows, settings.maxRows, random);
  const { preprocessing, ...prepared } = await prepare(job, sample);
  const searched = sampleLabelled(dataset, sample, searchRows, random);
  const splits = innerSplits(job, searched, examplesOf(job, searched, preprocessing));
  const choice = await searchGrid(job, splits);
  job.progress('fitting');
  let examples = prepared;
  let machine = await solveSvm(examples, choice.cost, choice.gamma);

  // A sample misses the rare clean rows that look like an attack, and those are what false alarms come from.
  const taken = new Set(sample);
  const first = new Svm(machine);
  const unseen = rows.filter((row) => dataset.labels[row] === clean && !taken.has(row));
  const hard = sampleEvenly(dataset, unseen, searchedForHardRows, random).filter(
    (row) => first.decideAll(inputOf(dataset, row, 1, preprocessing))[0] > -0.5,
  );
  if (hard.length > 0) {
    const added = examplesOf(job, sampleEvenly(dataset, hard, Math.ceil(settings.maxRows / 4), random), preprocessing);
    examples = { inputs: [...examples.inputs, ...added.inputs], labels: [...examples.labels, ...added.labels] };
    machine = await solveSvm(examples, choice.cost, choice.gamma);
  }

  const served = rounded(capVectors(machine, examples.inputs, settings.maxVectors, random));
  const svm = new Svm(served);
  return {
    preprocessing,
    files: { 'svm.json': `${JSON.stringify(served)}\n` },
    score: (input) => svm.decideAll(input)[0],
    facts: {
      'training rows': examples.labels.length,
      C: choice.cost,
      gamma: choice.gamma,
      'balanced accuracy in the grid search': choice.accuracy.toFixed(4),
      'support vectors': `${served.vectors.length} (${machine.vectors.length} before the cap)`,
    },
    learning: { x: 'training rows', y: 'balanced accuracy', curves: await learningCurves(splits, choice) },
  };
}
