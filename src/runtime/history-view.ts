// The history as a view of the topics.
import { setTimeout as sleep } from 'node:timers/promises';
import { entriesOf } from '../avro/entries.ts';
import type { Wire } from '../avro/wire.ts';
import type { HistoryStore } from '../history/history-store.ts';
import type { Channel, Cursor, Message } from '../kafka/transport.ts';
import { latestPerKey } from './follow.ts';

export type ViewTopic = 'alerts' | 'history' | 'status';

const sliceMessages = 1000;
const gatherMs = 1000;

/** A status holds the segment that has not ended yet. */
export async function addMessages(
  store: HistoryStore,
  wire: Wire,
  topic: ViewTopic,
  messages: Message[],
): Promise<void> {
  const skip = (): void => {};
  if (topic === 'alerts') {
    for (const { record } of await entriesOf(wire, topic, messages, skip)) if (record) store.addLines([record]);
  } else if (topic === 'history') {
    for (const { record } of await entriesOf(wire, topic, messages, skip)) if (record) store.addSegment(record);
  } else {
    const entries = await entriesOf(wire, topic, latestPerKey(messages), skip);
    store.addStatuses(entries.flatMap(({ record }) => record ?? []));
  }
}

/** Reads the `history` topic from where the store stands. The console's own follower brings alerts and statuses. */
export class HistoryFollower {
  readonly #store: HistoryStore;
  readonly #channel: Channel;
  readonly #wire: Wire;
  readonly #fullName: string;
  #cursors: (Cursor<'history'> & { openedAt: number })[] | null = null;

  constructor(store: HistoryStore, channel: Channel, wire: Wire, fullName: string) {
    this.#store = store;
    this.#channel = channel;
    this.#wire = wire;
    this.#fullName = fullName;
  }

  unready(): string | null {
    const behind = this.#cursors?.some(({ offset, openedAt }) => offset < openedAt) ?? true;
    return behind ? `the console is still reading ${this.#fullName}; ask again` : null;
  }

  async run(stop: AbortSignal): Promise<void> {
    const [channel, store] = [this.#channel, this.#store];
    const cursors = [];
    for (const place of await channel.places('history')) {
      const openedAt = await channel.offsetOf(place, 'end');
      const saved = store.cursorOf(`${this.#fullName}-${place.partition}`) ?? Number.POSITIVE_INFINITY;
      // A topic that has been made anew is shorter than the saved place.
      const offset = Math.max(saved <= openedAt ? saved : 0, await channel.offsetOf(place, 'start'));
      cursors.push({ ...place, offset, openedAt });
    }
    this.#cursors = cursors;
    while (!stop.aborted) {
      let behind = false;
      for (const { partition, messages, next, end } of await channel.poll(cursors.map((cursor) => ({ ...cursor })))) {
        await this.#add(messages, stop);
        if (stop.aborted) break;
        if (next !== cursors[partition].offset) store.setCursor(`${this.#fullName}-${partition}`, next);
        cursors[partition].offset = next;
        behind ||= next < end;
      }
      if (!behind) await sleep(gatherMs, undefined, { signal: stop }).catch(() => {});
    }
    void channel.close();
  }

  /** It rests for as long as it works, since the same process may be judging devices. */
  async #add(messages: Message[], stop: AbortSignal): Promise<void> {
    const store = this.#store;
    for (let start = 0; start < messages.length && !stop.aborted; start += sliceMessages) {
      // The topic keeps what a full disk cannot take yet.
      while (store.problem !== null && !stop.aborted) await sleep(gatherMs);
      const startMs = performance.now();
      await addMessages(store, this.#wire, 'history', messages.slice(start, start + sliceMessages));
      store.commitIfFull();
      await sleep(performance.now() - startMs);
    }
  }
}
