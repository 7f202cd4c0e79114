// Follows the receiver's offset from each clock that it is compared with.
import type { ClockComparison, ClockOffset, Frame } from '../domain/records.ts';
import { median } from '../domain/statistics.ts';
import { secondsPerDay } from '../domain/time.ts';
import { absorb, type Baseline, baselineModel, spreadOf, startBaseline } from '../estimation/baseline.ts';
import { addResidual, type Estimator } from '../estimation/estimator.ts';
import { isIndependent } from '../formats/host-clock.ts';

export interface SecondClock {
  reading: ClockOffset;
  /** The last three, whose median sets a stray reading aside. */
  offsetsS: number[];
  /** Of the second differences, which a steady pull does not raise. */
  noise: Baseline;
  level: Baseline;
  heardAtS: number;
  periodS: number;
}

const mostClocks = 8;
const learningReadings = 8;
const staleS = 60;
const noiseModel = baselineModel({ memoryS: 100, floor: 1e-10 });
const levelModel = baselineModel({ memoryS: secondsPerDay, floor: 0, plainReadings: 60 });

/** What a reading may be off by. Normal noise exceeds 3.5 deviations once in 2,000 readings. */
export function marginOf({ uncertaintyS, noiseS }: Pick<ClockComparison, 'uncertaintyS' | 'noiseS'>): number {
  return uncertaintyS + 3.5 * noiseS;
}

/** The least offset that is no doing of the second clock. */
export function resolutionOf({ uncertaintyS, noiseS }: ClockComparison): number {
  return Math.max(3 * uncertaintyS, 6 * noiseS);
}

function read(clock: SecondClock, reading: ClockOffset, { timeS, intervalS, site }: Frame): void {
  const { offsetsS, noise, level } = clock;
  if (offsetsS.push(reading.offsetS + (site.cableDelayS ?? 0)) > 3) offsetsS.shift();
  if (timeS > clock.heardAtS) clock.periodS = Math.min(timeS - clock.heardAtS, 2 * clock.periodS || staleS);
  clock.reading = reading;
  clock.heardAtS = timeS;
  if (offsetsS.length < 3) return;
  absorb(noise, (offsetsS[0] - 2 * offsetsS[1] + offsetsS[2]) / Math.sqrt(6), 1, noiseModel);
  const offsetS = median(offsetsS);
  const marginS = marginOf({ uncertaintyS: reading.uncertaintyS ?? 0, noiseS: spreadOf(noise, noiseModel.floor) });
  // A clock that settles toward zero is followed; one that leaves its level is not.
  if (Math.abs(offsetS) < Math.abs(level.mean) - marginS) level.readings = 0;
  if (level.readings === 0 || Math.abs(offsetS - level.mean) < marginS)
    absorb(level, offsetS, clock.periodS || intervalS, levelModel);
}

function compare({ reading, offsetsS, noise, level, heardAtS, periodS }: SecondClock, timeS: number): ClockComparison {
  return {
    reference: reading.reference,
    independent: isIndependent(reading),
    offsetS: median(offsetsS),
    latestS: offsetsS[offsetsS.length - 1],
    usualS: level.mean,
    uncertaintyS: reading.uncertaintyS ?? 0,
    noiseS: spreadOf(noise, noiseModel.floor),
    ageS: timeS - heardAtS,
    periodS,
    outvotedBy: null,
  };
}

export function disagree(one: ClockComparison, other: ClockComparison): boolean {
  return Math.abs(one.offsetS - other.offsetS) > resolutionOf(one) + resolutionOf(other);
}

/** A clock is the wrong one where the receiver and an independent clock agree against it, and no more back it. */
function outvote(comparisons: ClockComparison[], toleranceS: number): void {
  const agreeing = comparisons.filter(
    (each) => each.independent && Math.abs(each.offsetS) < Math.max(toleranceS / 2, resolutionOf(each)),
  );
  for (const comparison of comparisons) {
    const against = agreeing.filter((other) => other !== comparison && disagree(comparison, other));
    const backing = comparisons.filter((other) => other.independent && !against.includes(other));
    const backers = backing.filter((other) => other !== comparison && !disagree(comparison, other));
    if (against.length > backers.length && !agreeing.includes(comparison)) comparison.outvotedBy = against[0].reference;
  }
}

function estimate(clocks: SecondClock[], frame: Frame): void {
  const { timeS } = frame;
  for (const reading of frame.clockOffsets) {
    let clock = clocks.find((known) => known.reading.reference === reading.reference);
    if (clock === undefined) {
      clock = { reading, offsetsS: [], noise: startBaseline(), level: startBaseline(), heardAtS: timeS, periodS: 0 };
      if (clocks.push(clock) > mostClocks) clocks.shift();
    }
    read(clock, reading, frame);
  }
  if (clocks.length === 0) return;
  const { timeToleranceS } = frame.site;
  const heard = clocks.filter(({ heardAtS, periodS }) => timeS - heardAtS <= Math.max(staleS, 3 * periodS));
  frame.comparisons = heard
    .filter(({ noise }) => noise.readings >= learningReadings)
    .map((clock) => compare(clock, timeS));
  if (frame.comparisons.length > 1) outvote(frame.comparisons, timeToleranceS);
  if (frame.comparisons.length > 0) return;
  // Until a clock's noise is known, its disagreement is no alarm, but it leaves the time in doubt.
  for (const { offsetsS, reading } of heard) {
    const [offsetS, allowedS] = [median(offsetsS), timeToleranceS + (reading.uncertaintyS ?? 0)];
    if (Math.abs(offsetS) > allowedS) addResidual(frame, 'unlearned-clock', offsetS, allowedS);
  }
}

export const secondClocks: Estimator<SecondClock[]> = {
  name: 'second clocks',
  kinds: ['receiver'],
  stateVersion: 1,
  start: () => [],
  estimate,
};
