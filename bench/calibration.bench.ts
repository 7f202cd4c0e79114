// The tail of the evidence on the clean receiver recordings, against the predicted one: [tuning | held-out].
import { table } from '../src/domain/table.ts';
import { replay } from '../src/evaluation/replay.ts';
import { natsIn } from '../src/fusion/evidence.ts';
import { readLabelledSet } from '../src/sources/labelled-set.ts';
import { NavigationFeed } from '../src/sources/navigation-feed.ts';
import { sortFiles } from '../src/sources/navigation-files.ts';
import { readAll } from '../src/sources/recording.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { recordingPath } from './support/files.ts';
import { inSet, type RecordingSet } from './support/held-out.ts';

const levelsNats = [1, 2, 4, 6, 8, 12];

export async function run([set]: string[]): Promise<void> {
  const newPipeline = await compileTopology(loadTopology());
  /** By detector: its votes, and those that reach each level. */
  const counts = new Map<string, number[]>();
  function count(detector: string, nats: number): void {
    const row = counts.get(detector) ?? [0, ...levelsNats.map(() => 0)];
    counts.set(detector, row);
    for (const [place, level] of [0, ...levelsNats].entries()) if (nats >= level) row[place]++;
  }
  for (const { file, name, kind, navigation, fixed } of readLabelledSet(recordingPath('index.json'))) {
    if (kind !== 'clean' || !name.startsWith('receivers/') || (set && !inSet(set as RecordingSet, name))) continue;
    const records = new NavigationFeed((await sortFiles([file, ...navigation])).navigation).serve(await readAll(file));
    replay(newPipeline(), records, { fixed }, ({ judged }) => {
      for (const vote of judged.flatMap(({ ballots }) => ballots.flatMap(({ votes }) => votes))) {
        if (vote.unit !== 'nats' || vote.abstains !== null || vote.cause === 'signal_loss') continue;
        for (const row of [vote.detector, 'all']) count(row, natsIn(vote));
      }
    });
  }
  const share = (part: number): string => (part === 0 ? '0' : part.toExponential(1));
  const rows = [...counts]
    .sort()
    .map(([detector, [all, ...tail]]) => [detector, all, ...tail.map((each) => share(each / all))]);
  const predicted = ['predicted, at most', '', ...levelsNats.map((level) => share(Math.exp(-level)))];
  console.log(
    table(['share of votes that reach', 'votes', ...levelsNats.map((level) => `${level} nats`)], [predicted, ...rows]),
  );
}
