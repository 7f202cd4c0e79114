// What keeping evidence costs `watch`, in CPU time and on disk: [receiver|vehicle] [DEVICES] [SECONDS].
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { openMonitor } from '../src/app/live/monitor.ts';
import type { DeviceKind } from '../src/domain/records.ts';
import { table } from '../src/domain/table.ts';
import { filesUnder } from '../src/topology/detection-settings.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { withFolder } from './support/files.ts';
import { fleetLoad, stepsOf } from './support/load.ts';
import { cpuSecondsOf } from './support/process.ts';

export async function run([kind = 'receiver', devices = '100', seconds = '595']: string[]): Promise<void> {
  const rows: (string | number)[][] = [];
  // The first run also warms up the compiler.
  for (const evidenceMb of [0, 1024, 0]) {
    await withFolder(async (stateFolder) => {
      const topology = loadTopology();
      topology.fleet.evidenceMb = evidenceMb;
      const monitor = await openMonitor({ topology, stateFolder });
      let cpuS = 0;
      for (const records of stepsOf(fleetLoad(kind as DeviceKind, Number(devices)), 0, Number(seconds)))
        cpuS += await cpuSecondsOf(() => void monitor.process(records));
      await monitor.close();
      const kept = filesUnder(stateFolder).filter((name) => name.startsWith('evidence/'));
      const bytes = kept.reduce((sum, name) => sum + statSync(join(stateFolder, name)).size, 0);
      const perDevice = (total: number): number => total / Number(devices);
      rows.push([
        evidenceMb,
        Math.round(perDevice(1e6 * cpuS) / Number(seconds)),
        perDevice(bytes / 2 ** 20).toFixed(2),
      ]);
    });
  }
  console.log(table(['evidenceMb', 'CPU µs per device-second', 'MB per device'], rows.slice(1)));
}
