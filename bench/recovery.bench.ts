// `npm run bench -- recovery [DEVICES]`: how long a chained worker takes to have a fleet's state back and be current.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBrokers } from '../scripts/broker/start.ts';
import { connect } from '../src/app/kafka/connect.ts';
import { inputWriter } from '../src/app/kafka/input-writer.ts';
import { packageFile } from '../src/domain/package-files.ts';
import { simulateFleet } from '../src/simulation/fleet.ts';
import { loadTopology } from '../src/topology/topology.ts';

/** The fleet is copies of this many simulated receivers, since simulating costs more than judging. */
const originals = 40;
const warmUpS = 15;
const ticksPerS = 100;

interface Spent {
  wallS: number;
  cpuS: number;
}

function spentBy({ pid }: ChildProcessWithoutNullStreams): Spent {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ');
  return { wallS: performance.now() / 1000, cpuS: (Number(fields[13]) + Number(fields[14])) / ticksPerS };
}

/** From the assignment of its partitions until it is ready. It then stops, which saves every device. */
async function catchUp(where: string[], settleS: number): Promise<Spent & { peakMb: number }> {
  const worker = spawn(process.execPath, [
    packageFile('dist/fixwatch.js'),
    'run',
    '--stage',
    'chained',
    '--port',
    '0',
    ...where,
  ]);
  worker.stdout.resume();
  let log = '';
  while (!log.includes('holds')) log += (await once(worker.stderr, 'data'))[0];
  worker.stderr.pipe(process.stderr);
  const start = spentBy(worker);
  while (
    !(await fetch(`${log.match(/http:\S+/)}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ))
  )
    await sleep(200);
  const end = spentBy(worker);
  const peakMb = Number(readFileSync(`/proc/${worker.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)?.[1]) / 1024;
  // A stop has 20 s, so on a busy machine the regular saving must do part of the work.
  await sleep(1000 * settleS);
  worker.kill('SIGTERM');
  await once(worker, 'exit');
  return { wallS: end.wallS - start.wallS, cpuS: end.cpuS - start.cpuS, peakMb };
}

export async function run([count = '5000']: string[]): Promise<void> {
  const devices = Number(count);
  const topology = loadTopology();
  const cluster = await startBrokers();
  const options = { brokers: cluster.brokers.join(), prefix: `bench-${Date.now()}` };
  const where = ['--brokers', options.brokers, '--prefix', options.prefix];
  const connection = await connect(topology, options);
  const { channel } = connection;
  await connection.transport.createTopics(12);
  const send = inputWriter(connection, console.error);
  const fleet = simulateFleet({ receivers: originals, drones: 0, attacksFromS: Number.POSITIVE_INFINITY });
  let sentS = 0;

  async function measure(name: string, seconds: number): Promise<void> {
    for (const endS = sentS + seconds; sentS < endS; sentS++) {
      const records = fleet.until(sentS);
      const copy = (number: number) => {
        const record = records[number % records.length];
        return {
          ...record,
          device: `mast-${number}`,
          session: 'bench',
          sequence: sentS,
          site: sentS === 0 ? fleet.siteOf(record.device) : null,
        };
      };
      await send(Array.from({ length: devices }, (_, number) => copy(number)));
    }
    const { wallS, cpuS, peakMb } = await catchUp(where, sentS === warmUpS && seconds > 0 ? topology.fleet.saveS : 0);
    const rate = seconds > 0 ? `, ${Math.round((devices * seconds) / cpuS)} records per CPU-second` : '';
    console.log(`${name}: ${wallS.toFixed(1)} s, ${cpuS.toFixed(1)} CPU-seconds, ${Math.round(peakMb)} MB${rate}`);
  }

  async function printSize(topic: 'observables' | 'status' | 'state'): Promise<void> {
    const place = { topic, partition: 0 };
    const end = await channel.offsetOf(place, 'end');
    const sizes: number[] = [];
    for await (const messages of channel.read({ ...place, offset: Math.max(0, end - 400) }))
      sizes.push(...messages.map(({ value }) => value?.length ?? 0));
    console.log(
      `${topic}: ${Math.round(sizes.reduce((sum, bytes) => sum + bytes, 0) / sizes.length)} bytes a message, uncompressed`,
    );
  }

  try {
    await measure(`${devices} new devices, ${warmUpS} s of records`, warmUpS);
    await measure('recovery after a clean stop', 0);
    // Snapshots are spread evenly over the period, so a crash leaves half a period per device to replay.
    await measure('recovery with as much to replay as after a crash', topology.fleet.saveS / 2);
    for (const topic of ['observables', 'status', 'state'] as const) await printSize(topic);
  } finally {
    await channel.close();
    await cluster.stop();
  }
}
