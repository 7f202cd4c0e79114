// Memory of `watch`'s pipeline and console over simulated hours, with an attack every 10 minutes: [HOURS].
import { openMonitor } from '../src/app/live/monitor.ts';
import { table } from '../src/domain/table.ts';
import { simulateFleet } from '../src/simulation/fleet.ts';
import { Stamper } from '../src/sources/stamper.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { heldBytes } from './support/memory.ts';
import { cpuSecondsOf } from './support/process.ts';

const shownHours = [1, 2, 3, 6, 12, 18, 24];

export async function run([hours = '24']: string[]): Promise<void> {
  const fleet = simulateFleet({ receivers: 3, drones: 1 });
  const stamper = new Stamper('bench', fleet.siteOf);
  const monitor = await openMonitor({ topology: loadTopology(), port: 0 });
  const rows = [];
  let lines = 0;
  for (let hour = 1; hour <= Number(hours); hour++) {
    const cpuS = await cpuSecondsOf(() => {
      for (let timeS = 3600 * (hour - 1); timeS < 3600 * hour; timeS++)
        lines += monitor.process(fleet.until(timeS).map((record) => stamper.stamp(record))).alerts.length;
    });
    if (shownHours.includes(hour) || hour === Number(hours))
      rows.push([
        hour,
        lines,
        (heldBytes() / 1e6).toFixed(1),
        (process.memoryUsage.rss() / 1e6).toFixed(0),
        cpuS.toFixed(1),
      ]);
  }
  await monitor.close();
  console.log(table(['hour', 'alert lines so far', 'MB held', 'MB resident', 'CPU s in that hour'], rows));
}
