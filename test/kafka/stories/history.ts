import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openMonitor } from '../../../src/app/live/monitor.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { playFleet } from '../../support/attacked-fleet.ts';
import { eventually, openDeployment } from '../../support/kafka.ts';
import { jsonLines, scratchFolder } from '../../support/pipeline.ts';

export function history(cluster) {
  it('the topics and a console that was killed give the history of `watch`', async () => {
    const deployment = await openDeployment(cluster.brokers);
    const [watched, view] = [scratchFolder(), scratchFolder()];
    const play = await playFleet(deployment);
    const monitor = await openMonitor({ topology: loadTopology(), stateFolder: watched });
    for (const records of play.seconds) monitor.process(structuredClone(records));
    await monitor.close();

    // Which device's status opens an incident depends on the order of the partitions, so `correlate` is left out.
    const start = () => deployment.start(['run', '--stage', 'chained,console', '--state', view, '--port', '0']);
    const first = start();
    await play.intoTheAttack();
    await first.signal('SIGKILL');
    const second = start();
    await play.expectSameLines();

    async function historyOf(...source) {
      const ask = async (...args) => (await deployment.command(['history', ...source, ...args])).stdout;
      const map = join(scratchFolder(), 'map.geojson');
      const [lines, trust, series] = await Promise.all([
        ask('--json'),
        ask('--json', '--trust', '--map', map),
        ask('--series', '--device', play.jammed[0], '--from', '2026-01-15'),
      ]);
      return {
        lines: jsonLines(lines).filter(({ scope }) => scope === 'device'),
        trust: JSON.parse(trust),
        series: JSON.parse(series),
        map: JSON.parse(readFileSync(map, 'utf8')),
      };
    }
    const expected = await historyOf('--state', watched);
    expect([expected.lines.length, expected.trust.devices.length]).toEqual([play.lines.length, 27]);
    await eventually(async () =>
      expect(JSON.parse((await second.get('/api/history/trust')).text)).toEqual(expected.trust),
    );
    expect(await historyOf()).toEqual(expected);
    expect(await historyOf('--state', view)).toEqual(expected);
  });
}
