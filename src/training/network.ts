import type { LayersModel, layers, Scalar, Tensor } from '@tensorflow/tfjs';
import { logOdds } from '../detectors/learned/decision.ts';
import type { Random } from '../domain/random.ts';
import { clamp } from '../domain/statistics.ts';
import type { ModelFiles, Preprocessing } from '../inference/model-folder.ts';
import { Network, readLayers } from '../inference/network.ts';
import type { Examples } from './dataset.ts';
import { attack, clean } from './dataset.ts';
import { examplesOf, inputOf, prepare } from './preparation.ts';
import { sampleEvenly, sampleLabelled } from './sampling.ts';
import type { Curve, Fitted, Job } from './settings.ts';
import { type Backend, backends, loadTensorflow, networkFiles, type Tensorflow } from './tensorflow.ts';

const decayPerEpoch = 0.92;
const patience = 4;
/** Keeps the outputs finite, so that a threshold found on one fold's network holds for the next. */
const labelSmoothing = 0.01;
const stoppingShare = 8;
const stoppingBlockRows = 20;
/** Mined mistakes are repeated up to this share of the windows. */
const minedShare = 0.15;
const mostRepeats = 8;
const blanksPerKept = 10;
/** They are learned at the rate that the decay reaches after this many epochs, so that the weights come to rest. */
const settledEpochs = 20;
/** In standard deviations. Noise on a recording's rows keeps the network from being sure far from what it has seen. */
const inputNoise = 0.3;

/** Table 6 of the PCA-CNN-LSTM paper. The softmax is left to the loss. */
export function publishedLayers(
  tf: Tensorflow,
  inputShape: number[],
  backend: Backend,
  random: Random,
): layers.Layer[] {
  const seed = (): { seed: number } => ({ seed: random.integer(2 ** 30) });
  const seeded = (name: string): object => ({ name, kernelInitializer: tf.initializers.glorotUniform(seed()) });
  const prelu = (name: string, sharedAxes?: number[]): layers.Layer => tf.layers.prelu({ name, sharedAxes });
  return [
    // The wasm backend cannot train a convolution, and one of size 1 is a dense layer on each step.
    backend === 'wasm'
      ? tf.layers.dense({ ...seeded('convolution'), inputShape, units: 8 })
      : tf.layers.conv1d({ ...seeded('convolution'), inputShape, filters: 8, kernelSize: 1 }),
    prelu('convolution_prelu', [1]),
    tf.layers.maxPooling1d({ name: 'pooling', poolSize: 1 }),
    prelu('pooling_prelu', [1]),
    tf.layers.lstm({
      ...seeded('lstm'),
      units: 50,
      recurrentActivation: 'sigmoid',
      recurrentInitializer: tf.initializers.glorotUniform(seed()),
      implementation: 2,
    }),
    tf.layers.dense({ ...seeded('hidden'), units: 64 }),
    prelu('hidden_prelu'),
    tf.layers.dense({ ...seeded('output'), units: 2 }),
  ];
}

/** Holds out stretches of rows to stop on; single rows would be too like their neighbours to show overfitting. */
export function splitForStopping({ dataset }: Job, rows: number[]): [training: number[], stopping: number[]] {
  const parts: [number[], number[]] = [[], []];
  for (const label of [clean, attack]) {
    const own = rows.filter((row) => dataset.labels[row] === label);
    const blockRows = clamp(Math.floor(own.length / (4 * stoppingShare)), 1, stoppingBlockRows);
    for (const [place, row] of own.entries())
      parts[Number(Math.floor(place / blockRows) % stoppingShare === 1)].push(row);
  }
  return parts;
}

/** Adam with exponential decay and early stopping. Leaves the best epoch's weights in the network. */
export async function runSchedule(
  tf: Tensorflow,
  network: LayersModel,
  training: Examples,
  stopping: Examples,
  job: Job,
  epochsBefore = 0,
): Promise<Curve[]> {
  const { settings, random } = job;
  const batch = settings.batch || clamp(Math.round(training.labels.length / 40), 2, 256);
  // The paper's 0.001 is for batches of 2. Larger ones take fewer and surer steps, so they may be longer.
  const firstRate = 0.001 * Math.max(1, Math.sqrt(batch / 2));
  const noise = job.dataset.set?.kind === 'receiver' ? Math.sqrt(3) * inputNoise : 0;
  const optimizer = tf.train.adam(firstRate);
  const shape = network.inputs[0].shape.slice(1) as number[];
  function lossOn({ inputs, labels }: Examples, places: number[], noise = 0): Scalar {
    const values = new Float32Array(places.length * inputs[0].length);
    for (const [index, place] of places.entries()) values.set(inputs[place], index * inputs[0].length);
    // Evenly spread, which is cheaper to draw than a normal one.
    for (let index = 0; noise > 0 && index < values.length; index++) values[index] += random.uniform(-noise, noise);
    const outputs = network.apply(tf.tensor(values, [places.length, ...shape])) as Tensor;
    const wanted = tf.tensor2d(places.map((place) => [1 - labels[place], labels[place]]));
    return tf.losses.softmaxCrossEntropy(wanted, outputs, undefined, labelSmoothing);
  }

  const curves: Curve[] = ['training', 'held out'].map((name) => ({ name, points: [] }));
  let best = { epoch: 0, loss: Number.POSITIVE_INFINITY, weights: [] as Tensor[] };
  for (let epoch = 1; epoch <= settings.epochs && epoch - best.epoch <= patience; epoch++) {
    Object.assign(optimizer, { learningRate: firstRate * decayPerEpoch ** (epochsBefore + epoch - 1) });
    const order = random.shuffle([...training.labels.keys()]);
    let sum = 0;
    for (let first = 0; first < order.length; first += batch) {
      const places = order.slice(first, first + batch);
      sum +=
        places.length *
        tf.tidy(() => (optimizer.minimize(() => lossOn(training, places, noise), true) as Scalar).dataSync()[0]);
    }
    const loss = tf.tidy(() => lossOn(stopping, [...stopping.labels.keys()]).dataSync()[0]);
    curves[0].points.push([epoch, sum / order.length]);
    curves[1].points.push([epoch, loss]);
    job.progress(`epoch ${epoch}, loss ${loss.toFixed(4)}`);
    if (loss < best.loss) {
      tf.dispose(best.weights);
      best = { epoch, loss, weights: network.getWeights().map((weights) => weights.clone()) };
    }
    // Lets an interrupt through.
    await tf.nextFrame();
  }
  network.setWeights(best.weights);
  tf.dispose(best.weights);
  optimizer.dispose();
  return curves;
}

/** The clean rows that a network takes for an attack, or nearly, and half as many attacks of which it is not sure. */
function mistakenRows(
  { dataset, settings, random }: Job,
  rows: number[],
  preprocessing: Preprocessing,
  files: ModelFiles,
): number[] {
  const network = new Network(readLayers(files));
  const mistaken = rows.filter((row) => {
    const score = logOdds(network.predict(inputOf(dataset, row, settings.window, preprocessing)));
    return dataset.labels[row] === clean ? score > -1 : score < 2;
  });
  const [falseVotes, misses] = [clean, attack].map((label) => mistaken.filter((row) => dataset.labels[row] === label));
  const sampled = sampleEvenly(dataset, falseVotes, Math.ceil(minedShare * settings.maxRows), random);
  return [...sampled, ...sampleEvenly(dataset, misses, sampled.length >> 1, random)];
}

/** Most of a vehicle's rows are all zeros. They would crowd out the others, and an attack cannot be learned from one. */
function withFewBlanks({ dataset }: Job, rows: number[]): number[] {
  if (dataset.set?.kind !== 'vehicle') return rows;
  const isKept = (row: number): boolean => dataset.labels[row] === clean && row % blanksPerKept === 0;
  return rows.filter((row) => isKept(row) || dataset.window(row).some((value) => value !== 0));
}

export async function fitNetwork(job: Job, rows: number[]): Promise<Fitted> {
  const { dataset, settings, random } = job;
  const { tf, backend } = await loadTensorflow(settings.backend === 'auto' ? backends : [settings.backend]);
  const [trainingRows, stoppingRows] = splitForStopping(job, withFewBlanks(job, rows));
  const { preprocessing, ...training } = await prepare(
    job,
    sampleLabelled(dataset, trainingRows, settings.maxRows, random),
  );
  const stopping = examplesOf(
    job,
    sampleLabelled(dataset, stoppingRows, Math.ceil(settings.maxRows / 5), random),
    preprocessing,
  );
  const shape = [settings.window, training.inputs[0].length / settings.window];
  const network = tf.sequential({ name: 'pca_cnn_lstm', layers: publishedLayers(tf, shape, backend, random) });
  const curves = await runSchedule(tf, network, training, stopping, job);
  // A sample misses the rare clean windows that look like an attack, and those are what false alarms come from.
  const mined =
    dataset.set !== null ? mistakenRows(job, trainingRows, preprocessing, await networkFiles(tf, network)) : [];
  if (mined.length > 0) {
    const repeats = Math.min(mostRepeats, Math.ceil((minedShare * training.labels.length) / mined.length));
    const { inputs, labels } = examplesOf(job, Array.from({ length: repeats }, () => mined).flat(), preprocessing);
    const more = { inputs: [...training.inputs, ...inputs], labels: [...training.labels, ...labels] };
    const shorter = { ...job, settings: { ...settings, epochs: Math.ceil(settings.epochs / 3) } };
    await runSchedule(tf, network, more, stopping, shorter, Math.max(settings.epochs, settledEpochs));
  }
  const files = await networkFiles(tf, network);
  network.dispose();
  const served = new Network(readLayers(files));
  return {
    preprocessing,
    files,
    score: (input) => logOdds(served.predict(input)),
    facts: {
      'training windows': training.labels.length,
      'mined mistakes': mined.length,
      'rows in a window': settings.window,
      epochs: curves[0].points.length,
      'TensorFlow.js backend': backend,
    },
    learning: { x: 'epoch', y: 'cross-entropy', curves },
  };
}
