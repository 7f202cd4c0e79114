import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openMonitor } from '../../../src/app/live/monitor.ts';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { distanceM, moved } from '../../../src/domain/geodesy.ts';
import { Random } from '../../../src/domain/random.ts';
import { newInputRecord, newSite } from '../../../src/domain/records.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../../src/sources/stamper.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { eventually, launch } from '../../support/kafka.ts';
import { scratchFolder } from '../../support/pipeline.ts';

async function open(options = {}) {
  const monitor = await openMonitor({ topology: loadTopology(), ...options });
  onTestFinished(monitor.close);
  return monitor;
}

describe('the embedded monitor', () => {
  it('gives one area incident for the 50 of 1,000 devices that a jammer covers', async () => {
    const random = new Random(1);
    const jammer = { latitudeDeg: 52, longitudeDeg: 21 };
    const stamper = new Stamper('fleet', () => newSite({ fixed: true }));
    const fleet = Array.from({ length: 1000 }, (_, seed) => {
      const covered = seed % 20 === 0;
      const [rangeM, bearing] = [covered ? 200 * (seed / 20) : 12_000 + 200 * seed, random.normal(0, 10)];
      const position = { ...moved(jammer, rangeM * Math.cos(bearing), rangeM * Math.sin(bearing)), altitudeM: 100 };
      const device = `mast-${String(seed).padStart(3, '0')}`;
      const records = simulateReceiver({ device, seed, position, profile: 'nmea', durationS: 90 });
      return {
        device,
        covered,
        records: covered ? injectAttack(records, { kind: 'jamming', startS: 65 + (seed % 7), size: 15 }) : records,
      };
    });
    const monitor = await open();
    const lines = [];
    for (let timeS = 0; timeS < 90; timeS++) {
      lines.push(...monitor.process(fleet.map(({ records }) => stamper.stamp(records.next().value))).alerts);
    }
    const incident = lines.filter(({ scope }) => scope !== 'device');
    expect(new Set(incident.map(({ id }) => id)).size).toBe(1);
    const devices = fleet.filter(({ covered }) => covered).map(({ device }) => device);
    expect(incident.at(-1)).toMatchObject({ scope: 'area', state: 'firing', cause: 'jamming', devices });
    expect(distanceM(incident.at(-1).area, jammer)).toBeLessThan(3000);
    expect(incident.length).toBeLessThanOrEqual(4);
  });

  it('carries on after a restart exactly as if there had been none', async () => {
    const records = movedAntenna('../a/b', 160);
    const unbroken = (await open()).process(structuredClone(records));
    const stateFolder = join(scratchFolder(), 'state');
    const resumed = { alerts: [], statuses: [] };
    for (const [from, to] of [
      [0, 50],
      [50, 120],
      [120, 160],
    ]) {
      const monitor = await openMonitor({ topology: loadTopology(), stateFolder });
      const { alerts, statuses } = monitor.process(records.slice(from, to));
      resumed.alerts.push(...alerts);
      resumed.statuses.push(...statuses);
      await monitor.close();
    }
    expect(unbroken.alerts.some(isAlarm)).toBe(true);
    expect(resumed).toEqual({ alerts: unbroken.alerts, statuses: unbroken.statuses });
    expect(statSync(stateFolder).mode & 0o077).toBe(0);
  });

  it('closes an alarm on `fixwatch accept`', async () => {
    const stateFolder = scratchFolder();
    const lines = [];
    const topology = loadTopology();
    const monitor = await open({
      topology: { ...topology, fleet: { ...topology.fleet, saveS: 600 } },
      stateFolder,
      onAlert: (line) => lines.push(line),
    });
    monitor.process(movedAntenna());
    const [unknown, known] = ['cellar', 'roof'].map((device) => launch(['accept', device, '--state', stateFolder]));
    expect([await unknown.exited, await known.exited]).toEqual([2, 0]);
    expect(unknown.stderr).toContain('no device "cellar"');
    expect(lines).toMatchObject([{ state: 'resolved', summary: expect.stringContaining('accepted') }]);
  });

  it('says so when no watch is there to accept', async () => {
    const accept = launch(['accept', 'roof'], { XDG_STATE_HOME: scratchFolder(), FIXWATCH_KAFKA_BROKERS: undefined });
    expect(await accept.exited).toBe(2);
    expect(accept.stderr).toContain('no watch is running');
  });

  it('retires a device that stays away, although its silence is still reported', async () => {
    const lines = [];
    const topology = loadTopology();
    const monitor = await open({
      topology: { ...topology, fleet: { ...topology.fleet, retireS: 1 } },
      onAlert: (line) => lines.push(line),
    });
    monitor.process(movedAntenna('roof', 20));
    let sequence = 100;
    const silence = () =>
      monitor.process([newInputRecord({ device: 'roof', control: 'silence', sequence: sequence++ })]);
    await eventually(() => {
      silence();
      expect(lines).toMatchObject([{ cause: 'silent', state: 'resolved' }]);
    });
    expect(silence().statuses).toEqual([]);
  });

  it('never retires a device under alarm', async () => {
    const lines = [];
    const topology = loadTopology();
    const monitor = await open({
      topology: { ...topology, fleet: { ...topology.fleet, retireS: 1 } },
      onAlert: (line) => lines.push(line),
    });
    monitor.process([...movedAntenna('roof', 160), ...movedAntenna('cellar', 20)]);
    monitor.process([newInputRecord({ device: 'cellar', control: 'silence', sequence: 100 })]);
    await eventually(() => expect(lines).toMatchObject([{ devices: ['cellar'], state: 'resolved' }]));
    expect(monitor.isAlarmed('roof')).toBe(true);
  });
});
