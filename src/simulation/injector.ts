import { FixwatchError } from '../domain/errors.ts';
import type { InputRecord } from '../domain/records.ts';
import { type AttackFamily, attackFamilies } from './attacks/attack-generator.ts';
import { Distorter } from './attacks/distorter.ts';
import {
  attackScript,
  type ReceiverAttack,
  type ReceiverAttackKind,
  receiverAttacks,
} from './attacks/receiver-attacks.ts';
import { drawnAttackInjector, eventInjector, type Injector, tooShort } from './drawn-injectors.ts';
import { type EventKind, eventCatalogue, eventKinds } from './events/catalogue.ts';
import { attackRecord, drift, type FlightAttack, jamming, outage, positionStep, pull } from './flight/attacks.ts';

/** An attack of either kind of device. Times count from its first record. */
type AttackRequest = Omit<ReceiverAttack, 'kind'> & { kind: string; seed?: number };

const optionNames = {
  size: '--size',
  bearingDeg: '--bearing',
  lossS: '--loss',
  recoveryS: '--recovery',
  seed: '--seed',
};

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

function lineOf(name: string, doc: string, size: number | string = '', unit = ''): string {
  return `  ${name.padEnd(22)}${doc}${unit === '' ? '' : ` (${size} ${unit})`}`;
}

function listOf(attacks: Readonly<Record<string, Omit<FlightAttackDefinition, 'create'>>>): string[] {
  return Object.entries(attacks).map(([kind, { doc, size, unit }]) => lineOf(kind, doc, size, unit));
}

/** For a help text. */
export function describeAttacks(): string {
  return [
    'Attacks on receivers (and their default sizes):',
    ...listOf(receiverAttacks),
    '',
    'Attacks on receivers that are drawn from --seed:',
    lineOf('random', 'any of these'),
    ...Object.entries(attackFamilies).map(([family, { doc }]) => lineOf(family, doc)),
    '',
    'Innocent events on receivers (and the sizes that are drawn):',
    lineOf('random', 'any of these that suits the antenna'),
    ...Object.entries(eventCatalogue).map(([kind, { doc, size, unit }]) => lineOf(kind, doc, size.join(' to '), unit)),
    '',
    'Attacks on flights:',
    ...listOf({ ...flightAttacks, [sharedKind]: receiverAttacks[sharedKind] }),
  ].join('\n');
}

function receiverInjector(attack: ReceiverAttack): Injector {
  const script = attackScript(attack);
  const distorter = new Distorter(script);
  const { needs, cause } = receiverAttacks[attack.kind];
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
      return reached ? null : tooShort(distorter.timeS, attack.startS);
    },
    label: () => ({ cause, fromS: attack.startS, toS: attack.endS ?? distorter.timeS, injected: attack }),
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
    problem: () => (reached ? null : attack === null ? 'it has no uptime' : tooShort(lastS, startS)),
    label: () => attack && { cause: attack.cause, fromS: startS, toS: request.endS ?? lastS, injected: request },
  };
}

function refuse(request: AttackRequest, fields: (keyof typeof optionNames)[]): void {
  const given = fields.find((field) => request[field] !== undefined);
  if (given !== undefined)
    throw new FixwatchError('bad-argument', `${optionNames[given]} has no meaning for "${request.kind}"; leave it out`);
}

export function createEventInjector(
  request: AttackRequest,
  fixed: boolean,
  { kind: deviceKind }: InputRecord,
): Injector {
  const { kind } = request;
  if (deviceKind !== 'receiver')
    throw new FixwatchError('bad-argument', '--event is for receivers, and this is a flight');
  if (kind !== 'random' && !Object.hasOwn(eventCatalogue, kind))
    throw new FixwatchError('bad-argument', `"${kind}" is no event; choose from random, ${eventKinds.join(', ')}`);
  refuse(request, ['bearingDeg', 'lossS', 'recoveryS']);
  return eventInjector(request, kind === 'random' ? undefined : (kind as EventKind), fixed);
}

export function createInjector(request: AttackRequest, { kind: deviceKind }: InputRecord): Injector {
  const { kind } = request;
  if (deviceKind === 'receiver' && (kind === 'random' || Object.hasOwn(attackFamilies, kind))) {
    refuse(request, ['size', 'bearingDeg', 'lossS', 'recoveryS']);
    return drawnAttackInjector(request, kind === 'random' ? undefined : (kind as AttackFamily));
  }
  const kinds =
    deviceKind === 'vehicle'
      ? [...Object.keys(flightAttacks), sharedKind]
      : [...Object.keys(receiverAttacks), 'random', ...Object.keys(attackFamilies)];
  if (kinds.includes(kind)) refuse(request, ['seed']);
  if (kind === sharedKind || (deviceKind === 'receiver' && Object.hasOwn(receiverAttacks, kind)))
    return receiverInjector({ ...request, kind: kind as ReceiverAttackKind });
  if (deviceKind === 'vehicle' && Object.hasOwn(flightAttacks, kind)) {
    if (request.lossS !== undefined || request.recoveryS !== undefined)
      throw new FixwatchError('bad-argument', '--loss and --recovery are for receivers, and this is a flight');
    return flightInjector(request, flightAttacks[kind]);
  }
  throw new FixwatchError('bad-argument', `"${kind}" is no attack on a ${deviceKind}; choose from ${kinds.join(', ')}`);
}
