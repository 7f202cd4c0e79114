// Receivers and drones per core in one process, and the state of each: [receiver|vehicle] [DEVICES] [SECONDS].
import type { DeviceKind } from '../src/domain/records.ts';
import { table } from '../src/domain/table.ts';
import { snapshotOf } from '../src/store/saved-state.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { fleetLoad, stepsOf } from './support/load.ts';
import { heldBytes } from './support/memory.ts';
import { cpuSecondsOf } from './support/process.ts';

/** Checks start once they have their baselines, and drones once they have taken off. */
const warmUpS = 60;
/** About as a Kafka worker slices its input. */
const batchRecords = { receiver: 48, vehicle: 768 };

async function measure(kind: DeviceKind, devices: number, seconds: number): Promise<(string | number)[]> {
  const pipeline = (await compileTopology(loadTopology()))();
  const load = fleetLoad(kind, devices);
  async function judge(fromS: number, toS: number): Promise<number> {
    let cpuS = 0;
    for (const records of stepsOf(load, fromS, toS)) {
      cpuS += await cpuSecondsOf(() => {
        for (let at = 0; at < records.length; at += batchRecords[kind])
          pipeline.process(records.slice(at, at + batchRecords[kind]));
      });
    }
    return cpuS;
  }
  await judge(0, warmUpS);
  const cpuS = await judge(warmUpS, warmUpS + seconds);
  const savedBytes = snapshotOf(pipeline.stages, `${kind}-0`)?.length ?? 0;
  const fullBytes = heldBytes();
  for (const { states } of pipeline.stages) states.clear();
  const stateBytes = (fullBytes - heldBytes()) / devices;
  return [
    kind,
    devices,
    Math.round((devices * seconds) / cpuS),
    ...[stateBytes, savedBytes].map((bytes) => (bytes / 1000).toFixed(0)),
  ];
}

export async function run([only, devices, seconds = '60']: string[]): Promise<void> {
  const fleets: [DeviceKind, number][] = only
    ? [[only as DeviceKind, Number(devices ?? 300)]]
    : [
        ['receiver', 300],
        ['receiver', 3000],
        ['vehicle', 100],
        ['vehicle', 1000],
      ];
  const rows = [];
  for (const [kind, size] of fleets) rows.push(await measure(kind, size, Number(seconds)));
  console.log(table(['kind', 'devices', 'device-seconds per CPU-second', 'KB in memory', 'KB saved'], rows));
}
