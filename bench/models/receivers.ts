import { trainingReceivers } from '../../scripts/training-recordings.ts';
import { cSvm, cSvmMethod } from '../../src/detectors/learned/c-svm.ts';
import { cnnLstm } from '../../src/detectors/learned/cnn-lstm.ts';
import { packageFile } from '../../src/domain/package-files.ts';
import type { InputRecord } from '../../src/domain/records.ts';
import { table } from '../../src/domain/table.ts';
import { project, zScores } from '../../src/features/preprocessing.ts';
import { type Preprocessing, readModel } from '../../src/inference/model-folder.ts';
import { Svm } from '../../src/inference/svm.ts';
import { readAll } from '../../src/sources/recording.ts';
import { clean } from '../../src/training/dataset.ts';
import { seriesOf } from '../../src/training/sources/series.ts';
import { framesOf } from '../flights/frames.ts';
import { episodes, percent, unseen, voter } from './votes.ts';

const [set] = cSvmMethod.sets;
const model = readModel(packageFile('models/c-svm', set.name), 'c-svm', { [set.name]: set.features });
const svm = new Svm(JSON.parse(model.files['svm.json'].toString()));

/** For each row, whether the C-SVM flags it. */
function flaggedRows(records: InputRecord[], fixed: boolean): boolean[] {
  const { values } = seriesOf(set, { records, fixed, labelAt: () => clean }, '', false);
  const preprocessing = model.preprocessing as Preprocessing;
  const inputs = project(zScores(values, { ...preprocessing, width: set.features.length }), preprocessing.axes);
  return svm.decideAll(inputs).map((value) => value >= model.settings.threshold);
}

export async function cleanReceivers(): Promise<void> {
  const voters = [await voter(cSvm), await voter(cnnLstm)];
  const results: { name: string; rows: number; flagged: number; hours: number; votes: number[] }[] = [];
  for (const { file, name, fixed } of unseen('receivers/', [...trainingReceivers, 'delf0010'])) {
    const records = await readAll(file);
    const frames = framesOf(records, fixed);
    const flags = flaggedRows(records, fixed);
    const hours = (frames.at(-1)?.timeS ?? 0) / 3600;
    const votes = voters.map((vote) => episodes(vote(frames)));
    if (flags.length > 0)
      results.push({ name, rows: flags.length, flagged: flags.filter(Boolean).length, hours, votes });
  }
  const total = (of: (result: (typeof results)[number]) => number): number =>
    results.reduce((sum, result) => sum + of(result), 0);
  console.log(
    table(
      ['clean recording', 'rows', 'flagged by c-svm', 'c-svm votes', 'cnn-lstm votes'],
      [
        ...results.map(({ name, rows, flagged, votes }) => [name, rows, percent(flagged, rows), ...votes]),
        [
          `all ${results.length}, ${total(({ hours }) => hours).toFixed(1)} h`,
          total(({ rows }) => rows),
          percent(
            total(({ flagged }) => flagged),
            total(({ rows }) => rows),
          ),
          ...voters.map((_, index) => total(({ votes }) => votes[index])),
        ],
        [
          'mean of the recordings',
          null,
          percent(
            total(({ flagged, rows }) => flagged / rows),
            results.length,
          ),
          null,
          null,
        ],
      ],
    ),
  );
}
