import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { distanceM, moved } from '../../src/domain/geodesy.ts';
import { defaultsOf } from '../../src/domain/parameters.ts';
import { newAlert, newEpoch, newFix, newSite, newStatus } from '../../src/domain/records.ts';
import { correlate, forgetDevice, startCorrelator } from '../../src/fusion/correlation/correlator.ts';
import { correlationParameters } from '../../src/fusion/correlation/rules.ts';
import { sightingsOf } from '../../src/fusion/correlation/troubled.ts';

const rules = defaultsOf(correlationParameters);
const origin = { latitudeDeg: 60, longitudeDeg: 179.99 };
const east = (eastM) => ({ ...moved(origin, 0, eastM), altitudeM: null });

function statusOf({ device, at, fromS = 10, toS = 60, cause = 'jamming', reports = at, site = {} }, timeS) {
  const severity = cause === 'jamming' ? 'warning' : 'critical';
  const line = { id: device, revision: 0, state: 'firing', severity, cause, affects: ['signal'], devices: [device] };
  const alarmed = timeS >= fromS && timeS < toS;
  return newStatus({
    device,
    kind: 'receiver',
    site: newSite(site),
    timeS,
    intervalS: 1,
    trust: { position: 'trusted', time: 'trusted', signal: 'trusted' },
    alert: alarmed && cause ? newAlert({ ...line, timeS: fromS, onsetS: fromS, summary: '', evidence: [] }) : null,
    votes: [],
    epoch: newEpoch({ fix: at && newFix(alarmed ? reports : at) }),
    trustedPosition: at,
  });
}

const statusesOf = (devices) =>
  Array.from({ length: 60 }, (_, step) => devices.map((device) => statusOf(device, 5 * step))).flat();
function linesOf(statuses, state = startCorrelator()) {
  return statuses.flatMap((status) => correlate(state, status, rules));
}
const row = (count, stepM, more = {}) =>
  Array.from({ length: count }, (_, index) => ({ device: `d${index}`, at: east(index * stepM), ...more }));
const incidents = (devices) => linesOf(statusesOf(devices));

describe('fleet correlation', () => {
  it('joins neighbours across the date line into one incident, placed by their trusted positions', () => {
    const [opened, resolved, ...more] = incidents(row(5, 1000, { reports: east(900_000), cause: 'spoofing' }));
    expect(opened).toMatchObject({
      scope: 'area',
      state: 'firing',
      cause: 'spoofing',
      timeS: 15,
      onsetS: 10,
      devices: ['d0', 'd1', 'd2', 'd3', 'd4'],
    });
    expect(distanceM(opened.area, east(2000))).toBeLessThan(10);
    expect(opened.area.radiusM).toBeCloseTo(2000, -1);
    expect(resolved).toMatchObject({ id: opened.id, revision: 1, state: 'resolved', timeS: 60, onsetS: 10 });
    expect(more).toEqual([]);
  });

  it('leaves two neighbours, and attacks at distant sites, to their own alerts', () => {
    expect(incidents(row(2, 1000))).toEqual([]);
    expect(incidents(row(6, 300_000))).toEqual([]);
  });

  it('adds a latecomer to the open incident, and merges two that it bridges', () => {
    const beyond = row(3, 100).map(({ device }, index) => ({ device: `far-${device}`, at: east(40_000 + index) }));
    const lines = incidents([...row(3, 100), ...beyond, { device: 'bridge', at: east(20_000), fromS: 30 }]);
    const [west, far] = lines;
    expect(lines.map(({ id, state, devices }) => [id, state, devices.length])).toEqual([
      [west.id, 'firing', 3],
      [far.id, 'firing', 3],
      [west.id, 'firing', 7],
      [far.id, 'resolved', 3],
      [west.id, 'resolved', 7],
    ]);
  });

  it('calls the same fault at distant sites a constellation incident, unless it began at different times', () => {
    const sites = row(4, 300_000, { cause: 'time_fault', toS: 280 });
    expect(incidents(sites)[0]).toMatchObject({
      scope: 'constellation',
      cause: 'time_fault',
      area: null,
      devices: ['d0', 'd1', 'd2', 'd3'],
    });
    expect(incidents(sites.map((site, index) => ({ ...site, fromS: 10 + 70 * index })))).toEqual([]);
  });

  it('takes two devices known to be apart that report one position for spoofing, even with no alarm of their own', () => {
    const pair = row(2, 60_000, { cause: null, reports: east(-5000) }).map((device) => ({
      ...device,
      site: { surveyed: device.at },
    }));
    expect(incidents(pair)[0]).toMatchObject({
      cause: 'spoofing',
      severity: 'critical',
      evidence: [{ check: 'same-position' }],
    });
    expect(incidents(row(2, 5, { cause: 'position_fault', reports: east(-5000) }))).toEqual([]);
  });

  it('counts the receivers of one site once', () => {
    expect(incidents(row(3, 5, { site: { name: 'substation' } }))).toEqual([]);
    expect(incidents(row(3, 5000, { site: { name: 'north' } }))).not.toEqual([]);
  });

  it('groups devices without a position by their site', () => {
    expect(incidents(row(3, 0, { at: null, site: { name: 'cellar' } }))[0]).toMatchObject({
      site: 'cellar',
      area: null,
    });
  });

  it('is not reopened by outdated statuses, and ends when its members are retired', () => {
    const statuses = statusesOf(row(3, 100));
    const state = startCorrelator();
    expect(linesOf([...statuses, ...statuses.slice(0, 20)], state)).toEqual(linesOf(statuses));
    const lasting = startCorrelator();
    linesOf(statuses.slice(0, 20), lasting);
    expect(['d0', 'd1'].flatMap((device) => forgetDevice(lasting, device))).toMatchObject([{ state: 'resolved' }]);
  });

  it('closes every incident that it opens, and says the same from sightings and across a restore', () => {
    const device = fc.record({
      at: fc.integer({ min: 0, max: 40 }).map((step) => east(step * step * 500)),
      fromS: fc.integer({ min: 0, max: 100 }),
      toS: fc.integer({ min: 0, max: 250 }),
      cause: fc.constantFrom('jamming', 'time_fault'),
    });
    const property = fc.property(fc.array(device, { maxLength: 20, size: 'max' }), fc.nat(600), (devices, cut) => {
      const statuses = statusesOf(devices.map((each, index) => ({ ...each, device: `d${index}` })));
      const lines = linesOf(statuses);
      expect([...new Map(lines.map((line) => [line.id, line.state])).values()]).not.toContain('firing');
      const sightings = sightingsOf(
        statuses,
        statuses.map(({ device }) => ({ devices: [device] })),
      );
      const state = startCorrelator();
      expect([
        ...linesOf(sightings.slice(0, cut), state),
        ...linesOf(sightings.slice(cut), structuredClone(state)),
      ]).toEqual(lines);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
