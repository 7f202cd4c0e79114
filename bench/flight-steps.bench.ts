// A 30 m step, injected all along every clean flight, on the feed as recorded and on poorer ones.
import { flightMotion } from '../src/detectors/flight/motion.ts';
import { type InputRecord, newEpoch, newFix } from '../src/domain/records.ts';
import { table } from '../src/domain/table.ts';
import { positionStep } from '../src/simulation/flight/attacks.ts';
import { cleanFlights, create, framesOf, trials } from './flights/frames.ts';

/** Only the fixes, at most one per interval. */
function thinned(records: InputRecord[], intervalS: number, velocity: boolean): InputRecord[] {
  let lastS = Number.NEGATIVE_INFINITY;
  return records.flatMap((record) => {
    const [fix, uptimeS] = [record.epoch?.fix, record.uptimeS ?? 0];
    if (!fix || Math.abs(uptimeS - lastS) < 0.9 * intervalS) return [];
    lastS = uptimeS;
    const bare = velocity ? fix : newFix({ latitudeDeg: fix.latitudeDeg, longitudeDeg: fix.longitudeDeg });
    return [{ ...record, sample: null, epoch: newEpoch({ fix: bare }) }];
  });
}

const feeds: Record<string, (records: InputRecord[]) => InputRecord[]> = {
  'as recorded': (records) => records,
  'positions only': (records) => thinned(records, 0, false),
  '1 Hz': (records) => thinned(records, 1, true),
  '1 Hz, positions only': (records) => thinned(records, 1, false),
  '0.5 Hz': (records) => thinned(records, 2, true),
  'every 30 s': (records) => thinned(records, 30, true),
};

export async function run(): Promise<void> {
  const detector = create(flightMotion);
  const totals = Object.keys(feeds).map((feed) => ({ feed, flights: 0, crossed: 0, steps: 0, caught: 0, held: 0 }));
  for await (const { name, records } of cleanFlights()) {
    for (const total of totals) {
      const result = trials(detector, framesOf(feeds[total.feed](records)), (startS, bearingDeg) =>
        positionStep({ startS, endS: startS + 120, bearingDeg }),
      );
      const caught = result.trials.filter(({ delayS }) => delayS !== null && delayS <= 2);
      total.flights++;
      total.crossed += Number(result.crossedWhenClean);
      total.steps += result.trials.length;
      total.caught += caught.length;
      total.held += caught.filter(({ held }) => held).length;
      const missed = result.trials.length - caught.length;
      if (missed > 0 && total === totals[0]) console.log(`${name}: ${missed} of ${result.trials.length} missed`);
    }
  }
  const header = ['feed', 'flights', 'crossed when clean', 'steps', 'caught in 2 s', 'and held for 120 s'];
  console.log(table(header, totals.map(Object.values)));
}
