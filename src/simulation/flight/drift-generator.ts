import type { Random } from '../../domain/random.ts';
import { type Epoch, newEpoch, newFix } from '../../domain/records.ts';
import { type Aimed, drift, type FlightAttack, type Profile, spoof } from './attacks.ts';

/** The position drifts and the reported velocity does not. */
export function positionOnly(given: FlightAttack): FlightAttack {
  function alter(epoch: Epoch, uptimeS: number): Epoch {
    const shifted = given.alter(epoch, uptimeS)?.fix;
    if (!shifted || epoch.fix === null) return epoch;
    const { latitudeDeg, longitudeDeg } = shifted;
    return newEpoch({ ...epoch, fix: newFix({ ...epoch.fix, latitudeDeg, longitudeDeg }) });
  }
  return { ...given, name: 'drift of the position alone', alter };
}

const integrationS = 0.1;

/** The error that a false speed adds up to. */
function bySpeed(speedAt: (sinceS: number) => number): Profile {
  const distancesM = [0];
  return (sinceS) => {
    const whole = Math.floor(sinceS / integrationS);
    for (let step = distancesM.length - 1; step < whole; step++)
      distancesM.push(distancesM[step] + integrationS * speedAt((step + 0.5) * integrationS));
    return [distancesM[whole] + (sinceS - whole * integrationS) * speedAt(sinceS), speedAt(sinceS)];
  };
}

const speedMps = (random: Random): number => (random.uniform() < 0.65 ? random.uniform(2.6, 4) : random.uniform(4, 9));

/** Ways to lead a fix away with no jump, each at a random size. */
export const driftFamilies: Record<string, (aim: Aimed, random: Random) => FlightAttack> = {
  sudden: (aim, random) => drift({ ...aim, speedMps: speedMps(random) }),
  eased(aim, random) {
    const easeS = random.uniform(1, 6);
    return drift({ ...aim, easeS, speedMps: Math.max(speedMps(random), 0.8 * easeS) });
  },
  pull(aim, random) {
    const [accelMps2, topMps] = [random.uniform(0.35, 1), random.uniform(8, 40)];
    return drift({ ...aim, speedMps: topMps, easeS: topMps / accelMps2 });
  },
  'position-alone': (aim, random) => positionOnly(drift({ ...aim, speedMps: speedMps(random) })),
  stairs(aim, random) {
    const [riseMps, everyS] = [random.uniform(1.2, 2), random.uniform(2, 4)];
    return spoof(
      'stairs of speed',
      aim,
      bySpeed((sinceS) => riseMps * Math.ceil(sinceS / everyS)),
    );
  },
  growing(aim, random) {
    const jerkMps3 = random.uniform(0.05, 0.15);
    return spoof(
      'growing pull',
      aim,
      bySpeed((sinceS) => Math.min((jerkMps3 * sinceS ** 2) / 2, 30)),
    );
  },
  weave(aim, random) {
    const [peakMps, periodS] = [random.uniform(4, 8), random.uniform(15, 40)];
    return spoof(
      'weave',
      aim,
      bySpeed((sinceS) => peakMps * Math.sin((2 * Math.PI * sinceS) / periodS)),
    );
  },
};
