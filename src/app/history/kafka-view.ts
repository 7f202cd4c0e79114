import { slicesOf } from '../../avro/entries.ts';
import { type HistoryOptions, HistoryStore } from '../../history/history-store.ts';
import type { Query } from '../../history/query.ts';
import { dayMs } from '../../history/tables.ts';
import { addMessages, type ViewTopic } from '../../runtime/history-view.ts';
import type { Database } from '../../store/database.ts';
import type { Topology } from '../../topology/topology.ts';
import { commandPatienceS, connect, type KafkaOptions } from '../connect.ts';
import { wholeHistory } from './open.ts';

/** Builds in memory the part of the view that one query needs. */
export async function viewOfKafka(
  topology: Topology,
  options: KafkaOptions,
  topics: ViewTopic[],
  { device, fromMs, toMs }: Query,
  { needsSeries, jsonOf }: { needsSeries: boolean } & Pick<HistoryOptions, 'jsonOf'>,
): Promise<Database> {
  const { channel, wire } = await connect(topology, options, commandPatienceS);
  // The report looks up the time error of the days that its period cuts.
  const isAtAnEnd = (timeMs: number): boolean =>
    [fromMs, toMs].some((endMs) => endMs && Math.abs(timeMs - endMs) < dayMs);
  const store = new HistoryStore({
    ...wholeHistory,
    jsonOf,
    keepsSeries: (segment) => needsSeries || (segment.timeErrorS !== null && isAtAnEnd(segment.fromMs)),
  });
  const key = device === undefined ? null : Buffer.from(device);
  for (const topic of topics) {
    for (const place of await channel.places(topic)) {
      // Kafka gets a segment after its time, give or take the hosts' clocks.
      const at = topic === 'history' && fromMs !== undefined ? Math.max(0, Math.floor(fromMs - dayMs)) : 'start';
      for await (const messages of channel.read({ ...place, offset: await channel.offsetOf(place, at) })) {
        // An incident has a key of its own, and its members' names in its bytes.
        const own = messages.filter(
          (each) => key === null || (topic === 'alerts' ? each.value?.includes(key) : each.key?.equals(key)),
        );
        for (const slice of slicesOf(own)) {
          await addMessages(store, wire, topic, slice);
          store.commitIfFull();
        }
      }
    }
  }
  return store.finish();
}
