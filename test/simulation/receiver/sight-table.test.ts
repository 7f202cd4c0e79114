import { expect, it } from 'vitest';
import { toEcef } from '../../../src/domain/geodesy.ts';
import { sightOf } from '../../../src/navigation/orbit.ts';
import { broadcastAt } from '../../../src/simulation/receiver/constellation.ts';
import { sightTable } from '../../../src/simulation/receiver/sight-table.ts';

it('follows every orbit to a millimetre, also across a jump in time', () => {
  const antennaM = toEcef({ latitudeDeg: 48, longitudeDeg: 11 }, 500);
  const startS = 1_452_000_003;
  for (const ephemeris of broadcastAt(startS)) {
    const table = sightTable(ephemeris, antennaM);
    for (const sinceS of [0, 7.1, 17, 29, 45, 3000]) {
      const [tabled, exact] = [table(startS + sinceS), sightOf(ephemeris, startS + sinceS, antennaM)];
      expect(Math.abs(tabled.rangeM - exact.rangeM)).toBeLessThan(1e-3);
      expect(tabled.rangeRateMps).toBeCloseTo(exact.rangeRateMps, 5);
      expect(tabled.direction).toEqual(exact.direction.map((part) => expect.closeTo(part, 8)));
    }
  }
});
