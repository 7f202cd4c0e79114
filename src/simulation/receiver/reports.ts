import { moved } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import { type Fix, type Health, newFix, newFrontEnd, newHealth } from '../../domain/records.ts';
import type { Route } from './route.ts';
import { quickNormal, Wander } from './wander.ts';

/** Gives the receiver's fix at each call: the true position, with an error that wanders over minutes. */
export function fixReporter(route: Route, errorM: number, random: Random, stepS: number): (satellites: number) => Fix {
  const [north, east, up] = [1, 0.8, 2].map((share) => new Wander(random, share * errorM, 300, stepS));
  const speedErrorMps = 0.02 * errorM;
  const jitterM = (): number => 0.05 * errorM * quickNormal(random);
  return (satellites) => {
    const { latitudeDeg, longitudeDeg } = moved(route.point, north.next() + jitterM(), east.next() + jitterM());
    return newFix({
      latitudeDeg,
      longitudeDeg,
      altitudeM: route.altitudeM + up.next() + jitterM(),
      geoidSeparationM: 0,
      velNorthMps: route.velNorthMps + speedErrorMps * quickNormal(random),
      velEastMps: route.velEastMps + speedErrorMps * quickNormal(random),
      velDownMps: 2 * speedErrorMps * quickNormal(random),
      satellites,
      hdop: Math.round(300 / Math.sqrt(satellites)) / 100,
      horizontalAccuracyM: 1.5 * errorM,
      verticalAccuracyM: 2.5 * errorM,
      speedAccuracyMps: 5 * speedErrorMps,
    });
  };
}

/** Gives the front end's state at each call. Every installation has levels of its own, which follow the temperature. */
export function healthReporter(gain: 'percent' | 'db', bands: string[], random: Random, stepS: number): () => Health {
  const warmth = new Wander(random, 0.5, 5000, stepS);
  const levels = bands.map((band) => ({
    band,
    gain: random.uniform(35, 60),
    noise: random.uniform(60, 110),
    indicator: random.uniform(5, 40),
  }));
  return () => {
    const driftDb = warmth.next();
    const frontEnds = levels.map((level) => {
      const { band } = level;
      const reading = level.gain + driftDb + 0.15 * quickNormal(random);
      if (gain === 'db') return newFrontEnd({ band, agcDb: Math.round(reading) });
      return newFrontEnd({
        band,
        agcPercent: Math.round(10 * reading) / 10,
        noiseLevel: Math.round(level.noise + quickNormal(random)),
        jammingIndicator: Math.max(0, Math.round(level.indicator + 2 * quickNormal(random))),
      });
    });
    return newHealth({ frontEnds, jamming: 'clear', spoofing: 'clear', antenna: 'ok' });
  };
}
