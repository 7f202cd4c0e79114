import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openMonitor } from '../../../src/app/live/monitor.ts';
import { simulateFleet } from '../../../src/simulation/fleet.ts';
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
