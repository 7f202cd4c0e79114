import { setTimeout as sleep } from 'node:timers/promises';
import { Arena } from '../kafka/arena.ts';
import type { AvroTopic } from '../kafka/topics.ts';
import {
  type Assignment,
  type Channel,
  type Membership,
  nameOf,
  type Place,
  type Transport,
} from '../kafka/transport.ts';
import { Partition, type PartitionContext } from './partition.ts';
import type { SharedReads, StepChannel } from './shared-reads.ts';
import type { Role } from './task.ts';

export interface WorkerContext extends PartitionContext {
  transport: Transport;
  shared: SharedReads;
  /** Finish the step, save and leave. */
  stop: AbortSignal;
  /** Give up at once. */
  abandon: AbortSignal;
}

/** Requests cost more than records, so a worker that has caught up lets this much gather. */
const gatherMs = 50;
const commitEveryMs = 1000;
const stuckAfterMs = 300_000;

const isSame = (one: Place, other: Place): boolean => one.partition === other.partition && one.topic === other.topic;

/** One member of a role's consumer group. Each step reads, processes and writes before the next one reads. */
export class Worker {
  readonly role: Role;
  readonly #context: WorkerContext;
  readonly #channel: Channel;
  readonly #steps: StepChannel;
  readonly #saveEveryMs: number;
  readonly #partitions = new Map<string, Partition>();
  readonly #outputs = new Arena();
  #membership!: Membership;
  /** Assigned, and not yet restored. */
  #waiting: Partition[] = [];
  #step: Promise<void> = Promise.resolve();
  #failure: { error: unknown } | null = null;
  #committed = '';
  #steppedMs = performance.now();
  #savedMs = 0;
  #saves = 0;
  #committedMs = 0;

  constructor(role: Role, context: WorkerContext) {
    this.role = role;
    this.#context = context;
    this.#channel = context.transport.open(context.abandon);
    this.#steps = role.oneOfMany ? context.shared.join(this.#channel) : this.#channel;
    this.#saveEveryMs = Math.max(500, role.oneOfMany ? 250 * context.saveS : 0);
  }

  /** Until the context says stop. */
  async run(): Promise<void> {
    const { transport, wire, stop } = this.#context;
    await wire.publish([...this.role.writes, 'dead-letters']);
    this.#membership = transport.join(this.role.group, this.role.reads, {
      assigned: (assignment) => this.#adopt(assignment),
      handOver: async () => {
        await this.#step.catch(() => {});
        await this.#commit();
      },
      failed: (error) => {
        this.#failure = { error };
      },
    });
    // A sink that is down would hold its step for ever.
    if (this.role.outward) stop.addEventListener('abort', () => setTimeout(() => this.#abortAll(), 3000).unref());
    try {
      while (!stop.aborted) {
        if (this.#failure !== null) throw this.#failure.error;
        this.#step = this.#membership.holds() ? this.#work() : sleep(gatherMs);
        await this.#step;
        this.#steppedMs = performance.now();
      }
      await this.#saveAll();
    } finally {
      this.#abortAll();
      await this.#membership.leave();
      void this.#channel.close();
    }
  }

  /** Why its answers are not current, or null. */
  unready(): string | null {
    if (this.#steps.problem !== null) return this.#steps.problem;
    if (!this.#membership?.holds()) return `${this.role.group} is joining its group`;
    // A sink that is down is the sink's trouble, and shows as lag.
    const behind = [...this.#partitions.values()].some(({ current }) => !current) && !this.role.outward;
    return behind ? `${this.role.group} is restoring its state and catching up` : null;
  }

  /** Waiting for Kafka or a sink is not being stuck: a restart would not help. */
  stuck(): string | null {
    const waiting =
      this.role.outward !== undefined || this.#steps.problem !== null || this.#context.reader.problem !== null;
    return !waiting && performance.now() - this.#steppedMs > stuckAfterMs
      ? `${this.role.group} makes no progress`
      : null;
  }

  lag(): (Place & { records: number })[] {
    return this.#restored().map(({ place, lag }) => ({ ...place, records: lag }));
  }

  isRestoring(): boolean {
    return this.#waiting.length > 0;
  }

  #restored(): Partition[] {
    return [...this.#partitions.values()].filter((partition) => !this.#waiting.includes(partition));
  }

  #devicesHeld(): number {
    let count = 0;
    for (const { keys } of this.#partitions.values()) count += keys;
    return count;
  }

  #abortAll(): void {
    for (const partition of this.#partitions.values()) partition.lose();
  }

  #adopt({ places, unbroken }: Assignment): void {
    const names = places.map(nameOf);
    for (const [name, partition] of this.#partitions) {
      if (unbroken && names.includes(name)) continue;
      partition.lose();
      this.#partitions.delete(name);
    }
    this.#waiting = this.#waiting.filter(({ lost }) => !lost.aborted);
    for (const place of places.filter((each) => !this.#partitions.has(nameOf(each)))) {
      const partition = new Partition(
        this.role,
        place as Place<AvroTopic>,
        this.#context,
        () => this.#devicesHeld(),
        this.#outputs,
      );
      this.#partitions.set(nameOf(place), partition);
      this.#waiting.push(partition);
    }
    this.#context.notify(`${this.role.group} holds ${places.length} partitions`);
  }

  /** For a second at a time, so that the partitions already held go on. */
  async #restoreSome(): Promise<void> {
    for (const untilMs = performance.now() + 1000; this.#waiting.length > 0 && performance.now() < untilMs; ) {
      const [partition] = this.#waiting;
      await partition.restore(await this.#membership.committed(partition.place));
      this.#waiting = this.#waiting.filter((other) => other !== partition);
    }
  }

  async #work(): Promise<void> {
    const startMs = performance.now();
    await this.#restoreSome();
    const partitions = this.#restored();
    const cursors = partitions.map(({ cursor }) => cursor);
    const atOnce = this.#waiting.length > 0 || partitions.some(({ current }) => !current);
    for (const fetched of await this.#steps.poll(cursors, { atOnce })) {
      const partition = partitions.find(({ place }) => isSame(place, fetched)) as Partition;
      if (!this.#membership.holds() || partition.lost.aborted) continue;
      await partition.take(fetched).catch((error) => {
        if (!partition.lost.aborted) throw error;
      });
    }
    await this.#steps.write(partitions.flatMap((partition) => partition.takeOutgoing()));
    this.#outputs.reset();
    for (const partition of partitions) partition.noteWritten();

    const nowMs = performance.now();
    if (this.#membership.holds() && (this.role.outward || nowMs - this.#committedMs >= commitEveryMs))
      await this.#commit();
    if (this.#waiting.length === 0) await this.#saveDue();
    const restMs = startMs + gatherMs - performance.now();
    if (restMs > 1 && this.#waiting.length === 0 && partitions.every(({ lag }) => lag === 0)) await sleep(restMs);
  }

  /** The partitions take turns, so that no one step holds up the records for all their snapshots. */
  async #saveDue(): Promise<void> {
    const partitions = this.#restored();
    const count = Math.floor(partitions.length * Math.min(1, (performance.now() - this.#savedMs) / this.#saveEveryMs));
    if (count === 0 || !this.#membership.holds()) return;
    this.#savedMs = performance.now();
    const due = Array.from({ length: count }, () => partitions[this.#saves++ % partitions.length]);
    await Promise.all(due.map((partition) => partition.save(this.#channel, (2 * this.#saveEveryMs) / 1000)));
  }

  /** Committed partition by partition, so that what was saved counts even if time runs out. */
  async #saveAll(): Promise<void> {
    await this.#commit();
    for (const partition of this.#restored()) {
      if (!this.#membership.holds()) return;
      await partition.save(this.#channel, 'all');
      await this.#commit();
    }
  }

  async #commit(): Promise<void> {
    this.#committedMs = performance.now();
    const commits = this.#restored().map(({ commit }) => commit);
    const text = JSON.stringify(commits);
    if (commits.length > 0 && text !== this.#committed && (await this.#membership.commit(commits)))
      this.#committed = text;
  }
}
