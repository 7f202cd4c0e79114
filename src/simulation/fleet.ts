import { moved } from '../domain/geodesy.ts';
import { Random } from '../domain/random.ts';
import { type InputRecord, newSite, type Position, type Site } from '../domain/records.ts';
import { distortAll } from './attacks/distorter.ts';
import { attackScript, type ReceiverAttackKind, receiverAttacks } from './attacks/receiver-attacks.ts';
import { positionStep } from './flight/attacks.ts';
import { simulateFlight } from './flight/simulator.ts';
import type { ProfileName } from './receiver/profiles.ts';
import { simulateReceiver } from './receiver/receiver.ts';

export interface FleetOptions {
  receivers?: number;
  drones?: number;
  seed?: number;
  /** UTC milliseconds since 1970. */
  startMs?: number;
  /** When the first attack begins. Infinite for a fleet that is left in peace. */
  attacksFromS?: number;
}

export interface FleetAttack {
  device: string;
  name: string;
  /** Of its first round; the round repeats every `roundS`. */
  startS: number;
  endS: number;
}

/** Timing sites of eight receivers each, and drones. Its records are not yet stamped. */
export interface Fleet {
  attacks: FleetAttack[];
  siteOf(device: string): Site;
  /** The records from the last call up to `timeS`, each with the arrival that its own time implies. */
  until(timeS: number): InputRecord[];
}

interface Member {
  site: Site;
  records: Iterator<InputRecord>;
  waiting: InputRecord | null;
  /** Counted, since an attack may change the claimed time. */
  epochs: number;
}

export const roundS = 600;
const attackLastsS = 60;
const attacksApartS = 3;
const perSite = 8;
const droneRounds = 200;

const cities: [name: string, latitudeDeg: number, longitudeDeg: number][] = [
  ['helsinki', 60.17, 24.94],
  ['munich', 48.14, 11.58],
  ['lisbon', 38.72, -9.14],
  ['warsaw', 52.23, 21.01],
  ['dublin', 53.35, -6.26],
  ['athens', 37.98, 23.73],
];
const feeds: ProfileName[] = ['ublox', 'ublox', 'septentrio', 'nmea'];
/** By receiver number. The whole of the first site is jammed, as by one jammer. */
const targeted = new Map<number, ReceiverAttackKind>([
  [perSite, 'position-step'],
  [perSite + 1, 'time-pull'],
  [2 * perSite, 'overpowered'],
  [3 * perSite, 'meaconing'],
]);

function placeOf(siteNumber: number, random: Random): { name: string; position: Position } {
  const [city, latitudeDeg, longitudeDeg] = cities[siteNumber % cities.length];
  const ring = Math.floor(siteNumber / cities.length);
  const own = new Random(siteNumber);
  const spreadM = ring === 0 ? 0 : 300_000;
  const centre = moved({ latitudeDeg, longitudeDeg }, own.normal(0, spreadM), own.normal(0, spreadM));
  const position = { ...moved(centre, random.normal(0, 1000), random.normal(0, 1000)), altitudeM: 80 };
  return { name: ring === 0 ? city : `${city}${ring}`, position };
}

export function simulateFleet(options: FleetOptions = {}): Fleet {
  const { receivers = 32, drones = 4, seed = 1, startMs = Date.UTC(2026, 0, 15, 10), attacksFromS = 120 } = options;
  const random = new Random(seed);
  const members = new Map<string, Member>();
  const attacks: FleetAttack[] = [];
  const shared = { durationS: Number.POSITIVE_INFINITY };

  function plan(device: string, name: string, turn: number): FleetAttack {
    const startS = attacksFromS + turn * attacksApartS;
    const attack = { device, name, startS, endS: startS + attackLastsS };
    if (Number.isFinite(startS)) attacks.push(attack);
    return attack;
  }

  for (let number = 0; number < receivers; number++) {
    const { name, position } = placeOf(Math.floor(number / perSite), random);
    const device = `${name}-${(number % perSite) + 1}`;
    const profile = feeds[number % feeds.length];
    let records = simulateReceiver({ ...shared, device, profile, position, startMs, seed: random.integer(2 ** 31) });
    const kind = number < perSite ? 'jamming' : targeted.get(number);
    if (kind !== undefined) {
      const { startS, endS } = plan(device, kind, [...targeted.keys()].indexOf(number) + 1);
      const script = attackScript({ kind, startS, endS, size: kind === 'jamming' ? 20 : receiverAttacks[kind].size });
      records = distortAll(records, (timeS) => (timeS < startS ? null : script(startS + ((timeS - startS) % roundS))));
    }
    members.set(device, { site: newSite({ name, fixed: true }), records, waiting: null, epochs: 0 });
  }

  for (let number = 0; number < drones; number++) {
    const device = `drone-${number + 1}`;
    const first = number === 0 ? plan(device, 'position-step', 1) : null;
    const rounds = Array.from({ length: first ? droneRounds : 0 }, (_, round) => round * roundS);
    const records = simulateFlight({
      ...shared,
      device,
      seed: random.integer(2 ** 31),
      airframe: number % 4 === 3 ? 'fixedWing' : 'multirotor',
      origin: moved({ latitudeDeg: 47.4, longitudeDeg: 8.55 }, random.normal(0, 20_000), random.normal(0, 20_000)),
      startTimeMs: startMs,
      attacks: first
        ? rounds.map((afterS) => positionStep({ startS: first.startS + afterS, endS: first.endS + afterS, sizeM: 80 }))
        : [],
    });
    members.set(device, { site: newSite({ name: 'zurich' }), records, waiting: null, epochs: 0 });
  }

  function until(timeS: number): InputRecord[] {
    const due: InputRecord[] = [];
    for (const member of members.values()) {
      for (;;) {
        const record: InputRecord = member.waiting ?? member.records.next().value;
        const atS = record.uptimeS ?? member.epochs;
        member.waiting = atS > timeS ? record : null;
        if (member.waiting !== null) break;
        if (record.epoch !== null) member.epochs++;
        record.monotonicS = atS;
        record.receivedAtMs = startMs + 1000 * atS;
        due.push(record);
      }
    }
    return due;
  }

  return { attacks, siteOf: (device) => members.get(device)?.site ?? newSite(), until };
}
