import { restoreSnapshot, SavePace, type Snapshot, snapshotOf, unpack } from './saved-state.ts';
import type { Task } from './task.ts';
import { maxMessageBytes } from './topics.ts';
import type { Channel, Outgoing, Place } from './transport.ts';

/** Reading the state topic from `state` and the input from `input` rebuilds a partition. */
export interface Checkpoint {
  input: number;
  state: number;
}

const offsetBytes = 8;

/**
 * One task's snapshots in the state topic. Keys are saved in turn, each with the input offset that it has reached,
 * so the checkpoint is that of the key saved longest ago, and a restore reads about one snapshot per key.
 */
export class StateLog {
  readonly #task: Task;
  readonly #partition: number;
  readonly #keyPrefix: string;
  readonly #pace: SavePace;
  readonly #warn: (text: string) => void;
  /** Oldest first. */
  readonly #turns = new Map<string, Checkpoint>();
  /** The input that each restored snapshot already holds, until the replay has passed them all. */
  readonly #restoredTo = new Map<string, number>();
  #horizon = 0;
  #stateOffset = 0;

  constructor(task: Task, group: string, { topic, partition }: Place, periodS: number, warn: (text: string) => void) {
    this.#task = task;
    this.#partition = partition;
    this.#keyPrefix = `${group}/${topic}/${partition}/`;
    this.#pace = new SavePace(periodS);
    this.#warn = warn;
  }

  async restore(channel: Channel, from: Checkpoint, inputEnd: () => Promise<number>): Promise<void> {
    const places = await channel.places('state');
    const place = places[this.#partition % places.length];
    const latest = new Map<string, { input: number; bytes: Buffer }>();
    this.#stateOffset = await channel.offsetOf(place, 'end');
    const offset = from.state <= this.#stateOffset ? from.state : 0;
    for await (const messages of channel.read({ ...place, offset }, this.#stateOffset)) {
      for (const { key: name, value } of messages) {
        if (!name?.toString().startsWith(this.#keyPrefix)) continue;
        const key = name.toString().slice(this.#keyPrefix.length);
        if (value === null || value.length < offsetBytes) {
          latest.delete(key);
          continue;
        }
        // A replaced worker may have written an older snapshot after a newer one.
        const input = Number(value.readBigUInt64BE());
        if (input >= (latest.get(key)?.input ?? 0))
          latest.set(key, { input, bytes: Buffer.from(value.subarray(offsetBytes)) });
      }
    }
    const end = latest.size > 0 ? await inputEnd() : 0;
    for (const [key, { input, bytes }] of latest) {
      const snapshot = unpack<Snapshot>(bytes);
      if (snapshot === null) {
        this.#warn(`the saved state of "${key}" is damaged; it starts without its baselines and alert`);
        continue;
      }
      restoreSnapshot(this.#task.stages, snapshot);
      this.#turns.set(key, { input: from.input, state: offset });
      // An offset past the end belongs to an input topic that has since been made anew.
      if (input > end) continue;
      this.#restoredTo.set(key, input);
      this.#horizon = Math.max(this.#horizon, input);
    }
  }

  /** Whether a snapshot may hold input from this offset on. */
  isAhead(offset: number): boolean {
    return offset < this.#horizon;
  }

  holds(key: string, offset: number): boolean {
    return offset < (this.#restoredTo.get(key) ?? 0);
  }

  noteInput(key: string, offset: number): void {
    if (!this.#turns.has(key)) this.#turns.set(key, { input: offset, state: this.#stateOffset });
  }

  checkpoint(position: number): Checkpoint {
    return this.#turns.values().next().value ?? { input: position, state: this.#stateOffset };
  }

  /** Saves the keys whose turn has come. The outputs of all input before `position` must have been written. */
  async save(channel: Channel, position: number, elapsedS: number): Promise<void> {
    if (this.isAhead(position)) return;
    this.#restoredTo.clear();
    const due = this.#pace.due(this.#turns.size, elapsedS);
    const header = Buffer.alloc(offsetBytes);
    header.writeBigUInt64BE(BigInt(position));
    const saved = new Map<string, Outgoing>();
    for (const [key, { input }] of this.#turns) {
      if (saved.size >= due || input >= position) break;
      if (this.#task.isSwollen?.(key)) continue;
      const bytes = snapshotOf(this.#task.stages, key);
      if (bytes !== null && bytes.length > maxMessageBytes) {
        this.#warn(`the state of "${key}" is too large to save, so a restart will replay its input`);
        continue;
      }
      saved.set(key, {
        topic: 'state',
        partition: this.#partition,
        key: this.#keyPrefix + key,
        value: bytes && Buffer.concat([header, bytes]),
      });
    }
    if (saved.size === 0) return;
    this.#stateOffset = await channel.write([...saved.values()]);
    for (const [key, { value }] of saved) {
      this.#turns.delete(key);
      if (value !== null) this.#turns.set(key, { input: position, state: this.#stateOffset });
    }
  }
}
