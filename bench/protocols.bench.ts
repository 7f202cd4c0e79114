// The papers' row-wise folds against whole recordings, for both methods and the CNN-LSTM paper's 14 rivals.
// `npm run bench -- protocols [DATASET...]`. FIXWATCH_PYTHON needs scikit-learn, lightgbm and xgboost.

import { execFileSync } from 'node:child_process';
import type { layers } from '@tensorflow/tfjs';
import { packageFile } from '../src/domain/package-files.ts';
import { Random } from '../src/domain/random.ts';
import { table } from '../src/domain/table.ts';
import { auditColumns, overviewOf } from '../src/training/audit.ts';
import { fitSvm } from '../src/training/c-svm.ts';
import { type Dataset, unscored } from '../src/training/dataset.ts';
import { assignFolds } from '../src/training/folds.ts';
import { publishedLayers, runSchedule, splitForStopping } from '../src/training/network.ts';
import { examplesOf, inputOf, prepare } from '../src/training/preparation.ts';
import { sampleLabelled } from '../src/training/sampling.ts';
import { confusionOf, ratesOf } from '../src/training/scores.ts';
import { type Job, type TrainingSettings, withDefaults } from '../src/training/settings.ts';
import { loadTensorflow } from '../src/training/tensorflow.ts';
import { datasets } from './protocols/data.ts';
import { python } from './support/process.ts';

// Small enough for 16 models, 3 datasets and 2 protocols to take minutes.
const trainingRows = 1000;
const schedule = { epochs: 12, batch: 128 };

const { tf, backend } = await loadTensorflow(['wasm']);

/** The paper gives its four neural rivals the hyperparameters of its own model. */
function networks(inputShape: number[], random: Random): Record<string, layers.Layer[]> {
  const seeded = (): object => ({
    kernelInitializer: tf.initializers.glorotUniform({ seed: random.integer(2 ** 30) }),
  });
  const dense = (units: number, more = {}): layers.Layer => tf.layers.dense({ units, ...seeded(), ...more });
  const head = (): layers.Layer[] => [dense(64), tf.layers.prelu(), dense(2)];
  const recurrent = () =>
    ({ inputShape, units: 50, recurrentActivation: 'sigmoid', recurrentInitializer: 'zeros', ...seeded() }) as const;
  return {
    'PCA-CNN-LSTM': publishedLayers(tf, inputShape, backend, random),
    MLP: [tf.layers.flatten({ inputShape }), dense(50), tf.layers.prelu(), ...head()],
    // A convolution of size 1 is a dense layer on each step.
    CNN: [dense(8, { inputShape }), tf.layers.prelu(), tf.layers.flatten(), ...head()],
    LSTM: [tf.layers.lstm(recurrent()), ...head()],
    GRU: [tf.layers.gru(recurrent()), ...head()],
  };
}

/** Accuracy and F1 of each model at its own border, as the papers report them, over the rows of all folds. */
async function validate(dataset: Dataset, split: TrainingSettings['split']): Promise<Map<string, string>> {
  const random = new Random(1);
  const jobOf = (given: Parameters<typeof withDefaults>[0]): Job => ({
    dataset,
    random,
    settings: withDefaults({ ...given, maxRows: trainingRows }, true),
    progress() {},
  });
  const job = jobOf({ method: 'cnn-lstm', ...schedule });
  const labelled = dataset.where((row) => dataset.labels[row] !== unscored);
  const { count, foldOf } = assignFolds(dataset, labelled, split, split === 'rows' ? 10 : 5, random);
  const predictions = new Map<string, number[]>();
  const add = (name: string, flags: number[]): unknown =>
    predictions.set(name, (predictions.get(name) ?? []).concat(flags));
  const folds: { inputs: number[][]; labels: number[]; tests: number[][]; truth: number[] }[] = [];
  for (let fold = 0; fold < count; fold++) {
    const [rows, heldOut] = [false, true].map((held) => labelled.filter((row) => (foldOf[row] === fold) === held));
    const [training, stopping] = splitForStopping(job, rows).map((part, index) =>
      sampleLabelled(dataset, part, trainingRows / (index ? 5 : 1), random),
    );
    const { preprocessing, ...examples } = await prepare(job, training);
    const { inputs: tests, labels: truth } = examplesOf(job, heldOut, preprocessing);
    folds.push({ ...examples, tests, truth });
    for (const [name, stack] of Object.entries(networks([1, tests[0].length], random))) {
      const network = tf.sequential({ layers: stack });
      await runSchedule(tf, network, examples, examplesOf(job, stopping, preprocessing), job);
      add(
        name,
        tf.tidy(() => [...[network.predict(tf.tensor2d(tests).expandDims(1))].flat()[0].argMax(1).dataSync()]),
      );
      network.dispose();
    }
    const svm = await fitSvm(
      jobOf({ method: 'c-svm', cost: [1, 10], gamma: [0.01, 0.1, 1], maxVectors: Infinity }),
      rows,
    );
    add(
      'C-SVM',
      heldOut.map((row) => Number(svm.score(inputOf(dataset, row, 1, svm.preprocessing)) > 0)),
    );
  }
  const script = packageFile('bench/protocols/rivals.py');
  const answer = execFileSync(python, [script], {
    input: JSON.stringify(folds),
    maxBuffer: 2 ** 28,
  });
  for (const [name, flags] of Object.entries<number[]>(JSON.parse(answer.toString()))) add(name, flags);
  const truth = folds.flatMap((fold) => fold.truth);
  return new Map(
    [...predictions].map(([name, flags]) => {
      const { accuracy, f1 } = ratesOf(
        confusionOf(
          flags.map((score, place) => ({ score, label: truth[place] })),
          () => 1,
        ),
      );
      return [name, `${accuracy.toFixed(3)} / ${f1.toFixed(3)}`];
    }),
  );
}

export async function run(args: string[]): Promise<void> {
  for (const [name, load] of Object.entries(datasets)) {
    if (args.length > 0 && !args.includes(name)) continue;
    const dataset = await load();
    const [byRows, byRecording] = [await validate(dataset, 'rows'), await validate(dataset, 'recording')];
    console.log(`${name}: ${dataset.labels.length} rows in ${dataset.series.length} recordings`);
    for (const warning of auditColumns(dataset, overviewOf(dataset))) console.log(`- ${warning}`);
    console.log(
      table(
        ['accuracy / F1', 'mixed rows', 'whole recordings'],
        [...byRows].map(([model, figures]) => [model, figures, byRecording.get(model) ?? null]),
      ),
      '\n',
    );
  }
}
