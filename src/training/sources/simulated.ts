import { Random } from '../../domain/random.ts';
import type { InputRecord } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import type { Waypoint } from '../../simulation/flight/autopilot.ts';
import { imuGrades } from '../../simulation/flight/sensors.ts';
import { drawWeather, simulateFlight } from '../../simulation/flight/simulator.ts';
import { type ProfileName, profiles } from '../../simulation/receiver/profiles.ts';
import { simulateReceiver } from '../../simulation/receiver/receiver.ts';
import { Wander } from '../../simulation/receiver/wander.ts';
import { withRestlessFix } from './flight-feeds.ts';
import type { RecordingSource } from './recordings.ts';

const durationS = 300;
const yearMs = 365 * 86_400_000;
const rawProfiles: ProfileName[] = ['ublox', 'geodetic', 'phone', 'septentrio'];
const profilesBySet: Record<string, ProfileName[]> = { septentrio: ['septentrio'], observables: rawProfiles };

/** Real airframes shake, real compasses are off, and real links carry the accelerometer slowly or not at all. */
function* roughened(records: Iterable<InputRecord>, random: Random): Generator<InputRecord> {
  const shakeMps2 = random.uniform(0, 1.5);
  const keptShare = random.pick([1, 1, 1, 0.25, 0]);
  // Vibration shifts an accelerometer's bias with the throttle.
  const biasesMps2 = [0, 1].map(() => new Wander(random, 0.15 * shakeMps2, 400, 1));
  const yawErrorDeg = random.normal(0, 6);
  const shaken = (value: number): number => random.normal(value, shakeMps2);
  for (const record of records) {
    const { sample } = record;
    if (sample?.attitude?.yawDeg) sample.attitude.yawDeg += yawErrorDeg;
    if (sample?.accelMps2) {
      const [{ x, y, z }, [forward, right]] = [sample.accelMps2, biasesMps2.map((bias) => bias.next())];
      sample.accelMps2 =
        random.uniform() < keptShare ? { x: shaken(x + forward), y: shaken(y + right), z: shaken(z) } : null;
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
    heightM: random.pick([undefined, random.uniform(8, 60)]),
    speedMps: random.uniform(2, 12),
    holdS: random.pick([undefined, undefined, 0, 5]),
  }));
}

function flight(seed: number, random: Random): Iterable<InputRecord> {
  const airframe = random.uniform() < 0.25 ? 'fixedWing' : 'multirotor';
  const imu = random.pick(Object.values(imuGrades));
  const gnssHz = random.pick([1, 2, 5, 5, 5, 10]);
  const waypoints = airframe === 'multirotor' && random.uniform() < 0.6 ? errands(random) : undefined;
  const records = roughened(
    simulateFlight({
      seed,
      airframe,
      waypoints,
      durationS,
      imu,
      imuHz: 20,
      gnssHz,
      windMps: random.uniform(0, 6),
      weather: drawWeather(random),
    }),
    random,
  );
  return random.uniform() < 0.3 ? withRestlessFix([...records], random) : records;
}

function receiverOptions(set: FeatureSet, seed: number) {
  const random = new Random(-seed);
  const stepS = random.pick([1, 1, 1, 1, 1, 1, 1, 1, 5, 30]);
  return {
    seed,
    profile: random.pick(profilesBySet[set.name] ?? ['nmea', 'ublox', ...rawProfiles]),
    rateHz: 1 / stepS,
    durationS: durationS * stepS,
    position: { latitudeDeg: random.uniform(-65, 75), longitudeDeg: random.uniform(-180, 180), altitudeM: 100 },
    startMs: Date.UTC(2024, 0) + 1000 * random.integer(yearMs / 1000),
    speedMps: random.pick([0, 0, 0, random.uniform(1, 25)]),
    ephemerides: false,
  };
}

/** Clean simulated devices of five minutes or 300 epochs each, whose feeds carry these features. */
export function simulatedSources(set: FeatureSet, count: number, seed: number): RecordingSource[] {
  return Array.from({ length: count }, (_, index) => {
    // Far from the small seeds that tests and the demo use.
    const own = 1_000_000 * seed + index;
    const receiver = receiverOptions(set, own);
    return {
      name: `simulated ${set.kind} ${index + 1}`,
      credit: 'fixwatch simulator',
      licence: 'MIT',
      attacks: [],
      fixed: set.kind === 'receiver' && receiver.speedMps === 0,
      crystal: profiles[receiver.profile].oscillator !== 'steered',
      async *read() {
        yield [...(set.kind === 'vehicle' ? flight(own, new Random(-own)) : simulateReceiver(receiver))];
      },
    };
  });
}
