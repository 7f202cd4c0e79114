import { moved } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import { type Epoch, type Frame, type InputRecord, newEpoch, newFix } from '../../domain/records.ts';
import { type Aimed, drift, type FlightAttack, injectFlight, jamming, spoof } from '../../simulation/flight/attacks.ts';
import { Wander } from '../../simulation/receiver/wander.ts';
import { attack, clean, unscored } from '../dataset.ts';
import type { TrainingSettings } from '../settings.ts';
import type { Take } from './series.ts';

/** An attack counts from this long after its onset. */
export const settlingS = 5;
/** The features need this much flight before an attack to know the vehicle. */
const leadS = 12;
const longestLeadS = 150;
const afterS = 12;

export function labelsOf({ startS, endS }: FlightAttack, before: number, after: number): (frame: Frame) => number {
  return ({ uptimeS }) => {
    if (uptimeS === null || uptimeS < startS) return before;
    if (uptimeS >= endS) return after;
    return uptimeS < startS + settlingS ? unscored : attack;
  };
}

/** The position drifts and the reported velocity does not. */
export function positionOnly(given: FlightAttack): FlightAttack {
  function alter(epoch: Epoch, uptimeS: number): Epoch {
    const shifted = given.alter(epoch, uptimeS)?.fix;
    if (!shifted || epoch.fix === null) return epoch;
    return newEpoch({
      ...epoch,
      fix: newFix({ ...epoch.fix, latitudeDeg: shifted.latitudeDeg, longitudeDeg: shifted.longitudeDeg }),
    });
  }
  return { ...given, name: 'drift of the position alone', alter };
}

/** Satellites go and the accuracy worsens. Foreign power raises the noise level too, and so can the vehicle's own. */
function withPoorReception(given: FlightAttack, noiseFactor: number, random: Random): FlightAttack {
  const [satelliteShare, accuracyFactor] = [random.uniform(0.4, 1), random.uniform(1, 4)];
  function alter(epoch: Epoch, uptimeS: number): Epoch | null {
    const altered = given.alter(epoch, uptimeS);
    if (!altered?.fix) return altered;
    const { fix, health } = altered;
    const satellites = fix.satellites && Math.max(4, Math.round(fix.satellites * satelliteShare));
    const worse = (value: number | null): number | null => value && value * accuracyFactor;
    const frontEnds =
      health?.frontEnds.map((path) => ({ ...path, noiseLevel: path.noiseLevel && path.noiseLevel * noiseFactor })) ??
      [];
    return newEpoch({
      ...altered,
      fix: newFix({ ...fix, satellites, hdop: worse(fix.hdop), horizontalAccuracyM: worse(fix.horizontalAccuracyM) }),
      health: health && { ...health, frontEnds },
    });
  }
  return { ...given, alter };
}

/** The fix darts off, swings and comes to rest, as it does with multipath or too few satellites. */
function glitch(aim: Required<Aimed>, random: Random): FlightAttack {
  const [speedMps, fadeS, turnRadps] = [random.uniform(1.5, 8), random.uniform(0.7, 4), random.uniform(0.3, 1.5)];
  const swing = spoof('glitch', aim, (sinceS) => {
    const amplitudeMps = speedMps * Math.exp(-sinceS / fadeS);
    const [sine, cosine] = [Math.sin(turnRadps * sinceS), Math.cos(turnRadps * sinceS)];
    return [(amplitudeMps * sine) / turnRadps, amplitudeMps * (cosine - sine / (turnRadps * fadeS))];
  });
  return random.uniform() < 0.6 ? withPoorReception(swing, random.pick([1, 1, 1.4]), random) : swing;
}

/** Many feeds carry no velocity, and stamp their fixes late by a varying time. */
function withoutVelocity(records: InputRecord[], random: Random): InputRecord[] {
  const jitterS = random.uniform(0, 0.03);
  return records.map((record) => {
    const fix = record.epoch?.fix;
    if (!fix) return record;
    const lateS = random.normal(0, jitterS);
    const place = moved(fix, lateS * (fix.velNorthMps ?? 0), lateS * (fix.velEastMps ?? 0));
    return {
      ...record,
      epoch: newEpoch({ ...record.epoch, fix: newFix({ ...fix, ...place, velNorthMps: null, velEastMps: null }) }),
    };
  });
}

/** Cheap receivers and barometers disagree by metres all flight long, which must not pass for the sign of a glitch. */
function withRestlessHeight(records: InputRecord[], random: Random): InputRecord[] {
  const [deviationM, memoryFixes] = [random.uniform(0.3, 3), random.uniform(20, 100)];
  const errorM = new Wander(random, deviationM, memoryFixes, 1);
  return records.map((record) => {
    const fix = record.epoch?.fix;
    if (!fix || fix.altitudeM === null) return record;
    return {
      ...record,
      epoch: newEpoch({ ...record.epoch, fix: newFix({ ...fix, altitudeM: fix.altitudeM + errorM.next() }) }),
    };
  });
}

/** Drifts that set in gradually are left to the inertial checks: to these features they look like a change of wind. */
function spoofed(
  records: InputRecord[],
  aim: Required<Aimed>,
  reportsNoise: boolean,
  before: number,
  random: Random,
): Take {
  const speedMps = random.uniform() < 0.7 ? random.uniform(2.6, 4) : random.uniform(4, 10);
  const whole = drift({ ...aim, speedMps });
  const consistent = random.uniform() < 0.85;
  let chosen = consistent ? whole : positionOnly(whole);
  if (reportsNoise && random.uniform() < 0.2) chosen = withPoorReception(chosen, random.uniform(1.15, 1.6), random);
  // A slip of the position takes some seconds to die away.
  return { records: injectFlight(records, chosen), labelAt: labelsOf(chosen, before, consistent ? clean : unscored) };
}

/** Copies of stretches of a clean flight, with attacks and with natural glitches. `flyingS` are its uptimes in the air. */
export function* flightTakes(
  records: InputRecord[],
  flyingS: number[],
  cause: TrainingSettings['cause'],
  random: Random,
): Generator<Take> {
  const onsetsS = flyingS.slice(leadS, -2 * settlingS);
  const reportsNoise = records.some(({ epoch }) => epoch?.health?.frontEnds[0]?.noiseLevel);
  const copies = onsetsS.length === 0 ? 0 : Math.min(24, 4 + Math.ceil(onsetsS.length / 30));
  for (let copy = 0; copy < copies; copy++) {
    const startS = random.pick(onsetsS) + random.uniform();
    const aim = { startS, endS: startS + random.uniform(15, 70), bearingDeg: random.uniform(0, 360) };
    const bare = copy % 3 === 1;
    const recorded = records.filter(
      ({ uptimeS }) => uptimeS !== null && uptimeS > startS - longestLeadS && uptimeS < aim.endS + afterS,
    );
    const restless = copy % 2 === 0;
    const fed = bare ? withoutVelocity(recorded, random) : recorded;
    const stretch = restless ? withRestlessHeight(fed, random) : fed;
    if (copy % 5 === 3) {
      yield {
        records: injectFlight(stretch, glitch(aim, random)),
        labelAt: ({ uptimeS }) => ((uptimeS ?? 0) < startS + settlingS ? unscored : clean),
      };
    } else if (cause === 'spoofing')
      yield spoofed(stretch, aim, reportsNoise, bare || restless ? clean : unscored, random);
    else {
      const jammed = jamming({ ...aim, fadeS: aim.endS - startS });
      yield { records: injectFlight(stretch, jammed), labelAt: labelsOf(jammed, unscored, unscored) };
    }
  }
}
