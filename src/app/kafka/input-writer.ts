import { inputProblem } from '../../avro/entries.ts';
import type { InputRecord, Site } from '../../domain/records.ts';
import { partitionGuard } from '../../kafka/partition-counts.ts';
import { type InputTopic, inputTopicOf, inputTopics } from '../../kafka/topics.ts';
import type { Outgoing } from '../../kafka/transport.ts';
import { timeOutRecord } from '../../runtime/presence.ts';
import type { Send } from '../../store/buffered-sender.ts';
import type { Connection } from '../connect.ts';

const repeatSiteS = 60;

/** Repeats each live device's settings, so that neither a full buffer nor a replay from the middle lacks them. */
export function siteRepeater(): (record: InputRecord) => void {
  const sent = new Map<string, { site: Site; atS: number }>();
  return (record) => {
    const { device, monotonicS: atS } = record;
    const last = sent.get(device);
    if (last !== undefined && atS !== null && atS - last.atS >= repeatSiteS) record.site ??= last.site;
    if (record.site !== null) sent.set(device, { site: record.site, atS: atS ?? 0 });
  };
}

export function inputWriter(
  { transport, channel, wire }: Connection,
  reject: (device: string, reason: string) => void,
): Send {
  const topics = new Map<string, InputTopic>();
  const guard = partitionGuard(transport, channel);
  return async (records) => {
    await wire.publish(inputTopics);
    const messages: Outgoing[] = [];
    for (const record of records) {
      const key = record.device;
      const topic = inputTopicOf(record.kind);
      const before = topics.get(key);
      if (before !== topic) {
        // A listed device that had not appeared was reported silent as a receiver, and has turned out a vehicle.
        if (before) messages.push({ topic: before, key, value: wire.encode(before, timeOutRecord(key, 'end', 0)) });
        topics.set(key, topic);
      }
      try {
        const problem = inputProblem(record);
        if (problem === null) messages.push({ topic, key, value: wire.encode(topic, record) });
        else reject(key, problem);
      } catch {
        reject(key, 'a record does not fit the schema');
      }
    }
    await guard(inputTopics.filter((topic) => messages.some((message) => message.topic === topic)));
    await channel.write(messages);
  };
}
