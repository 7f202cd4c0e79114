import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openMonitor } from '../../../src/app/live/monitor.ts';
import { newSite } from '../../../src/domain/records.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateFleet } from '../../../src/simulation/fleet.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../../src/sources/stamper.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { eventually, openDeployment } from '../../support/kafka.ts';
import { jsonLines, scratchFolder } from '../../support/pipeline.ts';
import { asAdmin } from './mishaps.ts';
import { alarmed } from './operating.ts';

export function history(cluster) {
  it('the topics, and a console that was killed, give the history of `watch`', async () => {
    const fleet = simulateFleet({ receivers: 3, drones: 1, attacksFromS: 70 });
    const stamper = new Stamper('fleet', fleet.siteOf);
    const [before, after] = [80, 200].map((timeS) => fleet.until(timeS).map((record) => stamper.stamp(record)));
    const [watched, view] = [scratchFolder(), scratchFolder()];
    const monitor = await openMonitor({ topology: loadTopology(), stateFolder: watched });
    monitor.process(structuredClone([...before, ...after]));
    await monitor.close();

    const deployment = await openDeployment(cluster.brokers);
    // Which status opens an incident depends on the order in which partitions are read, so `correlate` is left out.
    const start = () => deployment.start(['run', '--stage', 'chained,console', '--state', view, '--port', '0']);
    const first = start();
    await deployment.send(before);
    await eventually(async () => expect(JSON.parse((await first.get('/api/history')).text).lines[0]).toBeDefined());
    await first.signal('SIGKILL');
    await deployment.send(after);
    const second = start();

    async function historyOf(...source) {
      const ask = async (...args) => (await deployment.command(['history', ...source, ...args])).stdout;
      const map = join(scratchFolder(), 'map.geojson');
      const [lines, trust, series] = await Promise.all([
        ask('--json'),
        ask('--json', '--trust', '--map', map),
        ask('--series', '--device', 'drone-1', '--from', '2026-01-15'),
      ]);
      return {
        lines: jsonLines(lines).filter(({ scope }) => scope === 'device'),
        trust: JSON.parse(trust),
        series: JSON.parse(series),
        map: JSON.parse(readFileSync(map, 'utf8')),
      };
    }
    const expected = await historyOf('--state', watched);
    expect(new Set(expected.lines.flatMap(({ devices }) => devices)).size).toBe(4);
    await eventually(async () =>
      expect(JSON.parse((await second.get('/api/history/trust')).text)).toEqual(expected.trust),
    );
    expect(await historyOf()).toEqual(expected);
    expect(await historyOf('--state', view)).toEqual(expected);
  });

  it.each([1, 3])('an area incident is that of `watch`, with %i partitions', async (partitions) => {
    const stamper = new Stamper('fleet', () => newSite({ fixed: true }));
    const feeds = [0, 1, 2, 3].map((seed) => {
      const position = { latitudeDeg: 52 + seed / 100, longitudeDeg: 21, altitudeM: 100 };
      const clean = simulateReceiver({ device: `mast-${seed}`, seed, position, profile: 'nmea', durationS: 240 });
      return [...injectAttack(clean, { kind: 'jamming', startS: 70, endS: 110, size: 15 })];
    });
    const records = feeds[0].flatMap((_, index) => feeds.map((feed) => stamper.stamp(feed[index])));
    const parts = [records.slice(0, 4 * 100), records.slice(4 * 100)];
    const watched = scratchFolder();
    const monitor = await openMonitor({ topology: loadTopology(), stateFolder: watched });
    monitor.process(structuredClone(records));
    await monitor.close();

    const deployment = await openDeployment(cluster.brokers, {}, partitions);
    const incidentsOf = async (...source) =>
      jsonLines((await deployment.command(['history', '--json', ...source])).stdout).filter(
        ({ scope }) => scope !== 'device',
      );
    const expected = await incidentsOf('--state', watched);
    expect(expected.at(-1)).toMatchObject({ scope: 'area', state: 'resolved', devices: { length: 4 } });
    deployment.worker('chained,correlate');
    await deployment.send(parts[0]);
    await eventually(async () => expect((await incidentsOf()).some(({ devices }) => devices.length === 4)).toBe(true));
    await deployment.send(parts[1]);
    await eventually(async () => expect((await incidentsOf()).some(({ state }) => state === 'resolved')).toBe(true));
    const found = await incidentsOf();
    if (partitions === 1) expect(found).toEqual(expected);
    // The order in which partitions are read decides which status opens it, and so its id and its revisions.
    const { cause, severity, devices, affects, area } = expected.at(-1);
    expect(new Set(found.map(({ id }) => id)).size).toBe(1);
    expect(found.find(({ state }) => state === 'resolved')).toMatchObject({
      cause,
      severity,
      devices,
      affects,
      area: { latitudeDeg: expect.closeTo(area.latitudeDeg, 4), radiusM: expect.closeTo(area.radiusM, -1) },
    });
  });

  it('the topics of version 0.1.0, which have no `history`, still give alerts and their history', async () => {
    const deployment = await openDeployment(cluster.brokers);
    await asAdmin(deployment, (admin) => admin.deleteTopics({ topics: [`${deployment.prefix}.history`] }));
    await eventually(async () => expect(await deployment.channel.exists('history')).toBe(false));
    await deployment.send(movedAntenna());
    const worker = deployment.worker();
    await alarmed(deployment);
    expect(worker.stderr).toMatch(/no topic .*history.*fixwatch topics/);
    expect(jsonLines((await deployment.command(['history', '--json'])).stdout)[0].devices).toEqual(['roof']);
  });
}
