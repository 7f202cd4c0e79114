import { Random } from '../../domain/random.ts';
import type { InputRecord } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import type { Waypoint } from '../../simulation/flight/autopilot.ts';
import { imuGrades } from '../../simulation/flight/sensors.ts';
import { simulateFlight } from '../../simulation/flight/simulator.ts';
import type { ProfileName } from '../../simulation/receiver/profiles.ts';
import { simulateReceiver } from '../../simulation/receiver/receiver.ts';
import type { RecordingSource } from './recordings.ts';

const durationS = 300;
const yearMs = 365 * 86_400_000;
const rawProfiles: ProfileName[] = ['ublox', 'geodetic', 'phone', 'septentrio'];
const profilesBySet: Record<string, ProfileName[]> = { septentrio: ['septentrio'], observables: rawProfiles };

/** Real airframes shake, and real links carry the accelerometer slowly or not at all. */
function* roughened(records: Iterable<InputRecord>, random: Random): Generator<InputRecord> {
  const shakeMps2 = random.uniform(0, 1.5);
  const keptShare = random.pick([1, 1, 0.25, 0.1, 0]);
  const shaken = (value: number): number => random.normal(value, shakeMps2);
  for (const record of records) {
    const { sample } = record;
    if (sample?.accelMps2) {
      const { x, y, z } = sample.accelMps2;
      sample.accelMps2 = random.uniform() < keptShare ? { x: shaken(x), y: shaken(y), z: shaken(z) } : null;
    }
    yield record;
  }
}

/** Short legs at changing speeds, with stops: surveys and hand flying turn far more often than a circuit does. */
function errands(random: Random): Waypoint[] {
  const rangeM = random.uniform(15, 80);
  return Array.from({ length: 200 }, () => ({
    northM: random.normal(0, rangeM),
    eastM: random.normal(0, rangeM),
    speedMps: random.uniform(2, 12),
    holdS: random.pick([undefined, undefined, 0, 5]),
  }));
}

function flight(seed: number, random: Random): Iterable<InputRecord> {
  const airframe = random.uniform() < 0.25 ? 'fixedWing' : 'multirotor';
  const imu = random.pick(Object.values(imuGrades));
  const gnssHz = random.pick([1, 2, 5, 5, 5, 10]);
  const waypoints = airframe === 'multirotor' && random.uniform() < 0.6 ? errands(random) : undefined;
  return roughened(
    simulateFlight({ seed, airframe, waypoints, durationS, imu, imuHz: 20, gnssHz, windMps: random.uniform(0, 6) }),
    random,
  );
}

function receiver(set: FeatureSet, seed: number, random: Random): Iterable<InputRecord> {
  return simulateReceiver({
    seed,
    profile: random.pick(profilesBySet[set.name] ?? ['nmea', 'nmea', ...rawProfiles]),
    durationS,
    position: { latitudeDeg: random.uniform(-65, 65), longitudeDeg: random.uniform(-180, 180), altitudeM: 100 },
    startMs: Date.UTC(2024, 0) + 1000 * random.integer(yearMs / 1000),
    speedMps: random.pick([0, 0, 15]),
    ephemerides: false,
  });
}

/** Clean simulated devices of five minutes each, whose feeds carry these features. */
export function simulatedSources(set: FeatureSet, count: number, seed: number): RecordingSource[] {
  return Array.from({ length: count }, (_, index) => ({
    name: `simulated ${set.kind} ${index + 1}`,
    credit: 'fixwatch simulator',
    licence: 'MIT',
    attacks: [],
    async *read() {
      // Far from the small seeds that tests and the demo use.
      const own = 1_000_000 * seed + index;
      const random = new Random(-own);
      yield [...(set.kind === 'vehicle' ? flight(own, random) : receiver(set, own, random))];
    },
  }));
}
