// Cost, bytes and latency of `fixwatch run` under a live fleet: [DEVICES] [SECONDS] [simulated|recorded|drones] [OPTION...].
import { quantile } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { type FleetName, fleetOf } from './kafka/fleets.ts';
import { liveFleet } from './kafka/live-fleet.ts';
import { totalOf } from './kafka/written.ts';
import { withKafka } from './support/kafka.ts';

export async function run([devices = '3000', seconds = '60', name = 'simulated', ...args]: string[]): Promise<void> {
  const { load, phases } = await fleetOf(name as FleetName, Number(devices), Number(seconds));
  await withKafka(async (newTopics) => {
    const figures = await liveFleet(await newTopics(), load, phases, ...args);
    const { devicesPerCore, residentMb, written, alertsMs, behindS } = figures;
    const rows = [...written].map(([topic, { plain, stored }]) => [topic, plain.toFixed(0), stored.toFixed(0)]);
    const totals = ['all', totalOf(written, 'plain').toFixed(0), totalOf(written, 'stored').toFixed(0)];
    console.log(table(['bytes per device-second', 'before compression', 'after'], [...rows, totals]), '\n');
    console.log(
      `${devicesPerCore.toFixed(0)} devices per core, ${residentMb.toFixed(0)} MB, ${behindS.toFixed(1)} s behind at the end`,
    );
    if (alertsMs.length === 0) return;
    const [median, high, most] = [0.5, 0.99, 1].map((share) => quantile(alertsMs, share).toFixed(0));
    console.log(`${alertsMs.length} alert lines, ms after their record: median ${median}, 99% ${high}, most ${most}`);
  });
}
