import { entriesOf } from '../../avro/entries.ts';
import { FixwatchError } from '../../domain/errors.ts';
import { type Request, recordOf } from '../../domain/planned-work.ts';
import { partitionGuard } from '../../kafka/partition-counts.ts';
import { inputTopicOf } from '../../kafka/topics.ts';
import type { Message } from '../../kafka/transport.ts';
import type { Topology } from '../../topology/topology.ts';
import { commandPatienceS, connect, type KafkaOptions } from '../connect.ts';

/** Writes a request into the device's own stream, so that it acts in order and again on every replay. */
export async function askKafka(request: Request, topology: Topology, options: KafkaOptions): Promise<void> {
  const { device } = request;
  const { transport, channel, wire } = await connect(topology, options, commandPatienceS);
  const key = Buffer.from(device);
  // A status has the partition number of its device's input, whichever partitioner put that there.
  let latest: { message: Message; partition: number } | undefined;
  for (const place of await channel.places('status')) {
    for await (const messages of channel.read({ ...place, offset: 0 })) {
      const message = messages.findLast((each) => each.key?.equals(key));
      if (message && message.timestampMs >= (latest?.message.timestampMs ?? 0))
        latest = { message, partition: place.partition };
    }
  }
  const [entry] = await entriesOf(wire, 'status', latest ? [latest.message] : [], () => {});
  if (!entry?.record)
    throw new FixwatchError('bad-argument', `the fleet has no device "${device}"; the console lists their ids`);
  const { kind } = entry.record;
  const topic = inputTopicOf(kind);
  await partitionGuard(transport, channel)([topic]);
  await wire.publish([topic]);
  const value = wire.encode(topic, recordOf(request, kind));
  await channel.write([{ topic, partition: latest?.partition, key: device, value }]);
}
