import type { Random } from '../domain/random.ts';
import { attack, clean, type Dataset, groupBy } from './dataset.ts';

/** At most `count` of the rows, as many from each recording, so that a long one does not drown the others. */
export function sampleEvenly(dataset: Dataset, rows: number[], count: number, random: Random): number[] {
  const recordings = [...groupBy(rows, (row) => dataset.recordingOf(row)).values()];
  let left = count;
  return recordings
    .sort((one, other) => one.length - other.length)
    .flatMap((own, index) => {
      const taken = Math.min(own.length, Math.ceil(left / (recordings.length - index)));
      left -= taken;
      for (let place = 0; place < taken; place++) {
        const other = place + random.integer(own.length - place);
        [own[place], own[other]] = [own[other], own[place]];
      }
      return own.slice(0, taken);
    });
}

/** At most `count` labelled rows, shuffled. The classes keep their shares, except that a rare one gets up to a third. */
export function sampleLabelled(dataset: Dataset, rows: number[], count: number, random: Random): number[] {
  const [cleanRows, attackRows] = [clean, attack].map((label) => rows.filter((row) => dataset.labels[row] === label));
  const [rare, common] = attackRows.length < cleanRows.length ? [attackRows, cleanRows] : [cleanRows, attackRows];
  const rareShare = Math.max(1 / 3, rare.length / (rare.length + common.length));
  const fromRare = sampleEvenly(dataset, rare, Math.round(count * rareShare), random);
  return random.shuffle([...fromRare, ...sampleEvenly(dataset, common, count - fromRare.length, random)]);
}
