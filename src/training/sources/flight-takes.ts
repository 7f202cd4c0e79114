import type { Random } from '../../domain/random.ts';
import { type Epoch, type Frame, type InputRecord, newEpoch, newFix } from '../../domain/records.ts';
import {
  type Aimed,
  type FlightAttack,
  injectFlight,
  jamming,
  type Profile,
  spoof,
} from '../../simulation/flight/attacks.ts';
import { driftFamilies } from '../../simulation/flight/drift-generator.ts';
import { attack, clean, unscored } from '../dataset.ts';
import type { TrainingSettings } from '../settings.ts';
import { drawFeed } from './flight-feeds.ts';
import type { Take } from './series.ts';

type Aim = Required<Aimed>;

/** An attack counts from this long after its onset. */
export const settlingS = 5;
/** The other families of the generator are held out, to measure what generalizes. */
export const trainedFamilies = ['sudden', 'sudden', 'eased', 'eased', 'pull', 'pull', 'position-alone'];
/** The features need this much flight before an attack to know the vehicle. */
const leadS = 12;
const afterS = 12;

export function labelsOf({ startS, endS }: FlightAttack, before: number, after: number): (frame: Frame) => number {
  return ({ uptimeS }) => {
    if (uptimeS === null || uptimeS < startS) return before;
    if (uptimeS >= endS) return after;
    return uptimeS < startS + settlingS ? unscored : attack;
  };
}

/** Foreign power raises the noise level, and so can the vehicle's own. With `harmS`, satellites go for that long. */
function withReception(given: FlightAttack, noiseFactor: number, harmS: number, random: Random): FlightAttack {
  const [satelliteShare, accuracyFactor] = [random.uniform(0.35, 0.65), random.uniform(1, 4)];
  function alter(epoch: Epoch, uptimeS: number): Epoch | null {
    const altered = given.alter(epoch, uptimeS);
    if (!altered?.fix) return altered;
    const { fix, health } = altered;
    const harmed = uptimeS < given.startS + harmS;
    const satellites = harmed
      ? fix.satellites && Math.max(4, Math.round(fix.satellites * satelliteShare))
      : fix.satellites;
    const worse = (value: number | null): number | null => value && value * (harmed ? accuracyFactor : 1);
    const frontEnds = health?.frontEnds.map((path) => ({
      ...path,
      noiseLevel: path.noiseLevel && path.noiseLevel * noiseFactor,
    }));
    return newEpoch({
      ...altered,
      fix: newFix({ ...fix, satellites, hdop: worse(fix.hdop), horizontalAccuracyM: worse(fix.horizontalAccuracyM) }),
      health: health && { ...health, frontEnds: frontEnds ?? [] },
    });
  }
  return { ...given, alter };
}

/** The fix darts off, swings and comes to rest, as it does when the signals that it rests on change. */
function swing(random: Random): Profile {
  const [speedMps, fadeS, turnRadps] = [random.uniform(1.5, 8), random.uniform(0.7, 2.5), random.uniform(0.3, 1.5)];
  return (sinceS) => {
    const amplitudeMps = speedMps * Math.exp(-sinceS / fadeS);
    const [sine, cosine] = [Math.sin(turnRadps * sinceS), Math.cos(turnRadps * sinceS)];
    return [(amplitudeMps * sine) / turnRadps, amplitudeMps * (cosine - sine / (turnRadps * fadeS))];
  };
}

function glitch(aim: Aim, random: Random): FlightAttack {
  const swung = spoof('glitch', aim, swing(random));
  return random.uniform() < 0.6 ? withReception(swung, 1, Number.POSITIVE_INFINITY, random) : swung;
}

const noiseRise = (random: Random): number => random.uniform(1.25, 2);

/** A spoofer that overpowers the receiver: power enters the band, satellites go, and come back with the fix elsewhere. */
function takeover(aim: Aim, random: Random): FlightAttack {
  const [sizeM, speedMps, swung] = [random.pick([0, random.uniform(3, 40)]), random.uniform(0, 4), swing(random)];
  const led = spoof('takeover', aim, (sinceS) => [
    sizeM + speedMps * sinceS + swung(sinceS)[0],
    speedMps + swung(sinceS)[1],
  ]);
  return withReception(led, noiseRise(random), random.uniform(1.5, 6), random);
}

/** Power in the band with the fix left where it is: a camera, or a jammer, which is no spoofer. */
function interference(aim: Aim, random: Random): FlightAttack {
  const still = spoof('interference', aim, () => [0, 0]);
  return withReception(still, noiseRise(random), random.pick([0, Number.POSITIVE_INFINITY]), random);
}

/** An attack counts once it has been at its full speed, or faster than wind changes, for long enough to be fitted. */
function spoofed(records: InputRecord[], given: FlightAttack): Take {
  const speedAt = (uptimeS: number): number =>
    Math.hypot(given.errorAt(uptimeS).northMps, given.errorAt(uptimeS).eastMps);
  function labelAt({ uptimeS }: Frame): number {
    if (uptimeS === null || uptimeS < given.startS || uptimeS >= given.endS + 1) return clean;
    const wantedMps = Math.min(2 + 0.15 * (uptimeS - given.startS), speedAt(given.endS - 0.01));
    return uptimeS < given.endS && speedAt(uptimeS - 2.5) >= 0.99 * wantedMps ? attack : unscored;
  }
  return { records: injectFlight(records, given), labelAt };
}

function captured(records: InputRecord[], given: FlightAttack): Take {
  return { records: injectFlight(records, given), labelAt: labelsOf(given, clean, unscored) };
}

function innocent(records: InputRecord[], given: FlightAttack, unclearS: number): Take {
  const labelAt = ({ uptimeS }: Frame): number =>
    Math.abs((uptimeS ?? 0) - given.startS - unclearS / 2) < unclearS / 2 ? unscored : clean;
  return { records: injectFlight(records, given), labelAt };
}

/** Copies of stretches of a clean flight over other links, with attacks and with innocent events. `flyingS` are its uptimes in the air. */
export function* flightTakes(
  records: InputRecord[],
  flyingS: number[],
  cause: TrainingSettings['cause'],
  random: Random,
): Generator<Take> {
  const onsetsS = flyingS.slice(leadS, -2 * settlingS);
  const reportsNoise = records.some(({ epoch }) => epoch?.health?.frontEnds[0]?.noiseLevel);
  const hovers = !records.some(
    ({ sample }) => sample?.airspeedMps || (sample?.airframe ?? 'multirotor') !== 'multirotor',
  );
  const copies = onsetsS.length === 0 ? 0 : Math.min(60, 2 + Math.ceil(onsetsS.length / 16));
  for (let copy = 0; copy < copies; copy++) {
    const startS = random.pick(onsetsS) + random.uniform();
    const aim = { startS, endS: startS + random.uniform(15, 65), bearingDeg: random.uniform(0, 360) };
    const fromS = startS - random.uniform(leadS, 60);
    const recorded = records.filter(
      ({ uptimeS }) => uptimeS !== null && uptimeS > fromS && uptimeS < aim.endS + afterS,
    );
    const [stretch, draw] = [drawFeed(recorded, hovers, random), random.uniform()];
    if (draw < 0.07) yield innocent(stretch, glitch(aim, random), 3);
    else if (cause === 'jamming') {
      const jammed = jamming({ ...aim, fadeS: aim.endS - startS });
      yield { records: injectFlight(stretch, jammed), labelAt: labelsOf(jammed, clean, unscored) };
    } else if (draw < 0.12 && reportsNoise) yield innocent(stretch, interference(aim, random), 0);
    else if (draw < 0.24 && reportsNoise) yield captured(stretch, takeover(aim, random));
    else yield spoofed(stretch, driftFamilies[random.pick(trainedFamilies)](aim, random));
  }
}
