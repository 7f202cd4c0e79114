import { expect, it } from 'vitest';
import { distanceM, speedOfLightMps, toEcef } from '../../../src/domain/geodesy.ts';
import { wavelengthM } from '../../../src/domain/signals.ts';
import { mean } from '../../../src/domain/statistics.ts';
import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { sightOf } from '../../../src/navigation/orbit.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';

const position = { latitudeDeg: -33.9, longitudeDeg: 151.2, altitudeM: 40 };
const run = (options) => [...simulateReceiver({ position, durationS: 10, ...options })];
const epochs = (options) => run(options).flatMap(({ epoch }) => epoch ?? []);

it('repeats for a seed, and differs between seeds', () => {
  expect(run({ seed: 5 })).toEqual(run({ seed: 5 }));
  expect(run({ seed: 5 })).not.toEqual(run({ seed: 6 }));
});

it('makes an endless run as it is asked for', () => {
  expect(
    simulateReceiver({ profile: 'nmea', durationS: Number.POSITIVE_INFINITY }).next().value.epoch.fix,
  ).not.toBeNull();
});

it('gives pseudoranges that fit its ephemerides, position and clock', () => {
  const records = run({ durationS: 1, profile: 'septentrio' });
  const { epoch, gnssTimeMs } = records.at(-1);
  const high = epoch.signals.filter(({ elevationDeg }) => elevationDeg > 20);
  expect(high.length).toBeGreaterThan(12);
  for (const { satellite, pseudorangeM } of high) {
    const { ephemeris } = records.find(({ navigation }) => navigation?.satellite === satellite).navigation;
    const sight = sightOf(ephemeris, utcMsToGpsS(gnssTimeMs) - epoch.clockBiasS, toEcef(position, 40));
    const atmosphereM = pseudorangeM - sight.rangeM - speedOfLightMps * (epoch.clockBiasS - sight.clockBiasS);
    expect(atmosphereM).toBeGreaterThan(2);
    expect(atmosphereM).toBeLessThan(15);
  }
});

it('keeps carrier and Doppler in step while it moves and while its ephemerides are renewed', () => {
  const all = epochs({ speedMps: 20, oscillator: 'tcxo', durationS: 60, startMs: Date.UTC(2026, 0, 15, 11, 59, 20) });
  const missesM = all.slice(1).map(({ signals: [now] }, index) => {
    const before = all[index].signals.find(({ satellite }) => satellite === now.satellite);
    return (
      Math.abs(now.carrierPhaseCycles - before.carrierPhaseCycles + (now.dopplerHz + before.dopplerHz) / 2) *
      wavelengthM(now)
    );
  });
  expect(Math.max(...missesM)).toBeLessThan(0.4);
  expect(distanceM(position, all.at(-1).fix)).toBeGreaterThan(300);
});

it('receives high satellites better than low ones', () => {
  const [{ signals }] = epochs();
  const level = (keep) => mean(signals.filter(({ elevationDeg }) => keep(elevationDeg)).map(({ cn0DbHz }) => cn0DbHz));
  expect(level((elevationDeg) => elevationDeg > 45) - level((elevationDeg) => elevationDeg < 25)).toBeGreaterThan(4);
});

it('keeps a resetting clock within half a millisecond, and flags each reset', () => {
  const all = epochs({ rateHz: 1 / 30, durationS: 15_000, profile: 'septentrio' });
  expect(Math.max(...all.map(({ clockBiasS }) => Math.abs(clockBiasS)))).toBeLessThan(5.001e-4);
  const stepped = all.slice(1).map(({ clockBiasS }, index) => Math.abs(clockBiasS - all[index].clockBiasS) > 9e-4);
  expect(stepped).toContain(true);
  expect(all.slice(1).map(({ clockReset }) => clockReset)).toEqual(stepped);
});

it('carries only what each kind of feed has', () => {
  expect(epochs({ profile: 'nmea' })[0]).toMatchObject({
    clockBiasS: null,
    health: null,
    signals: expect.arrayContaining([expect.objectContaining({ pseudorangeM: null })]),
  });
  expect(epochs({ profile: 'geodetic' })[0]).toMatchObject({ fix: null, stationPosition: position });
  const { glonassChannel: _, residualM: __, ...septentrio } = epochs({ profile: 'septentrio' })[0].signals[0];
  expect(Object.values(septentrio)).not.toContain(null);
});
