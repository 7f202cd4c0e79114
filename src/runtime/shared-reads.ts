import { setImmediate as breathe } from 'node:timers/promises';
import type { Topic } from '../kafka/topics.ts';
import type { Channel, Cursor, Fetched, Outgoing } from '../kafka/transport.ts';

/** What a worker's step asks of Kafka. */
export type StepChannel = Pick<Channel, 'poll' | 'problem'> & { write(messages: Outgoing[]): Promise<unknown> };

/** In messages of one partition. One that is further from the others reads alone, so that it holds nobody up. */
const near = 500;
/** For a worker that has not come back for more. */
const patienceMs = 50;

/** The part of an answer from a later cursor on; none if the answer ends before that. */
function partFrom(fetched: Fetched, offset: number | undefined): Fetched[] {
  if (offset === fetched.offset) return [fetched];
  if (offset === undefined || offset > fetched.next) return [];
  return [{ ...fetched, offset, messages: fetched.messages.filter((message) => message.offset >= offset) }];
}

/**
 * Lets the workers of several groups on one topic fetch each message once, and write their results in one request.
 * They get the same message objects, so that those are also decoded once. Offsets and state stay each group's own.
 */
export class SharedReads {
  readonly #channel: Channel;
  /** Those that took part in the last round, and those that wait for the next. */
  #expected = new Set<Channel>();
  #waiting = new Map<Channel, { cursors: Cursor[]; answer(fetched: Promise<Fetched[]>): void }>();
  /** By partition: where the last round left off, and where the topic then ended. */
  readonly #reached = new Map<number, { next: number; end: number }>();
  #fetching = false;
  #timer: NodeJS.Timeout | undefined;
  #gathered: { messages: Outgoing[][]; written: Promise<unknown> } | null = null;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** For the worker whose channel is `own`. */
  join(own: Channel): StepChannel {
    const shared = this.#channel;
    return {
      poll: <T extends Topic>(cursors: Cursor<T>[]) => this.#poll(own, cursors) as Promise<Fetched<T>[]>,
      write: (messages) => this.#write(messages),
      get problem() {
        return own.problem ?? shared.problem;
      },
    };
  }

  close(): Promise<void> {
    return this.#channel.close();
  }

  #isNear({ partition, offset }: Cursor): boolean {
    const reached = this.#reached.get(partition);
    // Only a fetch of its own tells a worker that the log has become shorter than its offset.
    return reached === undefined || (Math.abs(offset - reached.next) <= near && offset <= reached.end);
  }

  #poll(own: Channel, cursors: Cursor[]): Promise<Fetched[]> {
    this.#expected.delete(own);
    if (!this.#fetching && this.#expected.size + this.#waiting.size === 0) this.#reached.clear();
    const joins = cursors.length > 0 && cursors.every((cursor) => this.#isNear(cursor));
    if (joins)
      for (const { partition, offset } of cursors)
        if (!this.#reached.has(partition)) this.#reached.set(partition, { next: offset, end: offset + near });
    const fetched = joins
      ? new Promise<Fetched[]>((answer) => this.#waiting.set(own, { cursors, answer }))
      : own.poll(cursors);
    this.#fetchIfDue();
    return fetched;
  }

  #fetchIfDue(): void {
    if (this.#fetching || this.#waiting.size === 0) return;
    if (this.#expected.size === 0) this.#fetch();
    else this.#timer ??= setTimeout(() => this.#fetch(), patienceMs);
  }

  #fetch(): void {
    clearTimeout(this.#timer);
    const members = this.#waiting;
    [this.#timer, this.#fetching, this.#waiting] = [undefined, true, new Map()];
    this.#expected = new Set(members.keys());
    const earliest = new Map<number, Cursor>();
    for (const cursor of [...members.values()].flatMap(({ cursors }) => cursors))
      if (cursor.offset < (earliest.get(cursor.partition)?.offset ?? Number.POSITIVE_INFINITY))
        earliest.set(cursor.partition, cursor);
    const round = this.#channel.poll([...earliest.values()], { kept: true }).finally(() => {
      this.#fetching = false;
      this.#fetchIfDue();
    });
    round.then(
      (all) => {
        for (const { partition, next, end } of all) this.#reached.set(partition, { next, end });
      },
      () => {},
    );
    for (const { cursors, answer } of members.values()) {
      const offsetIn = ({ partition }: Fetched) => cursors.find((cursor) => cursor.partition === partition)?.offset;
      answer(round.then((all) => all.flatMap((fetched) => partFrom(fetched, offsetIn(fetched)))));
    }
  }

  async #write(messages: Outgoing[]): Promise<unknown> {
    if (messages.length === 0) return;
    if (this.#gathered === null) {
      const lists: Outgoing[][] = [];
      const written = breathe().then(() => {
        this.#gathered = null;
        return this.#channel.write(lists.flat());
      });
      this.#gathered = { messages: lists, written };
    }
    this.#gathered.messages.push(messages);
    return this.#gathered.written;
  }
}
