import { epochSets } from '../../features/receiver/rows.ts';
import { flightSet, vehicleSet } from '../../features/vehicle/rows.ts';
import { Network, readLayers } from '../../inference/network.ts';
import { defineDetector } from '../detector.ts';
import { logOdds } from './decision.ts';
import { type Method, serve } from './serving.ts';

export const cnnLstmMethod: Method = {
  name: 'cnn-lstm',
  sets: [flightSet, vehicleSet, ...epochSets],
  load({ files }) {
    const network = new Network(readLayers(files));
    return (window) => logOdds(network.predict(window));
  },
  subject: ({ kind }) => `the ${kind === 'vehicle' ? 'fixes' : 'signals'} of the last seconds`,
};

export const cnnLstm = defineDetector({
  name: cnnLstmMethod.name,
  doc: "A PCA-CNN-LSTM that judges the last seconds of a vehicle's motion or of a receiver's signals.",
  kinds: ['receiver', 'vehicle'],
  learned: true,
  stateVersion: 3,
  parameters: {
    model: { default: 'models/cnn-lstm', path: true, doc: 'A model folder, or a folder with one for each kind.' },
  },
  create: ({ model }, name) => serve(cnnLstmMethod, model, name),
});
