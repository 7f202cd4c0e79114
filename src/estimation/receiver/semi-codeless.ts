// GPS P(Y) on L2, for receivers that track nothing else in that band.
import type { Residual, Signal } from '../../domain/records.ts';
import { type Baseline, baselineModel, learn, spreadOf, startBaseline } from '../baseline.ts';
import { shiftOf } from './common-power.ts';
import { type Group, isMilitary } from './groups.ts';

/** By satellite. */
export type SemiCodeless = Map<string, Baseline>;

const alone = baselineModel({ memoryS: 20, floor: 0.9, adoptS: 20 });
const together = baselineModel({ ...alone, adoptS: 3600 });
/** Weaker ones come and go by themselves. */
const steadyFromDbHz = 31;
/** A signal that is gone has fallen at least to this. */
const lostDbHz = 18;
/** Flex power takes less than this from the code. */
const flexDb = 12;
const fewestSatellites = 4;

/** Offers the least fall of these signals, less twice that of `civil`: they are tracked by squaring, with its help. */
export function compareSemiCodeless(
  usual: SemiCodeless,
  civil: Group,
  signals: Signal[],
  stepS: number,
  fall: Residual,
): void {
  if (usual.size === 0 && !signals.some(isMilitary)) return;
  const falling = [...usual.values()].filter(({ inhibitedS }) => inhibitedS > 0).length >= fewestSatellites;
  let [count, leastDb, spreadsDb] = [0, Number.NEGATIVE_INFINITY, 0];
  for (const { satellite, index } of civil.channels) {
    const cn0DbHz = signals.find(
      (each) => each.satellite === satellite && each.code[0] === '2' && isMilitary(each),
    )?.cn0DbHz;
    const baseline = usual.get(satellite) ?? startBaseline();
    if (index < 0 || (!cn0DbHz && baseline.mean < steadyFromDbHz)) {
      usual.delete(satellite);
      continue;
    }
    usual.set(satellite, baseline);
    const spreadDb = spreadOf(baseline, alone.floor);
    const changeDb = learn(baseline, cn0DbHz || lostDbHz, stepS, falling ? together : alone);
    if (baseline.mean < steadyFromDbHz || spreadDb === Number.POSITIVE_INFINITY) continue;
    count++;
    leastDb = Math.max(leastDb, changeDb);
    spreadsDb += spreadDb;
  }
  const [value, spread] = [leastDb - 2 * Math.min(0, shiftOf(civil)), spreadsDb / count];
  if (count >= fewestSatellites && value < -flexDb && value / spread < fall.value / fall.spread)
    Object.assign(fall, { value, spread, count, subject: 'GPS L2', explanation: null });
}
