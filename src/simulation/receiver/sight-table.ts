import type { Ecef } from '../../domain/geodesy.ts';
import type { Ephemeris } from '../../domain/records.ts';
import { type Sight, sightOf } from '../../navigation/orbit.ts';

/** A cubic through knots this far apart follows a range to well under a millimetre. */
export const knotsEveryS = 20;

/** `sightOf` for an antenna at rest, interpolated: working out the orbit at every epoch is a third of a simulation's time. */
export function sightTable(ephemeris: Ephemeris, antennaM: Ecef): (gpsS: number) => Sight {
  const sightAt = (knot: number): Sight => sightOf(ephemeris, knot * knotsEveryS, antennaM);
  let current = Number.NaN;
  let knots: Sight[] = [];
  return (gpsS) => {
    const knot = Math.floor(gpsS / knotsEveryS);
    if (knot === current + 1) knots = [...knots.slice(1), sightAt(knot + 2)];
    else if (knot !== current) knots = [-1, 0, 1, 2].map((step) => sightAt(knot + step));
    current = knot;
    const part = (gpsS - knot * knotsEveryS) / knotsEveryS;
    const [a, b, c, d] = knots;
    // Lagrange's weights.
    const ofA = (-part * (part - 1) * (part - 2)) / 6;
    const ofB = ((part + 1) * (part - 1) * (part - 2)) / 2;
    const ofC = (-(part + 1) * part * (part - 2)) / 2;
    const ofD = ((part + 1) * part * (part - 1)) / 6;
    const blend = (atA: number, atB: number, atC: number, atD: number): number =>
      ofA * atA + ofB * atB + ofC * atC + ofD * atD;
    const along = (axis: number): number =>
      blend(a.direction[axis], b.direction[axis], c.direction[axis], d.direction[axis]);
    return {
      rangeM: blend(a.rangeM, b.rangeM, c.rangeM, d.rangeM),
      rangeRateMps: blend(a.rangeRateMps, b.rangeRateMps, c.rangeRateMps, d.rangeRateMps),
      direction: [along(0), along(1), along(2)],
      clockBiasS: blend(a.clockBiasS, b.clockBiasS, c.clockBiasS, d.clockBiasS),
      clockDriftSps: blend(a.clockDriftSps, b.clockDriftSps, c.clockDriftSps, d.clockDriftSps),
    };
  };
}
