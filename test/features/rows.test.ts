import fc from 'fast-check';
import { expect, it } from 'vitest';
import { slidingWindow } from '../../src/features/preprocessing.ts';
import { receiverSet, signalSets } from '../../src/features/receiver/rows.ts';
import { departure, newUsual } from '../../src/features/usual.ts';
import { vehicleSet } from '../../src/features/vehicle/rows.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Dataset } from '../../src/training/dataset.ts';
import { seriesOf } from '../../src/training/sources/series.ts';

const received = [...simulateReceiver({ profile: 'septentrio', durationS: 30 })];
const flown = [...simulateFlight({ durationS: 30 })];
const cases = [...signalSets, receiverSet, vehicleSet].map((set) => [
  set.name,
  set,
  set === vehicleSet ? flown : received,
]);
const rowsOf = (set, records) => seriesOf(set, { records, labelAt: () => 0 }, '', false).values;
const edited = (records, edit) => JSON.parse(JSON.stringify(records), edit);

it.each(cases)('%s rows are the same at another place, date, range and clock offset', (_, set, records) => {
  const shifts = {
    longitudeDeg: 40,
    gnssTimeMs: 8.64e9,
    pseudorangeM: 5000,
    carrierPhaseCycles: 1e5,
    clockBiasS: 1e-4,
  };
  const original = rowsOf(set, records);
  const moved = rowsOf(
    set,
    edited(records, (key, value) => (key in shifts && value !== null ? value + shifts[key] : value)),
  );
  expect(original.length).toBeGreaterThan(0);
  expect(Math.max(...original.map((value, index) => Math.abs(value - moved[index])))).toBeLessThan(1e-3);
});

const optional = `altitudeM velNorthMps satellites horizontalAccuracyM health pseudorangeM carrierPhaseCycles dopplerHz
  lockTimeS codeVarianceM2 clockDriftSps accelMps2 attitude yawDeg baroAltitudeM airborne`.split(/\s+/);

it.each(cases)('%s rows are finite whichever optional fields a feed lacks', (_, set, records) =>
  fc.assert(
    fc.property(fc.subarray(optional), (lacking) => {
      const rows = rowsOf(
        set,
        edited(records, (key, value) => (lacking.includes(key) ? null : value)),
      );
      expect(rows.every(Number.isFinite)).toBe(true);
    }),
    { seed: 1, numRuns: 10 },
  ),
);

it('a baseline stays frozen under a sudden change, and takes it for normal in the end', () => {
  const usual = newUsual();
  const departures = Array.from({ length: 1500 }, (_, second) => departure(usual, second < 100 ? 5 : 25, 1, 1));
  expect(departures[350]).toBe(20);
  expect(departures.at(-1)).toBeLessThan(1);
});

it('serving and training cut the same windows', () => {
  const values = Float64Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  const dataset = new Dataset(null, ['a', 'b'], [{ recording: '', values, labels: [0, 0, 0, 0] }], []);
  const step = slidingWindow(() => ({ window: 3 }));
  const state = step.start();
  const served = [0, 1, 2, 3].map((row) => step.apply(state, dataset.window(row), null));
  expect(served[1]).toEqual([1, 2, 1, 2, 3, 4]);
  expect(served).toEqual([0, 1, 2, 3].map((row) => dataset.window(row, 3)));
});
