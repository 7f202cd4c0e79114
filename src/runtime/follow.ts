import { setTimeout as sleep } from 'node:timers/promises';
import { type Entry, entriesOf, slicesOf } from '../avro/entries.ts';
import type { Wire } from '../avro/wire.ts';
import type { Outputs } from '../domain/outputs.ts';
import type { Alert, Status, TrackPoint } from '../domain/records.ts';
import { isOutdated, type StatusClocks } from '../fusion/correlation/troubled.ts';
import type { Channel, Cursor, Message } from '../kafka/transport.ts';
import type { EncodedStatus } from '../sinks/fleet.ts';

export interface FleetView {
  /** `earlier` is true for what was written before the view was opened. */
  show(outputs: Partial<Outputs>, earlier: boolean): void;
  keepEncoded(status: Status, encoded: EncodedStatus): void;
  forget(device: string): void;
}

type Followed = Cursor<'status' | 'alerts' | 'tracks'> & { openedAt: number; end: number };

/** People watch this, so a larger batch is worth more than a few milliseconds. */
const gatherMs = 200;

export function latestPerKey(messages: Message[]): Message[] {
  return [...new Map(messages.map((message) => [String(message.key), message])).values()];
}

/** Reads the whole fleet's statuses, alerts and tracks, outside any group, so that every console shows all of it. */
export class Follower {
  readonly #channel: Channel;
  readonly #wire: Wire;
  readonly #view: FleetView;
  readonly #clocks = new Map<string, StatusClocks>();
  readonly #decode = (bytes: Buffer): Status => this.#wire.decode('status', bytes);
  #cursors: Followed[] = [];

  constructor(channel: Channel, wire: Wire, view: FleetView) {
    this.#channel = channel;
    this.#wire = wire;
    this.#view = view;
  }

  unready(): string | null {
    const behind = this.#cursors.length === 0 || this.#cursors.some(({ offset, openedAt }) => offset < openedAt);
    return this.#channel.problem ?? (behind ? "the console is reading the fleet's status" : null);
  }

  lag(): { topic: string; partition: number; records: number }[] {
    return this.#cursors.map(({ topic, partition, offset, end }) => ({
      topic,
      partition,
      records: Math.max(0, end - offset),
    }));
  }

  async run(stop: AbortSignal): Promise<void> {
    const channel = this.#channel;
    const cursors: Followed[] = [];
    for (const topic of ['status', 'alerts', 'tracks'] as const) {
      for (const place of await channel.places(topic)) {
        const end = await channel.offsetOf(place, 'end');
        cursors.push({
          ...place,
          offset: topic === 'tracks' ? end : await channel.offsetOf(place, 'start'),
          openedAt: end,
          end,
        });
      }
    }
    this.#cursors = cursors;
    while (!stop.aborted) {
      for (const { topic, partition, messages, next, end } of await channel.poll(
        cursors.map((cursor) => ({ ...cursor })),
      )) {
        const cursor = cursors.find((each) => each.topic === topic && each.partition === partition) as Followed;
        const earlier = messages.filter(({ offset }) => offset < cursor.openedAt);
        await this.#show(topic, topic === 'status' ? latestPerKey(earlier) : earlier, true);
        await this.#show(topic, messages.slice(earlier.length), false);
        Object.assign(cursor, { offset: next, end });
      }
      if (cursors.every(({ offset, end }) => offset >= end)) await sleep(gatherMs);
    }
    void channel.close();
  }

  async #show(topic: Followed['topic'], messages: Message[], earlier: boolean): Promise<void> {
    for (const slice of slicesOf(messages)) await this.#showSlice(topic, slice, earlier);
  }

  async #showSlice(topic: Followed['topic'], messages: Message[], earlier: boolean): Promise<void> {
    const entries = await entriesOf(this.#wire, topic, messages, () => {});
    if (topic === 'status') {
      this.#showStatuses(entries as Entry<Status | null>[], earlier);
      const values = new Map(messages.map(({ offset, value }) => [offset, value as Buffer]));
      for (const { offset, record } of entries as Entry<Status | null>[])
        if (record !== null)
          this.#view.keepEncoded(record, { bytes: values.get(offset) as Buffer, decode: this.#decode });
    } else {
      const records = entries.flatMap(({ record }) => record ?? []);
      this.#view.show(
        topic === 'alerts' ? { alerts: records as Alert[] } : { tracks: records as TrackPoint[] },
        earlier,
      );
    }
  }

  #showStatuses(entries: Entry<Status | null>[], earlier: boolean): void {
    const statuses: Status[] = [];
    for (const { key, record } of entries) {
      if (record === null) {
        this.#view.show({ statuses: statuses.splice(0) }, earlier);
        this.#clocks.delete(key);
        this.#view.forget(key);
      } else if (!isOutdated(record, this.#clocks.get(key))) {
        this.#clocks.set(key, { timeS: record.timeS, receivedAtMs: record.receivedAtMs });
        statuses.push(record);
      }
    }
    this.#view.show({ statuses }, earlier);
  }
}
