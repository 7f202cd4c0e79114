import { setImmediate as breathe } from 'node:timers/promises';
import { type Entry, entriesOf, slicesOf } from '../avro/entries.ts';
import type { Wire } from '../avro/wire.ts';
import { messageOf } from '../domain/errors.ts';
import { newDeadLetter } from '../domain/records.ts';
import type { Arena } from '../kafka/arena.ts';
import { type AvroTopic, inputTopics, type TopicRecords } from '../kafka/topics.ts';
import type { Channel, Commit, Cursor, Fetched, Message, Outgoing, Place } from '../kafka/transport.ts';
import { fleetKey } from '../store/saved-state.ts';
import { isAlarmed } from './open-alerts.ts';
import { retire, runsOf } from './retirement.ts';
import { type Checkpoint, StateLog } from './state-log.ts';
import type { Observe, Out, Role, Task } from './task.ts';
import { emitAlerts } from './tasks/verdicts.ts';

export interface PartitionContext {
  wire: Wire;
  /** For restores, which must not queue behind a poll. */
  reader: Channel;
  saveS: number;
  maxDevices: number;
  /** Topics that the cluster lacks, and without which monitoring goes on. */
  absentTopics?: Set<AvroTopic>;
  observe: Observe;
  notify(text: string): void;
  countReject(source: string, reason: string, count: number): void;
}

const maxDeadLetterBytes = 2 ** 20;
/** A partition that is behind saves less often, or its snapshots would keep it behind. */
const catchingUpPace = 0.1;
/** How far back a new outward group acts. */
const recentMs = 600_000;
/** How far an outward task looks beyond its position, in messages. */
const maxLookAhead = 100_000;

/** An offset that an operator has set carries no note. */
function checkpointOf(commit: Commit | null): Checkpoint | null {
  const numbers = /^input=(\d+) state=(\d+)-(\d+) keys=(\d+)$/.exec(commit?.note ?? '');
  if (numbers === null) return null;
  const [input, stateFrom, stateTo, keys] = numbers.slice(1).map(Number);
  return { input, stateFrom, stateTo, keys };
}

/** One task on one partition: its position, its saved state and the outputs that it has yet to write. */
export class Partition implements Out {
  readonly place: Place<AvroTopic>;
  readonly lost: AbortSignal;
  readonly observe: Observe;
  replaying = false;
  /** It has been read to its end at least once. */
  current = false;
  readonly #role: Role;
  readonly #context: PartitionContext;
  readonly #losing = new AbortController();
  /** Those of all the worker's partitions. */
  readonly #devicesHeld: () => number;
  /** The worker's, which holds the outputs until they are written. */
  readonly #arena: Arena;
  readonly #task: Task;
  readonly #log: StateLog;
  #outgoing: Outgoing[] = [];
  #position = 0;
  /** The outputs of all input before this have been written. */
  #written = 0;
  #end = 0;
  #lookedTo = 0;
  /** It has acted out of turn, which only a snapshot records. */
  #overtook = false;
  #tickedMs = performance.now();
  #savedMs = performance.now();

  constructor(role: Role, place: Place<AvroTopic>, context: PartitionContext, devicesHeld: () => number, arena: Arena) {
    this.place = place;
    this.lost = this.#losing.signal;
    this.observe = context.observe;
    this.#devicesHeld = devicesHeld;
    this.#arena = arena;
    this.#role = role;
    this.#context = context;
    this.#task = role.start(place, this);
    this.#log = new StateLog(this.#task, role.group, place, context.saveS, context.notify);
  }

  get cursor(): Cursor<AvroTopic> {
    return { ...this.place, offset: this.#position };
  }

  get keys(): number {
    return this.#log.keys;
  }

  get lag(): number {
    return Math.max(0, this.#end - this.#position);
  }

  /** The offset is what lag monitors expect; the note says how far before it a restore must begin. */
  get commit(): Commit {
    const { input, stateFrom, stateTo, keys } = this.#log.checkpoint(Math.min(this.#position, this.#written));
    return { ...this.place, offset: this.#written, note: `input=${input} state=${stateFrom}-${stateTo} keys=${keys}` };
  }

  async restore(commit: Commit | null): Promise<void> {
    const { reader } = this.#context;
    const from = checkpointOf(commit);
    const whole = await this.#log.restore(reader, from, () => reader.offsetOf(this.place, 'end'));
    this.#position = from?.input ?? commit?.offset ?? (await reader.offsetOf(this.place, 'start'));
    this.#written =
      commit?.offset ?? (this.#role.outward ? await reader.offsetOf(this.place, Date.now() - recentMs) : 0);
    if (!whole) await this.#task.recover?.((topic) => this.#writtenTo(topic));
  }

  lose(): void {
    this.#losing.abort();
  }

  noteChange(key: string): void {
    this.#log.noteChange(key, this.#position);
  }

  hasTopic(topic: AvroTopic): boolean {
    return !this.#context.absentTopics?.has(topic);
  }

  emit<T extends AvroTopic>(topic: T, key: string, record: TopicRecords[T] | null, byKey = false): void {
    // Alert lines go out again: under a changed topology, a replay may find one that the first run did not.
    if ((this.replaying && topic !== 'alerts') || !this.hasTopic(topic)) return;
    try {
      this.#outgoing.push({
        topic,
        partition: byKey ? undefined : this.place.partition,
        key,
        value: record && this.#arena.copyOf(this.#context.wire.encode(topic, record)),
      });
    } catch (error) {
      // One detector's malformed vote must not stop the fleet.
      this.#context.countReject(topic, 'record does not fit its schema', 1);
      this.#context.notify(`a record for ${topic} does not fit its schema: ${messageOf(error).slice(0, 200)}`);
    }
  }

  /** An outward task takes only the replayed messages and a few more, so that each of its acts can be committed. */
  async take({ messages, next, end }: Fetched): Promise<void> {
    this.#end = end;
    const firstOffset = messages[0]?.offset ?? next;
    if (messages.length === 0 && next !== this.#position) {
      if (Math.abs(next - this.#position) > 1)
        this.#context.notify(
          `${this.place.topic}-${this.place.partition} no longer holds offset ${this.#position}; going on at ${firstOffset}`,
        );
      if (next < this.#position) this.#written = next;
    }
    const taken = messages.length === 0 ? 0 : await this.#takeSome(messages);
    this.#position = taken < messages.length ? messages[taken].offset : next;
    if (this.#position < end) return;
    this.current = true;
    // Capped, so that the time of an outage or a backlog is not held against the devices.
    const elapsedS = Math.min(1, (performance.now() - this.#tickedMs) / 1000);
    if (elapsedS < 0.2) return;
    this.#tickedMs = performance.now();
    this.#task.tick?.(elapsedS);
  }

  takeOutgoing(): Outgoing[] {
    const outgoing = this.#outgoing;
    this.#outgoing = [];
    return outgoing;
  }

  noteWritten(): void {
    this.#written = Math.max(this.#written, this.#position);
  }

  /** Saves the share that has fallen due, counting at most `mostS` since the last time; or all. */
  async save(channel: Channel, mostS: number | 'all'): Promise<void> {
    const pace = this.current && this.lag === 0 ? 1 : catchingUpPace;
    const sinceS = (performance.now() - this.#savedMs) / 1000;
    const elapsedS = mostS === 'all' || this.#overtook ? Number.MAX_SAFE_INTEGER : pace * Math.min(mostS, sinceS);
    this.#savedMs = performance.now();
    this.#overtook = false;
    await this.#log.save(channel, this.#position, elapsedS);
  }

  /** Gives their number. */
  async #takeSome(messages: Message[]): Promise<number> {
    const replayed = messages.filter(({ offset }) => offset < this.#written);
    if (replayed.length > 0) await this.#process(replayed, true);
    const fresh = await this.#inTurn(messages.slice(replayed.length));
    await this.#process(fresh, false);
    return replayed.length + fresh.length;
  }

  async *#writtenTo<T extends AvroTopic>(topic: T): AsyncIterable<Entry<TopicRecords[T] | null>> {
    const { reader, wire } = this.#context;
    const places = await reader.places(topic);
    const from = { ...places[this.place.partition % places.length], offset: 0 };
    for await (const messages of reader.read(from, topic === this.place.topic ? this.#position : undefined))
      yield* await entriesOf(wire, topic, messages, () => {});
  }

  /** Of the waiting messages, those to process now: none if the task has something more urgent further on. */
  async #inTurn(waiting: Message[]): Promise<Message[]> {
    const count = this.#role.outward?.entriesPerCommit;
    if (count === undefined || waiting.length <= count) return waiting;
    const { reader, wire } = this.#context;
    const from = { ...this.place, offset: Math.max(this.#lookedTo, waiting[0].offset) };
    this.#lookedTo = Math.min(this.#end, waiting[0].offset + maxLookAhead);
    const ahead: Entry<unknown>[] = [];
    for await (const messages of reader.read(from, this.#lookedTo)) {
      for (const entry of await entriesOf(wire, from.topic, messages, () => {})) if (entry.record) ahead.push(entry);
    }
    if (!(await this.#task.overtake?.(ahead))) return waiting.slice(0, count);
    this.noteChange(fleetKey);
    this.#overtook = true;
    return [];
  }

  /** A replay has more room, so that it takes in again the devices that were not saved yet. */
  #hasRoomFor(device: string): boolean {
    const { maxDevices, countReject, notify } = this.#context;
    if (this.#log.knows(device) || this.#devicesHeld() < (this.replaying ? 2 : 1) * maxDevices) return true;
    countReject(this.place.topic, 'device limit', 1);
    notify(`this worker holds ${maxDevices} devices and skips new ones; add workers, or raise kafka.maxDevices`);
    return false;
  }

  async #process(all: Message[], replaying: boolean): Promise<void> {
    const { fleetWide, retiresIn = [] } = this.#role;
    const readsInput = (inputTopics as AvroTopic[]).includes(this.place.topic);
    for (const [index, slice] of slicesOf(all, this.#role.sliceBytes).entries()) {
      if (index > 0) await breathe();
      let messages = slice;
      if (this.#log.isAhead(messages[0].offset)) {
        messages = messages.filter(({ key, offset }) => !this.#log.holds(fleetWide ? fleetKey : String(key), offset));
      }
      this.replaying = replaying;
      const entries = await entriesOf(this.#context.wire, this.place.topic, messages, (message, reason) =>
        this.#bury(message, reason),
      );
      const taken = entries.filter(({ key, offset }) => {
        if (readsInput && !this.#hasRoomFor(key)) return false;
        this.#log.noteInput(fleetWide ? fleetKey : key, offset);
        return true;
      });
      for (const { entries: run, retired } of runsOf(this.#task.admit?.(taken) ?? taken)) {
        await this.#task.process(run);
        if (retired === null) continue;
        emitAlerts(retire(this.#task.stages, retired), this);
        if (!isAlarmed(this.#task.stages, retired)) for (const topic of retiresIn) this.emit(topic, retired, null);
      }
    }
    this.replaying = false;
  }

  #bury({ offset, key, value }: Message, reason: string): void {
    if (this.replaying) return;
    const { topic, partition } = this.place;
    const cut = (bytes: Buffer | null): Buffer | null => bytes?.subarray(0, maxDeadLetterBytes) ?? null;
    const letter = newDeadLetter({
      topic,
      partition,
      offset: String(offset),
      key: cut(key),
      value: cut(value),
      reason,
    });
    this.emit('dead-letters', `${topic}/${partition}/${offset}`, letter);
    this.#context.countReject(topic, 'dead letter', 1);
  }
}
