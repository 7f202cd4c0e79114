import { signalSets } from '../../features/receiver/rows.ts';
import { Svm } from '../../inference/svm.ts';
import { defineDetector } from '../detector.ts';
import { epochScore } from './decision.ts';
import { type Method, serve } from './serving.ts';

export const cSvmMethod: Method = {
  name: 'c-svm',
  sets: signalSets,
  load({ files }) {
    const svm = new Svm(JSON.parse(files['svm.json'].toString()));
    return (rows) => epochScore(svm.decideAll(rows));
  },
  subject: () => 'four or more signals',
};

export const cSvm = defineDetector({
  name: cSvmMethod.name,
  doc: 'A support vector machine that judges the most suspect signals of each epoch, one by one.',
  kinds: ['receiver'],
  learned: true,
  stateVersion: 3,
  parameters: {
    model: { default: 'models/c-svm', path: true, doc: 'A model folder, or a folder with one for each kind of feed.' },
  },
  create: ({ model }, name) => serve(cSvmMethod, model, name),
});
