import { FixwatchError } from '../../domain/errors.ts';
import { recordToJson } from '../../formats/jsonl/write.ts';
import { roundS } from '../../simulation/fleet.ts';
import { loadTopology } from '../../topology/topology.ts';
import { stopSignal } from '../stop-signal.ts';
import { describeAlert, print } from '../terminal.ts';
import { type LiveFleetOptions, liveFleet } from './live-fleet.ts';
import { type Monitor, openMonitor } from './monitor.ts';

export interface DemoOptions extends LiveFleetOptions {
  topology: string;
  port?: number;
}

const usualPort = 9477;

async function openOnSomePort({ topology: name, port }: DemoOptions): Promise<Monitor> {
  const topology = loadTopology(name);
  try {
    return await openMonitor({ topology, port: port ?? usualPort });
  } catch (error) {
    if (port !== undefined || !(error instanceof FixwatchError) || error.code !== 'unavailable') throw error;
    return openMonitor({ topology, port: 0 });
  }
}

export async function demo(options: DemoOptions): Promise<void> {
  const monitor = await openOnSomePort(options);
  const { fleet, batches } = liveFleet(options, stopSignal());
  const kinds = [...new Set(fleet.attacks.map(({ name }) => name))].join(', ');
  await print(
    `Simulating ${options.receivers} receivers and ${options.drones} drones. Stop with Ctrl-C.\n` +
      `Attacks on ${fleet.attacks.length} of them begin now and return every ${roundS / 60} minutes: ${kinds}.\n` +
      `Console: ${monitor.reporter.url} (Prometheus metrics at /metrics)\n\n`,
  );
  for await (const batch of batches) {
    for (const alert of monitor.process(batch).alerts) await print(`${describeAlert(alert)}\n`);
  }
  await monitor.close();
}

/** Prints the demo's fleet as JSON Lines, for `watch -` or `ingest -`. */
export async function simulate(options: LiveFleetOptions): Promise<void> {
  for await (const batch of liveFleet(options, stopSignal()).batches) {
    await print(batch.map((record) => `${recordToJson(record)}\n`).join(''));
  }
}
