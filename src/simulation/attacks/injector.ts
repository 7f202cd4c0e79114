import { FixwatchError } from '../../domain/errors.ts';
import type { InputRecord } from '../../domain/records.ts';
import { attackRecord, drift, type FlightAttack, jamming, outage, positionStep, pull } from '../flight/attacks.ts';
import { Distorter } from './distorter.ts';
import { attackScript, type ReceiverAttack, type ReceiverAttackKind, receiverAttacks } from './receiver-attacks.ts';

/** An attack of either kind of device. Times count from its first record. */
type AttackRequest = Omit<ReceiverAttack, 'kind'> & { kind: string };

/** Writes one attack into one device's records. */
export interface Injector {
  apply(record: InputRecord): InputRecord | null;
  /** Why the attack has not shown in any record so far; null once it has. */
  problem(): string | null;
}

type Aim = Pick<AttackRequest, 'startS' | 'endS' | 'bearingDeg'>;

interface FlightAttackDefinition {
  doc: string;
  unit: string;
  size: number;
  create(aim: Aim, size: number): FlightAttack;
}

const flightAttacks: Readonly<Record<string, FlightAttackDefinition>> = {
  'position-step': {
    doc: 'the fix jumps',
    unit: 'm',
    size: 30,
    create: (aim, sizeM) => positionStep({ ...aim, sizeM }),
  },
  'position-drag': {
    doc: 'the fix drifts away at a steady speed',
    unit: 'm/s',
    size: 3,
    create: (aim, speedMps) => drift({ ...aim, speedMps }),
  },
  'position-pull': {
    doc: 'the fix is pulled away ever faster',
    unit: 'm/s^2',
    size: 0.5,
    create: (aim, accelMps2) => pull({ ...aim, accelMps2 }),
  },
  jamming: {
    doc: 'satellites fall away over this time, and the fix is lost',
    unit: 's',
    size: 3,
    create: (aim, fadeS) => jamming({ ...aim, fadeS }),
  },
  outage: { doc: 'the fix is lost, with no sign of why', unit: '', size: 0, create: (aim) => outage(aim) },
};

/** The one attack on receivers that needs no signals. */
const sharedKind = 'time-set-back';

function listOf(attacks: Readonly<Record<string, Omit<FlightAttackDefinition, 'create'>>>): string[] {
  return Object.entries(attacks).map(
    ([kind, { doc, size, unit }]) => `  ${kind.padEnd(22)}${doc}${unit === '' ? '' : ` (${size} ${unit})`}`,
  );
}

/** For a help text. */
export function describeAttacks(): string {
  return [
    'Attacks on receivers (and their default sizes):',
    ...listOf(receiverAttacks),
    '',
    'Attacks on flights:',
    ...listOf({ ...flightAttacks, [sharedKind]: receiverAttacks[sharedKind] }),
  ].join('\n');
}

function tooShort(lastS: number, { startS }: AttackRequest): string {
  return `it has no epoch during the attack, which starts at ${startS} s of its ${Math.floor(lastS)} s`;
}

function receiverInjector(attack: ReceiverAttack): Injector {
  const script = attackScript(attack);
  const distorter = new Distorter(script);
  const { needs } = receiverAttacks[attack.kind];
  let met = false;
  let reached = false;
  return {
    apply(record) {
      const distorted = distorter.apply(record);
      met ||= needs.isMet(record);
      reached ||= record.epoch !== null && script(distorter.timeS) !== null;
      return distorted;
    },
    problem() {
      if (!met) return `${attack.kind} cannot show in it, since it has no ${needs.name}`;
      return reached ? null : tooShort(distorter.timeS, attack);
    },
  };
}

function flightInjector(request: AttackRequest, { create, size }: FlightAttackDefinition): Injector {
  const { startS, endS = Number.POSITIVE_INFINITY, bearingDeg } = request;
  let attack: FlightAttack | null = null;
  let lastS = 0;
  let reached = false;
  return {
    apply(record) {
      if (record.uptimeS === null) return record;
      attack ??= create(
        { startS: record.uptimeS + startS, endS: record.uptimeS + endS, bearingDeg },
        request.size ?? size,
      );
      lastS = record.uptimeS - attack.startS + startS;
      const attacked = attackRecord(record, [attack]);
      reached ||= attacked !== record;
      return attacked;
    },
    problem: () => (reached ? null : attack === null ? 'it has no uptime' : tooShort(lastS, request)),
  };
}

export function createInjector(request: AttackRequest, { kind: deviceKind }: InputRecord): Injector {
  const { kind } = request;
  if (kind === sharedKind || (deviceKind === 'receiver' && Object.hasOwn(receiverAttacks, kind)))
    return receiverInjector({ ...request, kind: kind as ReceiverAttackKind });
  if (deviceKind === 'vehicle' && Object.hasOwn(flightAttacks, kind)) {
    if (request.lossS !== undefined || request.recoveryS !== undefined)
      throw new FixwatchError('bad-argument', '--loss and --recovery are for receivers, and this is a flight');
    return flightInjector(request, flightAttacks[kind]);
  }
  const kinds = deviceKind === 'vehicle' ? [...Object.keys(flightAttacks), sharedKind] : Object.keys(receiverAttacks);
  throw new FixwatchError('bad-argument', `"${kind}" is no attack on a ${deviceKind}; choose from ${kinds.join(', ')}`);
}
