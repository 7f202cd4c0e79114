import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../src/domain/random.ts';
import { Network, readLayers } from '../../src/inference/network.ts';
import { Svm } from '../../src/inference/svm.ts';
import { loadTensorflow, networkFiles } from '../../src/training/tensorflow.ts';

const { tf } = await loadTensorflow(['plain']);
const { layers } = tf;
const random = new Random(1);
const noise = (length, deviation = 1) => Array.from({ length }, () => random.normal(0, deviation));
const upTo = (max, min = 1) => fc.integer({ min, max });
const lstm = (units, more = {}) =>
  layers.lstm({ units, recurrentActivation: 'sigmoid', recurrentInitializer: 'zeros', ...more });

async function expectEqualToTfjs(stack) {
  const model = tf.sequential({ layers: stack });
  model.setWeights(model.getWeights().map((weights) => tf.tensor(noise(weights.size, 0.3), weights.shape)));
  const network = new Network(readLayers(await networkFiles(tf, model)));
  const shape = [1, ...model.inputs[0].shape.slice(1)];
  for (const deviation of [30, 1]) {
    const input = noise(tf.util.sizeFromShape(shape), deviation);
    const expected = [...model.predict(tf.tensor(input, shape)).dataSync()];
    expect([...network.predict(input)]).toEqual(expected.map((value) => expect.closeTo(value, 3)));
  }
}

it('convolutions and pooling of any shape equal tfjs', () =>
  fc.assert(
    fc.asyncProperty(
      fc.record({
        steps: upTo(24, 16),
        channels: upTo(7),
        filters: upTo(21),
        kernelSize: upTo(5),
        strides: upTo(2),
        poolSize: upTo(3),
      }),
      fc.constantFrom('same', 'valid'),
      fc.constantFrom('maxPooling1d', 'averagePooling1d'),
      fc.constantFrom('flatten', 'globalAveragePooling1d', 'globalMaxPooling1d'),
      fc.constantFrom('relu', 'tanh', 'sigmoid', 'linear'),
      ({ steps, channels, poolSize, ...convolution }, padding, pooling, ending, activation) =>
        expectEqualToTfjs([
          layers.conv1d({ inputShape: [steps, channels], ...convolution, padding, activation }),
          layers[pooling]({ poolSize, padding }),
          layers[ending]({}),
          layers.dropout({ rate: 0.5 }),
          layers.dense({ units: 3 }),
        ]),
    ),
    { seed: 1, numRuns: 40 },
  ));

it('stacked LSTMs with PReLU equal tfjs', () =>
  fc.assert(
    fc.asyncProperty(upTo(8), upTo(15), upTo(50), (steps, channels, units) =>
      expectEqualToTfjs([
        layers.dense({ inputShape: [steps, channels], units: 8 }),
        layers.prelu({ sharedAxes: [1] }),
        lstm(5, { returnSequences: true }),
        lstm(units),
        layers.dense({ units: 64 }),
        layers.leakyReLU({ alpha: 0.1 }),
        layers.dense({ units: 2, useBias: false }),
      ]),
    ),
    { seed: 1, numRuns: 12 },
  ));

it('a layer without a kernel is refused by name', async () => {
  const model = tf.sequential({ layers: [layers.batchNormalization({ inputShape: [3] })] });
  const stack = readLayers(await networkFiles(tf, model));
  expect(() => new Network(stack)).toThrow('a BatchNormalization layer');
});

it('the radial basis kernel equals tfjs', () =>
  fc.assert(
    fc.property(upTo(70), upTo(12), (count, inputs) => {
      const vectors = Array.from({ length: count }, () => noise(inputs));
      const [coefficients, row] = [noise(count), noise(inputs)];
      const expected = tf.squaredDifference(vectors, row).sum(1).mul(-0.2).exp().dot(coefficients).add(0.5).arraySync();
      const svm = new Svm({ gamma: 0.2, intercept: 0.5, coefficients, vectors });
      expect(svm.decideAll([...noise(inputs), ...row])[1]).toBeCloseTo(expected, 4);
    }),
    { seed: 1, numRuns: 30 },
  ));
