import fc from 'fast-check';
import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, it } from 'vitest';
import { normalize, pca, window } from '../../src/app/index.ts';
import { epochSets, signalSets } from '../../src/features/receiver/rows.ts';
import { flightSet, vehicleSet } from '../../src/features/vehicle/rows.ts';
import { drift, injectFlight } from '../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Dataset } from '../../src/training/dataset.ts';
import { seriesOf, startDevice } from '../../src/training/sources/series.ts';

const received = [...simulateReceiver({ profile: 'septentrio', durationS: 30 })];
const flown = [...simulateFlight({ durationS: 30 })];
const cases = [...signalSets, ...epochSets, flightSet, vehicleSet].map((set) => [
  set.name,
  set,
  set.kind === 'vehicle' ? flown : received,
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

it('a vote for a drift stands until the fix jumps back, and for 75 s at most', () => {
  const flight = [...simulateFlight({ durationS: 150 })];
  function lastStandsS(attacks) {
    const device = startDevice(flightSet);
    let lastS = null;
    function labelAt({ timeS }) {
      if (timeS > 55 && flightSet.stands(device.state, 55, timeS)) lastS = Math.round(timeS);
      return 0;
    }
    seriesOf(flightSet, { records: injectFlight(flight, ...attacks), labelAt }, '', false, device);
    return lastS;
  }
  expect(lastStandsS([])).toBeNull();
  expect(Math.abs(lastStandsS([drift({ startS: 50, endS: 90 })]) - 90)).toBeLessThanOrEqual(1);
  expect(Math.abs(lastStandsS([drift({ startS: 50 })]) - 130)).toBeLessThanOrEqual(1);
});

const through = (items, ...operators) => lastValueFrom(from(items).pipe(...operators, toArray()));
const valuesOf = (items) => items.map(({ values }) => values);

it("the library's operators prepare the rows of several devices, and pass all else on", async () => {
  const items = [
    { device: 'a', values: [3, 99, 10], note: 'kept' },
    { device: 'b', values: [5, 99, Number.NaN] },
    { device: 'a', values: null },
    { device: 'a', values: [1, 99, 14] },
  ].map(Object.freeze);
  const operators = [
    normalize({ width: 3, columns: [0, 2], means: [1, 10], deviations: [2, 2] }),
    pca([[0.6, 0.8]]),
    window(2),
  ];
  const prepared = await through(items, ...operators);
  expect(valuesOf(prepared)).toEqual(
    [[0.6, 0.6], [1.2, 1.2], null, [0.6, 1.6]].map((values) => values?.map(Math.fround) ?? null),
  );
  expect(prepared[0].note).toBe('kept');
  expect(await through(items, ...operators)).toEqual(prepared);
});

it('serving cuts the windows of training, also across a restart from saved state', async () => {
  const values = Float64Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  const dataset = new Dataset(null, ['a', 'b'], [{ recording: '', values, labels: [0, 0, 0, 0] }], []);
  const items = [0, 1, 2, 3].map((row) => ({ device: 'a', values: dataset.window(row) }));
  const kept = [];
  const before = await through(
    items.slice(0, 2),
    window(3, () => kept),
  );
  const restored = JSON.parse(JSON.stringify(kept));
  const served = valuesOf([
    ...before,
    ...(await through(
      items.slice(2),
      window(3, () => restored),
    )),
  ]);
  expect(served[1]).toEqual([1, 2, 1, 2, 3, 4]);
  expect(served).toEqual([0, 1, 2, 3].map((row) => dataset.window(row, 3)));
});
