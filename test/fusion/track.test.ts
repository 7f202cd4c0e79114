import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { distanceM } from '../../src/domain/geodesy.ts';
import { newEpoch } from '../../src/domain/records.ts';
import { flyMonitored } from '../../src/evaluation/closed-loop.ts';
import { addToTrack } from '../../src/fusion/track.ts';
import { drift, injectFlight, outage, positionStep } from '../../src/simulation/flight/attacks.ts';
import { eastwardDrift, leaderFollowerGame, spoofedMission } from '../../src/simulation/flight/scenarios.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { alertsOf, fixwatch, scratchFolder } from '../support/pipeline.ts';

const pipeline = await compileTopology(loadTopology());
const flight = [...simulateFlight({ seed: 4, durationS: 90.1 })];
const truthAt = (timeS) => flight[10 * Math.round(5 * timeS)].sample.truth;
const errorOf = (point) => distanceM(point, truthAt(point.uptimeS));
const between = (track, fromS, toS) => track.filter(({ uptimeS }) => uptimeS > fromS - 0.05 && uptimeS < toS - 0.05);

async function trackOf(records) {
  const track = [];
  await alertsOf(records, {}, ({ tracks }) => {
    for (const point of tracks) addToTrack(track, point);
  });
  return track;
}

describe('the trusted track in an outage', () => {
  const everyRow = flight.map((record) =>
    record.uptimeS < 60 ? record : { ...record, gnssTimeMs: null, epoch: newEpoch({ fixLost: true }) },
  );

  it.each([
    ['says nothing', [...injectFlight(flight, outage({ startS: 60, silent: true }))]],
    ['reports no fix', [...injectFlight(flight, outage({ startS: 60 }))]],
    ['reports no fix with every IMU sample', everyRow],
  ])('goes on at the fix rate to the end when the receiver %s', async (_, records) => {
    const lost = between(await trackOf(records), 60, 90);
    expect(Math.abs(lost.length - 150)).toBeLessThan(3);
    expect(new Set(lost.map(({ source }) => source))).toEqual(new Set(['inertial']));
    expect(errorOf(lost.at(-1))).toBeLessThan(Math.min(30, lost.at(-1).uncertaintyM));
  });

  it('uses no later fix', async () => {
    const [returning, ending] = await Promise.all(
      [80, undefined].map((endS) => trackOf(injectFlight(flight, outage({ startS: 60, endS, silent: true })))),
    );
    expect(between(returning, 0, 79.8)).toEqual(between(ending, 0, 79.8));
    expect(returning.at(-1).source).toBe('gnss');
  });

  it('follows a line when there is no inertial data', async () => {
    const fixes = flight.filter(({ epoch }) => epoch).map((record) => ({ ...record, sample: null }));
    const lost = between(await trackOf(injectFlight(fixes, outage({ startS: 60 }))), 60, 63);
    expect(lost.map(({ source }) => source)).toEqual(Array(15).fill('lr'));
    expect(errorOf(lost.at(-1))).toBeLessThan(lost.at(-1).uncertaintyM);
  });
});

describe('the trusted track under spoofing', () => {
  it.each([positionStep({ startS: 60 }), drift({ startS: 60, easeS: 2 })])(
    'keeps no fix of a $name',
    async (attack) => {
      const track = await trackOf(injectFlight(flight, attack));
      const spoofed = between(track, 60.2, 90);
      expect(spoofed.filter(({ source }) => source === 'gnss')).toEqual([]);
      expect(spoofed).toHaveLength(149);
      expect(spoofed.filter((point) => errorOf(point) > point.uncertaintyM)).toEqual([]);
      expect(track.every((point, index) => index === 0 || point.timeS > track[index - 1].timeS)).toBe(true);
    },
  );

  it.each([eastwardDrift, leaderFollowerGame])(
    'comes with an alarm within seconds in the closed loop: %o',
    (scenarioOf) => {
      const scenario = scenarioOf(1);
      const { alerts } = flyMonitored(pipeline(), { ...scenario, durationS: 130 }, 'fix');
      const delayS = alerts.find(isAlarm).timeS - scenario.attacks[0].startS;
      expect(delayS).toBeGreaterThanOrEqual(-0.5);
      expect(delayS).toBeLessThan(5);
    },
  );

  it('brings a vehicle that steers by it near its goal', () => {
    const missOf = (steering) => {
      const { truth, waypoint } = flyMonitored(pipeline(), { ...spoofedMission(1), windMps: 1 }, steering).epochs.at(
        -1,
      ).sample;
      return distanceM(truth, waypoint);
    };
    expect(missOf('track')).toBeLessThan(missOf('fix') / 4);
  });
});

it('is written by scan --track from a telemetry file', () => {
  const [input, output] = ['flight.csv', 'track.csv'].map((name) => join(scratchFolder(), name));
  const rows = [...injectFlight(flight, outage({ startS: 60, silent: true }))].map(({ uptimeS, epoch, sample }) => {
    const { latitudeDeg, longitudeDeg, velNorthMps, velEastMps } = epoch?.fix ?? {};
    const imu = [...Object.values(sample.accelMps2), ...Object.values(sample.gyroRadps)];
    return [
      uptimeS,
      latitudeDeg,
      longitudeDeg,
      velNorthMps,
      velEastMps,
      ...imu,
      ...Object.values(sample.attitude ?? ['', '', '']),
    ];
  });
  const header =
    'uptime_s,latitude_deg,longitude_deg,vel_north_mps,vel_east_mps,accel_x_mps2,accel_y_mps2,accel_z_mps2,' +
    'gyro_x_radps,gyro_y_radps,gyro_z_radps,roll_deg,pitch_deg,yaw_deg';
  writeFileSync(input, [header, ...rows, ''].join('\n'));
  expect(fixwatch(['scan', '--track', output, input]).status).toBe(0);
  const [uptimeS, latitudeDeg, longitudeDeg] = readFileSync(output, 'utf8')
    .trim()
    .split('\n')
    .at(-1)
    .split(',')
    .map(Number);
  expect(uptimeS).toBeCloseTo(90, 0);
  expect(errorOf({ uptimeS, latitudeDeg, longitudeDeg })).toBeLessThan(30);
});
