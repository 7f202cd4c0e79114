// Spoofers that may have been there before the first record, and so show only in the pattern of the powers.
import type { Random } from '../../domain/random.ts';
import type { InputRecord, Signal } from '../../domain/records.ts';
import { distortAll } from '../../simulation/attacks/distorter.ts';
import type { Take } from './series.ts';

/** A stretch of a clean recording: something starts at `startS` and lasts to its end. */
export interface Stretch {
  records: InputRecord[];
  startS: number;
  endS: number;
  random: Random;
}

type Forged = Pick<Take, 'records' | 'forges'>;

/**
 * One transmitter takes over some constellations. Its signals arrive at nearly one power, whatever their elevation,
 * and fade together. The true signals that it does not replace sink under its noise.
 */
export function takeover({ records, startS, random }: Stretch): Forged {
  const constellations = random.pick(['G', 'G', 'GE', 'GERCJS']);
  const allBands = random.uniform() < 0.4;
  const overpowers = random.uniform() < 0.55;
  const levelDbHz = overpowers ? random.uniform(46, 54) : random.uniform(33, 46);
  const [spreadDb, noiseDb] = [random.uniform(0, overpowers ? 1.8 : 1), random.uniform(0.05, 0.7)];
  const drownDb = random.pick([0, overpowers ? random.uniform(3, 20) : 0, 60]);
  const [swayDb, swayS] = [random.uniform(0, 1.5), random.uniform(3, 30)];
  const forges = ({ satellite, code }: Signal): boolean =>
    constellations.includes(satellite[0]) && (allBands || code[0] === '1');
  const offsetsDb = new Map<string, number>();
  function fadeDb(signal: Signal, timeS: number): number {
    if (!forges(signal)) return drownDb;
    const offsetDb = offsetsDb.get(signal.satellite) ?? random.normal(0, spreadDb);
    offsetsDb.set(signal.satellite, offsetDb);
    return (signal.cn0DbHz as number) - random.normal(levelDbHz + offsetDb + swayDb * Math.sin(timeS / swayS), noiseDb);
  }
  const addedPowerDb = random.uniform(0, overpowers ? 12 : 3);
  const distortion = (timeS: number) => ({ fadeDb: (signal: Signal) => fadeDb(signal, timeS), addedPowerDb });
  return { records: distortAll(records, (timeS) => (timeS < startS ? null : distortion(timeS))), forges };
}

export function* editSignals(
  records: Iterable<InputRecord>,
  edit: (signal: Signal) => Signal[],
): Generator<InputRecord> {
  for (const record of records)
    yield { ...record, epoch: record.epoch && { ...record.epoch, signals: record.epoch.signals.flatMap(edit) } };
}

/** A careful spoofer gives each satellite its natural power, so only the constellations that it jams betray it. */
export function shapedTakeover({ records, startS, random }: Stretch): Forged {
  const constellations = random.pick(['G', 'GE']);
  const gainDb = random.uniform(0, 8);
  const fadeDb = ({ satellite, cn0DbHz }: Signal): number =>
    constellations.includes(satellite[0]) ? -gainDb : (cn0DbHz as number) - random.uniform(24.5, 28);
  const forges = ({ satellite, code }: Signal): boolean => constellations.includes(satellite[0]) && code === '1C';
  const distorted = distortAll(records, (timeS) => (timeS < startS ? null : { fadeDb, addedPowerDb: gainDb }));
  const lossDb = random.uniform(0, 15);
  const weaker = (signal: Signal): Signal[] => [{ ...signal, cn0DbHz: signal.cn0DbHz && signal.cn0DbHz - lossDb }];
  return { records: editSignals(distorted, weaker), forges };
}
