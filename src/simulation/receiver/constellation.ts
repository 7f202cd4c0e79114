import { earthRotationRadps, radPerDeg } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import { type Ephemeris, newEphemeris } from '../../domain/records.ts';
import { satelliteName } from '../../domain/signals.ts';
import { secondsPerWeek } from '../../domain/time.ts';
import { wrapRad } from '../../navigation/inertial/rotation.ts';

const designs = [
  { letter: 'G', planes: 6, perPlane: 5, sqrtA: 5153.6, tiltDeg: 55, eccentricity: 0.012, gravitation: 3.986005e14 },
  { letter: 'E', planes: 3, perPlane: 8, sqrtA: 5440.6, tiltDeg: 56, eccentricity: 4e-4, gravitation: 3.986004418e14 },
];
const referenceGpsS = 2400 * secondsPerWeek;
const omegaDotRadps = -7e-9;
export const ephemerisLastsS = 7200;

/** What every satellite broadcasts at a time. All simulated receivers share this sky, and issues join seamlessly. */
export function broadcastAt(gpsS: number): Ephemeris[] {
  const issue = Math.floor(gpsS / ephemerisLastsS) + 1;
  const toeGpsS = issue * ephemerisLastsS;
  const ageS = toeGpsS - referenceGpsS;
  const random = new Random(1);
  return designs.flatMap(({ letter, planes, perPlane, sqrtA, tiltDeg, eccentricity, gravitation }) =>
    Array.from({ length: planes * perPlane }, (_, index) => {
      const plane = index % planes;
      const phaseTurns = (Math.floor(index / planes) + plane / planes + random.uniform(-0.1, 0.1)) / perPlane;
      const omegaRad = random.uniform(-Math.PI, Math.PI);
      const nodeRad = (2 * Math.PI * plane) / planes + (omegaDotRadps - earthRotationRadps) * ageS;
      const af1Sps = random.uniform(-1e-12, 1e-12);
      return newEphemeris({
        satellite: satelliteName(letter, index + 1),
        toeGpsS,
        tocGpsS: toeGpsS,
        issueOfData: (issue + 37 * index) % 240,
        healthy: true,
        sqrtA,
        eccentricity: eccentricity * random.uniform(0.2, 1),
        i0Rad: (tiltDeg + random.uniform(-1, 1)) * radPerDeg,
        omega0Rad: wrapRad(nodeRad + earthRotationRadps * (toeGpsS % secondsPerWeek)),
        omegaRad,
        m0Rad: wrapRad(2 * Math.PI * phaseTurns - omegaRad + (Math.sqrt(gravitation) / sqrtA ** 3) * ageS),
        deltaNRadps: 0,
        omegaDotRadps,
        iDotRadps: 0,
        cucRad: 0,
        cusRad: 0,
        crcM: 0,
        crsM: 0,
        cicRad: 0,
        cisRad: 0,
        af0S: random.uniform(-3e-4, 3e-4) + af1Sps * ageS,
        af1Sps,
        af2Sps2: 0,
        groupDelayS: 0,
      });
    }),
  );
}
