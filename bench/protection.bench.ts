// How often drawn attacks exceed the protection level without an alarm, beside a PTP clock that is good to 100 ns.
import { isAlarm } from '../src/domain/alerts.ts';
import { randomFor } from '../src/domain/random.ts';
import { type InputRecord, newClockOffset, newInputRecord, type Status } from '../src/domain/records.ts';
import { median } from '../src/domain/statistics.ts';
import { replay } from '../src/evaluation/replay.ts';
import { attackFamilyNames } from '../src/simulation/attacks/attack-generator.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { type Clip, clipsOf } from './detection/clips.ts';
import { drawnTrial } from './detection/drawn.ts';

const uncertaintyS = 1e-7;
const noiseS = 3e-8;
const clipS = 150;

/** With a perfect clock's reading before each epoch, which the attack then shifts by the true error. */
function withPerfectClock(clip: Clip): Clip {
  const rows = clip.records.flatMap((record, index): [InputRecord, number][] => {
    const timeS = clip.timesS[index];
    const clockOffset = newClockOffset({ reference: 'ptp', offsetS: 0, uncertaintyS });
    const reading: [InputRecord, number][] = record.epoch
      ? [[newInputRecord({ device: record.device, clockOffset }), timeS]]
      : [];
    return timeS > clipS ? [] : [...reading, [record, timeS]];
  });
  const durationS = Math.min(clipS, clip.durationS);
  return { ...clip, durationS, records: rows.map(([record]) => record), timesS: rows.map(([, timeS]) => timeS) };
}

/** Arguments: the draws for each recording and family, and a pattern of the simulated receivers. */
export async function run([draws = '10', pattern = 'fixed']: string[]): Promise<void> {
  const newPipeline = await compileTopology(loadTopology('timing-site'));
  const levelsS: number[] = [];
  let [trials, wrong, exceeded] = [0, 0, 0];
  for await (const whole of clipsOf('simulated', pattern)) {
    const clip = withPerfectClock(whole);
    for (const family of attackFamilyNames.filter((name) => !name.includes('jamming'))) {
      for (let seed = 1; seed <= Number(draws); seed++) {
        const { disturbed, startS } = drawnTrial(clip, [], family, seed);
        const random = randomFor(clip.name + family, seed);
        const biasS = random.uniform(-uncertaintyS, uncertaintyS);
        const errorsS: [timeS: number, errorS: number][] = [];
        const records = disturbed.records.map((record, index) => {
          const { clockOffset } = record;
          if (clockOffset === null) return record;
          errorsS.push([disturbed.timesS[index], Math.abs(clockOffset.offsetS)]);
          return {
            ...record,
            clockOffset: { ...clockOffset, offsetS: clockOffset.offsetS + random.normal(biasS, noiseS) },
          };
        });
        const statuses: Status[] = [];
        replay(newPipeline(), records, { fixed: true }, (outputs) => statuses.push(...outputs.statuses));
        const missed = errorsS.some(([atS, errorS]) => {
          const { alert, time } = statuses.findLast(({ timeS }) => timeS <= atS + 1e-3) as Status;
          return !(alert && isAlarm(alert)) && errorS > (time?.protectionS ?? Number.POSITIVE_INFINITY);
        });
        if (missed) console.log(`exceeded: ${clip.name} ${family} seed ${seed}`);
        trials++;
        wrong += Number(errorsS.some(([, errorS]) => errorS > uncertaintyS));
        exceeded += Number(missed);
        levelsS.push(...statuses.flatMap(({ timeS, time }) => (timeS < startS ? (time?.protectionS ?? []) : [])));
      }
    }
  }
  levelsS.sort((one, other) => one - other);
  const inNs = (levelS: number): string => `${Math.round(1e9 * levelS)} ns`;
  console.log(`${trials} draws, ${wrong} with over 100 ns of error; exceeded without an alarm in ${exceeded}`);
  console.log(
    `Level before the attack: median ${inNs(median(levelsS))}, 99% ${inNs(levelsS[Math.floor(0.99 * levelsS.length)])}, most ${inNs(levelsS[levelsS.length - 1])}`,
  );
}
