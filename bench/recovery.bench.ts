// How long a chained worker takes to have a fleet's state back and be current: [RECEIVERS].
import { mean } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import type { Channel } from '../src/kafka/transport.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { catchUp, withKafka } from './support/kafka.ts';
import { fleetLoad, stepsOf } from './support/load.ts';
import { spentCells, spentHeader } from './support/process.ts';

const sampledMessages = 400;

async function messageKb(channel: Channel, topic: 'observables' | 'status' | 'state'): Promise<string> {
  const place = { topic, partition: 0 };
  const offset = Math.max(0, (await channel.offsetOf(place, 'end')) - sampledMessages);
  const sizes: number[] = [];
  for await (const messages of channel.read({ ...place, offset }))
    sizes.push(...messages.map(({ value }) => value?.length ?? 0));
  return (mean(sizes) / 1000).toFixed(1);
}

export async function run([devices = '5000']: string[]): Promise<void> {
  const load = fleetLoad('receiver', Number(devices));
  const stages: [name: string, seconds: number][] = [
    ['new devices', 60],
    ['after a clean stop', 0],
    // Snapshots are spread evenly over the period, so a crash leaves half a period per device to replay.
    ['as after a crash', loadTopology().fleet.saveS / 2],
  ];
  await withKafka(async (newTopics) => {
    const topics = await newTopics();
    const rows = [];
    let sentS = 0;
    for (const [name, seconds] of stages) {
      for (const step of stepsOf(load, sentS, sentS + seconds)) await topics.send(step);
      sentS += seconds;
      rows.push([name, seconds, ...spentCells(await catchUp(topics, '--stage', 'chained'))]);
    }
    console.log(table([`${devices} receivers`, 'seconds of input', ...spentHeader], rows), '\n');
    for (const topic of ['observables', 'status', 'state'] as const)
      console.log(`${topic}: ${await messageKb(topics.channel, topic)} KB a message, before compression`);
  });
}
