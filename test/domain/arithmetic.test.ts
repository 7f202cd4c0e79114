import fc from 'fast-check';
import { expect, it } from 'vitest';
import { distanceM, fromEcef, moved, offsetFrom, toEcef } from '../../src/domain/geodesy.ts';
import { median } from '../../src/domain/statistics.ts';
import { formatTime, gpsSToUtcMs, parseTime, secondsPerWeek, utcMsToGpsS } from '../../src/domain/time.ts';

const holds = (...property) => fc.assert(fc.property(...property), { seed: 2 });
const within = (limit) => fc.double({ min: -limit, max: limit, noNaN: true });
const point = fc.record({ latitudeDeg: within(85), longitudeDeg: within(180) });

it('GPS week 2048 began 18 s before midnight UTC on 6 April 2019', () => {
  expect(formatTime(gpsSToUtcMs(2048 * secondsPerWeek))).toBe('2019-04-06T23:59:42.000Z');
});

it('times survive GPS time and text to the microsecond', () => {
  holds(fc.integer({ min: 4e14, max: 2e15 }), (us) => {
    expect(Math.abs(parseTime(formatTime(gpsSToUtcMs(utcMsToGpsS(us / 1000)))) - us / 1000)).toBeLessThan(1.1e-3);
  });
});

it('positions survive Earth-centred and local coordinates, also across the date line', () => {
  holds(point, within(500), within(500), (origin, northM, eastM) => {
    expect(distanceM(fromEcef(toEcef(origin, northM)), origin)).toBeLessThan(1e-4);
    expect(offsetFrom(origin, moved(origin, northM, eastM)).eastM).toBeCloseTo(eastM, 4);
    expect(distanceM(origin, moved(origin, northM, eastM))).toBeCloseTo(Math.hypot(northM, eastM), 0);
  });
});

it('the median is that of the sorted values', () => {
  holds(fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 1, maxLength: 400, size: 'max' }), (values) => {
    const sorted = values.toSorted((one, other) => one - other);
    expect(median(values)).toBeCloseTo((sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2);
  });
});

it('a day that the month lacks is no date', () => {
  for (const text of ['2026-02-29', '2026-02-30T08:00Z', '2026-04-31 12:00']) expect(parseTime(text)).toBeNaN();
  expect(parseTime('2028-02-29T23:30-01:00')).toBe(Date.UTC(2028, 2, 1, 0, 30));
});
