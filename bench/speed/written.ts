// The bytes that a run adds to its topics.
import { allTopics, type Topic } from '../../src/kafka/topics.ts';
import type { Cursor, Message } from '../../src/kafka/transport.ts';
import type { Topics } from '../support/kafka.ts';

export type Ends = Cursor[];
/** `plain` are the keys and values; `stored` are the batches as the broker keeps them, compressed and with their headers. */
export type Written = Map<Topic, { plain: number; stored: number }>;

export async function endsOf({ channel }: Topics): Promise<Ends> {
  const present = await Promise.all(allTopics.map(async (topic) => ((await channel.exists(topic)) ? [topic] : [])));
  const places = (await Promise.all(present.flat().map((topic) => channel.places(topic)))).flat();
  return Promise.all(places.map(async (place) => ({ ...place, offset: await channel.offsetOf(place, 'end') })));
}

export async function writtenBetween({ channel }: Topics, from: Ends, to: Ends, per: number): Promise<Written> {
  const written: Written = new Map();
  const plainOf = (messages: Message[]): number =>
    messages.reduce((sum, { key, value }) => sum + (key?.length ?? 0) + (value?.length ?? 0), 0);
  for (const [index, start] of from.entries()) {
    for (const cursor = { ...start }; cursor.offset < to[index].offset; ) {
      for (const { messages, storedBytes, next } of await channel.poll([{ ...cursor }])) {
        const sum = written.get(cursor.topic) ?? { plain: 0, stored: 0 };
        const plain = plainOf(messages.filter(({ offset }) => offset < to[index].offset));
        sum.plain += plain / per;
        // The last answer reaches past the end.
        sum.stored += (storedBytes * plain) / plainOf(messages) / per || 0;
        written.set(cursor.topic, sum);
        cursor.offset = next;
      }
    }
  }
  return written;
}

export function totalOf(written: Written, form: 'plain' | 'stored'): number {
  return [...written.values()].reduce((sum, bytes) => sum + bytes[form], 0);
}
