import { type Offset, radPerDeg } from '../../domain/geodesy.ts';
import type { Cause, InputRecord } from '../../domain/records.ts';
import { distortAll } from './distorter.ts';
import type { Distortion } from './distortion.ts';

/** What a record must carry for an attack to show in it. */
interface Need {
  name: string;
  isMet(record: InputRecord): boolean;
}

const hasRanges = ({ epoch }: InputRecord): boolean =>
  epoch?.signals.some(({ pseudorangeM }) => pseudorangeM !== null) ?? false;

const needs = {
  power: { name: 'C/N0', isMet: ({ epoch }) => epoch?.signals.some(({ cn0DbHz }) => cn0DbHz !== null) ?? false },
  position: {
    name: 'fix, or ephemeris (add a navigation file)',
    isMet: ({ epoch, navigation }) => Boolean((epoch?.fix && epoch.fix.mode !== 'held') || navigation?.ephemeris),
  },
  ranges: {
    name: 'pseudorange or clock bias',
    isMet: (record) => hasRanges(record) || (record.epoch?.clockBiasS ?? null) !== null,
  },
  time: {
    name: 'claimed time',
    isMet: ({ epoch, gnssTimeMs }) => epoch !== null && (gnssTimeMs ?? epoch.timeOfDayS) !== null,
  },
} satisfies Record<string, Need>;

interface AttackDefinition {
  doc: string;
  needs: Need;
  cause: Cause;
  unit: string;
  size: number;
  /** How long the signals are lost before the attack takes hold. */
  lossS?: number;
  distort(size: number, sinceS: number, toward: (lengthM: number) => Offset): Distortion;
}

/** The front end sees the jammer that makes a receiver let go of the true signals. */
const captureJammingDb = 35;

const delayed = (delayS: number): Distortion => ({ codeDelayS: delayS, carrierDelayS: delayS });

const definitions = {
  jamming: {
    doc: 'noise in all bands; weak signals drop out',
    needs: needs.power,
    cause: 'jamming',
    unit: 'dB',
    size: 12,
    distort: (size) => ({ fadeDb: () => size, addedPowerDb: size }),
  },
  'position-step': {
    doc: 'the position jumps',
    needs: needs.position,
    cause: 'spoofing',
    unit: 'm',
    size: 500,
    distort: (size, _, toward) => ({ offset: toward(size) }),
  },
  'position-drag': {
    doc: 'the position is dragged away at a steady speed',
    needs: needs.position,
    cause: 'spoofing',
    unit: 'm/s',
    size: 0.5,
    distort: (size, sinceS, toward) => ({ offset: toward(size * sinceS), offsetRate: toward(size) }),
  },
  'outage-then-position': {
    doc: 'all signals are jammed, and return with a false position',
    needs: needs.position,
    cause: 'spoofing',
    unit: 'm',
    size: 500,
    lossS: 90,
    distort: (size, _, toward) => ({ offset: toward(size) }),
  },
  'code-push': {
    doc: 'time is pushed through the code alone, at matched power',
    needs: needs.ranges,
    cause: 'spoofing',
    unit: 'ns/s',
    size: 4,
    distort: (size, sinceS) => ({ codeDelayS: size * 1e-9 * sinceS }),
  },
  'time-pull': {
    doc: 'time is pulled through code, carrier and Doppler together',
    needs: needs.ranges,
    cause: 'spoofing',
    unit: 'ns/s',
    size: 100,
    distort: (size, sinceS) => ({ ...delayed(size * 1e-9 * sinceS), carrierDelayRateSps: size * 1e-9 }),
  },
  'time-step': {
    doc: 'time steps, with no loss of signal',
    needs: needs.ranges,
    cause: 'spoofing',
    unit: 'us',
    size: 10,
    distort: (size) => delayed(size * 1e-6),
  },
  meaconing: {
    doc: 'the signals are lost briefly, and return with a common delay',
    needs: needs.ranges,
    cause: 'meaconing',
    unit: 'us',
    size: 1,
    lossS: 5,
    distort: (size) => delayed(size * 1e-6),
  },
  'time-set-back': {
    doc: 'the claimed time is set back',
    needs: needs.time,
    cause: 'spoofing',
    unit: 's',
    size: 3 * 3600,
    distort: (size) => ({ claimedShiftS: -size }),
  },
  overpowered: {
    doc: 'one transmitter sends all satellites at the same high power',
    needs: needs.power,
    cause: 'spoofing',
    unit: 'dB-Hz',
    size: 51,
    distort: (size) => ({ equalCn0DbHz: size, addedPowerDb: 8 }),
  },
} satisfies Record<string, AttackDefinition>;

export type ReceiverAttackKind = keyof typeof definitions;
export const receiverAttacks: Readonly<Record<ReceiverAttackKind, AttackDefinition>> = definitions;

/** Times count from the first epoch. */
export interface ReceiverAttack {
  kind: ReceiverAttackKind;
  startS: number;
  /** Never, when left out. */
  endS?: number;
  /** In the kind's unit. */
  size?: number;
  /** Of a false position, clockwise from north. */
  bearingDeg?: number;
  /** How long the signals are lost from `startS` on. */
  lossS?: number;
  /** How long the signals are lost from `endS` on. With 0 the receiver snaps back. */
  recoveryS?: number;
}

/** When the receiver first reports what the attacker wants. */
export function takesHoldS({ kind, startS, lossS }: ReceiverAttack): number {
  return startS + (lossS ?? receiverAttacks[kind].lossS ?? 0);
}

export function attackScript(attack: ReceiverAttack): (timeS: number) => Distortion | null {
  const definition = receiverAttacks[attack.kind];
  const { startS, endS = Number.POSITIVE_INFINITY, size = definition.size, bearingDeg = 60, recoveryS = 0 } = attack;
  const holdS = takesHoldS(attack);
  const toward = (lengthM: number): Offset => ({
    northM: lengthM * Math.cos(bearingDeg * radPerDeg),
    eastM: lengthM * Math.sin(bearingDeg * radPerDeg),
  });
  return (timeS) => {
    if (timeS < startS || timeS >= endS + recoveryS) return null;
    if (timeS >= endS) return { lost: true };
    if (timeS < holdS) return { lost: true, addedPowerDb: captureJammingDb };
    return definition.distort(size, timeS - holdS, toward);
  };
}

/** Writes the attack into one receiver's records, real or simulated. The originals are left as they are. */
export function injectAttack(records: Iterable<InputRecord>, attack: ReceiverAttack): Generator<InputRecord> {
  return distortAll(records, attackScript(attack));
}
