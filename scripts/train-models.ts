// `npm run train-models -- [NAME...]` rebuilds the shipped models. FIXWATCH_RECORDINGS names the folder of recordings.
import { join } from 'node:path';
import { type TrainOptions, trainModel } from '../src/app/train.ts';
import { trainVelocityModel } from '../src/app/train-convnet.ts';
import { packageFile } from '../src/domain/package-files.ts';
import type { MethodName } from '../src/training/settings.ts';
import { convnetFlights, trainingFlights, trainingReceivers } from './training-recordings.ts';

const seed = 1;
const recordings: string = process.env.FIXWATCH_RECORDINGS ?? '';

function recipe(
  method: MethodName,
  features: string,
  only: string[],
  options: Partial<TrainOptions>,
): [string, () => Promise<void>] {
  const name = `${method}/${features}`;
  const sources = [join(recordings, 'index.json')];
  return [
    name,
    () => trainModel(method, sources, { out: packageFile('models', name), features, only, seed, folds: 3, ...options }),
  ];
}

const receivers: Partial<TrainOptions> = { cause: 'either', folds: 2, components: 0.98, simulate: 90 };
const svm: Partial<TrainOptions> = {
  ...receivers,
  maxRows: 6000,
  cost: [10],
  // So few vectors cannot stand in for those of a narrower kernel.
  gamma: [0.005, 0.01],
  maxVectors: 160,
};
const network: Partial<TrainOptions> = {
  ...receivers,
  features: 'epochs',
  epochs: 9,
  maxRows: 60_000,
  smote: false,
};
// Injection already gives enough attack rows, and SMOTE lowered the F1 on held-out training flights.
const vehicle: Partial<TrainOptions> = {
  features: 'flight',
  simulate: 100,
  // The model's own border. The highest clean score of a fold would set it where no attack reaches.
  threshold: 0,
  folds: 2,
  window: 4,
  epochs: 6,
  maxRows: 70_000,
  smote: false,
};
const recipes: [string, () => Promise<unknown>][] = [
  recipe('c-svm', 'signals', trainingReceivers, svm),
  recipe('cnn-lstm', 'receiver', trainingReceivers, network),
  // The vehicle model's rows come from a filter that the ConvNet aids.
  [
    'convnet',
    () =>
      trainVelocityModel([join(recordings, 'index.json')], {
        out: packageFile('models/convnet'),
        only: [convnetFlights],
        seed,
      }),
  ],
  recipe('cnn-lstm', 'vehicle', trainingFlights, vehicle),
];

const wanted: string[] = process.argv.slice(2);
if (recordings === '') throw new Error('Set FIXWATCH_RECORDINGS to the folder that holds index.json.');
for (const [name, build] of recipes) {
  if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) continue;
  const before = process.cpuUsage();
  console.log(`\n## ${name}`);
  await build();
  const { user, system } = process.cpuUsage(before);
  console.log(`${((user + system) / 1e6).toFixed(0)} CPU-seconds`);
}
