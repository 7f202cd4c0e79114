import type { Random } from '../../domain/random.ts';
import type { Frame, InputRecord, Signal } from '../../domain/records.ts';
import { quantile } from '../../domain/statistics.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import { fewestInGroup } from '../../features/receiver/summary.ts';
import { distortAll } from '../../simulation/attacks/distorter.ts';
import { injectEvent } from '../../simulation/attacks/innocent-events.ts';
import { injectAttack } from '../../simulation/attacks/receiver-attacks.ts';
import { attack, clean, groupBy, unscored } from '../dataset.ts';
import type { TrainingSettings } from '../settings.ts';
import { settlingS } from './flight-takes.ts';
import type { Take } from './series.ts';

/** A stretch of a clean recording: something starts at `startS` and lasts to its end. */
interface Stretch {
  records: InputRecord[];
  startS: number;
  intervalS: number;
  random: Random;
}

const copies = 24;
const stretchRows = 90;
/** Antennas favour one constellation over another by up to about 10 dB. */
const tellingLeadDb = 11;

function from(startS: number, label: number): (frame: Frame) => number {
  return ({ timeS }) => (timeS < startS ? unscored : label);
}

function signalsByGroup(signals: Signal[]): Map<string, Signal[]> {
  return groupBy(
    signals.filter(({ cn0DbHz }) => cn0DbHz),
    ({ satellite, code }) => satellite[0] + code,
  );
}

function quartileOf(signals: Signal[], share: number): number {
  return quantile(
    signals.map(({ cn0DbHz }) => cn0DbHz as number),
    share,
  );
}

/**
 * One transmitter takes over some constellations. Its signals arrive at nearly one power, whatever their elevation,
 * and fade together. The true signals that it does not replace sink under its noise.
 */
function takeover({ records, startS: givenS, intervalS, random }: Stretch): Take {
  const startS = random.uniform() < 0.4 ? 0 : givenS;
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
  const sizes = new Map<string, Signal[]>();
  const telling = (signal: Signal): boolean =>
    forges(signal) && (sizes.get(signal.satellite[0] + signal.code)?.length ?? 0) >= fewestInGroup;
  return {
    records: distortAll(records, (timeS) =>
      timeS < startS ? null : { fadeDb: (signal) => fadeDb(signal, timeS), addedPowerDb },
    ),
    labelAt({ timeS, epoch }) {
      sizes.clear();
      for (const [group, signals] of signalsByGroup(epoch?.signals ?? [])) sizes.set(group, signals);
      return timeS >= startS + Math.max(2 * settlingS, intervalS) && epoch?.signals.some(telling) ? attack : unscored;
    },
    forges: telling,
  };
}

/** The whole recording at another level, with no signal lost. */
function* shifted(records: Iterable<InputRecord>, gainDb: number): Generator<InputRecord> {
  const shift = (signal: Signal): Signal => ({ ...signal, cn0DbHz: signal.cn0DbHz && signal.cn0DbHz + gainDb });
  for (const record of records) {
    yield { ...record, epoch: record.epoch && { ...record.epoch, signals: record.epoch.signals.map(shift) } };
  }
}

/** A careful spoofer gives each satellite its natural power, so only the constellations that it jams betray it. */
function shapedTakeover({ records, startS: givenS, intervalS, random }: Stretch): Take {
  const startS = random.uniform() < 0.4 ? 0 : givenS;
  const constellations = random.pick(['G', 'GE']);
  const gainDb = random.uniform(0, 8);
  const fadeDb = ({ satellite, cn0DbHz }: Signal): number =>
    constellations.includes(satellite[0]) ? -gainDb : (cn0DbHz as number) - random.uniform(24.5, 28);
  const forges = ({ satellite, code }: Signal): boolean => constellations.includes(satellite[0]) && code === '1C';
  const drowned = ({ satellite, code }: Signal): boolean =>
    !constellations.includes(satellite[0]) && /^[ER]1|^C[12]/.test(satellite[0] + code);
  function labelAt({ timeS, epoch }: Frame): number {
    const groups = [...signalsByGroup(epoch?.signals ?? []).values()];
    const [forged, left] = [forges, drowned].map((kind) =>
      groups.find((own) => own.length >= fewestInGroup && kind(own[0])),
    );
    const leadDb = forged && left ? quartileOf(forged, 0.25) - quartileOf(left, 0.75) : 0;
    return timeS >= startS + Math.max(2 * settlingS, intervalS) && leadDb >= tellingLeadDb ? attack : unscored;
  }
  const distorted = distortAll(records, (timeS) => (timeS < startS ? null : { fadeDb, addedPowerDb: gainDb }));
  return { records: shifted(distorted, random.uniform(-15, 0)), labelAt, forges };
}

/** The C-SVM paper's laboratory attack: the clock is pulled while every signal gains 2 dB or more. */
function clockPull({ records, startS, random }: Stretch): Take {
  const gainDb = random.uniform(2, 8);
  const raised = distortAll(records, (timeS) =>
    timeS < startS ? null : { fadeDb: () => -gainDb, addedPowerDb: gainDb / 2 },
  );
  const size = random.pick([-1, 1]) * 10 ** random.uniform(1.5, 2.7);
  return {
    records: injectAttack(raised, { kind: 'time-pull', startS, size }),
    labelAt: from(startS + settlingS, attack),
  };
}

/** Matched power, and only the code moves. */
function codePush({ records, startS, random }: Stretch): Take {
  const size = random.pick([-1, 1]) * random.uniform(4, 20);
  return {
    records: injectAttack(records, { kind: 'code-push', startS, size }),
    labelAt: from(startS + 3 * settlingS, attack),
  };
}

function jammed({ records, startS, random }: Stretch, label: number): Take {
  return {
    records: injectAttack(records, { kind: 'jamming', startS, size: random.uniform(5, 22) }),
    labelAt: from(startS + settlingS, label),
  };
}

/** Something innocent that starts, or that the recording starts with and that then ends. */
function innocent({ records, startS, random }: Stretch): Take {
  const kind = random.pick(['covered-antenna', 'street-canyon', 'scintillation'] as const);
  const span = random.uniform() < 0.5 ? { startS: -60, endS: startS } : { startS, endS: Number.POSITIVE_INFINITY };
  return { records: injectEvent(records, { kind, ...span }), labelAt: from(startS, clean) };
}

/** The same sky on a better or worse antenna, or with fewer constellations. */
function otherReceiver({ records, random }: Stretch): Take {
  const [gainDb, constellations] = [random.uniform(-8, 4), random.pick(['G', 'GR', 'GE', 'GERCJS'])];
  const othersLossDb = random.uniform(0, 6);
  const fadeDb = ({ satellite: [letter] }: Signal): number =>
    constellations.includes(letter) ? (letter === 'G' ? 0 : othersLossDb) - gainDb : 60;
  return { records: distortAll(records, () => ({ fadeDb })), labelAt: () => clean };
}

/** Copies of stretches of a clean recording, with the attacks that these features can see and with innocent events. */
export function* receiverTakes(
  records: InputRecord[],
  timesS: number[],
  set: FeatureSet,
  cause: TrainingSettings['cause'],
  random: Random,
): Generator<Take> {
  const epochs = records.filter(({ epoch }) => epoch !== null);
  const rows = Math.min(stretchRows, timesS.length);
  if (rows < 4 * settlingS) return;
  const intervalS = timesS
    .slice(1, rows)
    .reduce((least, timeS, index) => Math.min(least, timeS - timesS[index]), Number.POSITIVE_INFINITY);
  const length = Math.round((rows * epochs.length) / timesS.length);
  const carries = (wanted: (signal: Signal) => boolean): boolean =>
    set.features.includes('common-code-drift') &&
    intervalS < 2 &&
    epochs[epochs.length >> 1].epoch?.signals.some(wanted) === true;
  const attacks = [takeover, takeover, takeover, takeover, shapedTakeover, shapedTakeover];
  if (carries(({ dopplerHz }) => dopplerHz !== null)) attacks.push(clockPull);
  if (carries(({ carrierPhaseCycles }) => carrierPhaseCycles !== null)) attacks.push(codePush);
  for (let copy = 0; copy < copies; copy++) {
    const first = random.integer(epochs.length - length + 1);
    const stretch = {
      records: epochs.slice(first, first + length),
      startS: random.uniform(0.4, 0.6) * rows * intervalS,
      intervalS,
      random,
    };
    if (copy % 2 === 0) yield cause === 'spoofing' ? random.pick(attacks)(stretch) : jammed(stretch, attack);
    // Jamming is no spoofing, and a model that says so keeps the alert's cause right.
    else if (copy % 8 === 7 && cause === 'spoofing') yield jammed(stretch, clean);
    else yield (copy % 4 === 1 ? otherReceiver : innocent)(stretch);
  }
}
