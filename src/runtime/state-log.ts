import { maxMessageBytes } from '../kafka/topics.ts';
import type { Channel, Outgoing, Place } from '../kafka/transport.ts';
import { restoreSnapshot, SavePace, type Snapshot, snapshotOf, unpack } from '../store/saved-state.ts';
import type { Task } from './task.ts';

/** The snapshots of `keys` keys lie between two offsets of the state topic, and hold all input before `input`. */
export interface Checkpoint {
  input: number;
  stateFrom: number;
  stateTo: number;
  keys: number;
}

/** A key's latest snapshot: the input that it holds, and where it lies. Null before its first. */
interface Turn {
  input: number;
  state: number | null;
  /** It has changed since, although no input came. */
  changed?: boolean;
}

type Found = Map<string, { input: number; state: number; open(): Snapshot | null }>;

const offsetBytes = 8;
/** V8 collects the whole heap for every 64 MB of buffers that outlast the young generation. */
const writeBytes = 2 ** 18;

function opener(bytes: Buffer, atOnce: boolean): () => Snapshot | null {
  return atOnce ? giving(unpack<Snapshot>(bytes)) : () => unpack<Snapshot>(bytes);
}

/** Apart from `opener`, whose closures would hold the bytes. */
function giving<Value>(value: Value): () => Value {
  return () => value;
}

/**
 * One task's snapshots in the state topic. Keys are saved in turn, each with the input offset that it has reached,
 * so a restore reads about one snapshot per key, and replays the input since the oldest of them.
 */
export class StateLog {
  readonly #task: Task;
  readonly #partition: number;
  readonly #keyPrefix: string;
  readonly #pace: SavePace;
  readonly #warn: (text: string) => void;
  /** Longest unsaved first. */
  readonly #turns = new Map<string, Turn>();
  /** The furthest input that a restored snapshot holds. */
  #horizon = 0;
  #stateTo = 0;

  constructor(task: Task, group: string, { topic, partition }: Place, periodS: number, warn: (text: string) => void) {
    this.#task = task;
    this.#partition = partition;
    this.#keyPrefix = `${group}/${topic}/${partition}/`;
    this.#pace = new SavePace(periodS);
    this.#warn = warn;
  }

  /** Without a checkpoint it reads the whole partition. False when a snapshot is damaged or missing. */
  async restore(channel: Channel, from: Checkpoint | null, inputEnd: () => Promise<number>): Promise<boolean> {
    if (from?.keys === 0) return true;
    const found = await this.#find(channel, from);
    const end = found.size > 0 ? await inputEnd() : 0;
    for (const [key, { input, state, open }] of found) {
      const snapshot = open();
      if (snapshot === null) {
        this.#warn(`the saved state of "${key}" is damaged; it starts without its baselines`);
        continue;
      }
      restoreSnapshot(this.#task.stages, snapshot);
      // An offset past the end belongs to an input topic that has since been made anew.
      const turn = { input: input > end ? 0 : input, state };
      this.#turns.set(key, turn);
      this.#horizon = Math.max(this.#horizon, turn.input);
      this.#stateTo = Math.max(this.#stateTo, state + 1);
    }
    const missing = (from?.keys ?? 0) - found.size;
    if (missing > 0) this.#warn(`the state topic lacks ${missing} snapshots; their devices start without baselines`);
    return missing <= 0 && this.#turns.size === found.size;
  }

  /** Whether a snapshot may hold input from this offset on. */
  isAhead(offset: number): boolean {
    return offset < this.#horizon;
  }

  holds(key: string, offset: number): boolean {
    return offset < (this.#turns.get(key)?.input ?? 0);
  }

  get keys(): number {
    return this.#turns.size;
  }

  knows(key: string): boolean {
    return this.#turns.has(key);
  }

  noteChange(key: string, position: number): void {
    this.noteInput(key, position);
    (this.#turns.get(key) as Turn).changed = true;
  }

  noteInput(key: string, offset: number): void {
    if (!this.#turns.has(key)) this.#turns.set(key, { input: offset, state: null });
  }

  checkpoint(position: number): Checkpoint {
    const checkpoint = { input: position, stateFrom: this.#stateTo, stateTo: this.#stateTo, keys: 0 };
    for (const { input, state } of this.#turns.values()) {
      checkpoint.input = Math.min(checkpoint.input, input);
      if (state === null) continue;
      checkpoint.stateFrom = Math.min(checkpoint.stateFrom, state);
      checkpoint.keys++;
    }
    return checkpoint;
  }

  /** Saves the keys whose turn has come. The outputs of all input before `position` must have been written. */
  async save(channel: Channel, position: number, elapsedS: number): Promise<void> {
    if (this.isAhead(position)) return;
    let due = this.#pace.due(this.#turns.size, elapsedS);
    let saved = new Map<string, Outgoing>();
    let bytes = 0;
    // A key that has been written moves to the end, and is passed over there.
    for (const [key, turn] of this.#turns) {
      if (due === 0) break;
      if ((turn.input >= position && !turn.changed) || this.#task.isSwollen?.(key)) continue;
      turn.changed = false;
      const value = snapshotOf(this.#task.stages, key, offsetBytes);
      if (value !== null && value.length > maxMessageBytes) {
        this.#warn(`the state of "${key}" is too large to save, so a restart will replay its input`);
        continue;
      }
      value?.writeBigUInt64BE(BigInt(position));
      saved.set(key, { topic: 'state', partition: this.#partition, key: this.#keyPrefix + key, value });
      [due, bytes] = [due - 1, bytes + (value?.length ?? 0)];
      if (bytes < writeBytes) continue;
      await this.#write(channel, saved, position);
      [saved, bytes] = [new Map(), 0];
    }
    if (saved.size > 0) await this.#write(channel, saved, position);
  }

  async #write(channel: Channel, saved: Map<string, Outgoing>, position: number): Promise<void> {
    const state = await channel.write([...saved.values()]);
    this.#stateTo = state + saved.size;
    for (const [key, { value }] of saved) {
      const { changed } = this.#turns.get(key) as Turn;
      this.#turns.delete(key);
      if (value !== null) this.#turns.set(key, { input: position, state, changed });
    }
  }

  async #find(channel: Channel, from: Checkpoint | null): Promise<Found> {
    const places = await channel.places('state');
    const place = places[this.#partition % places.length];
    const end = await channel.offsetOf(place, 'end');
    const found: Found = new Map();
    let offset = 0;
    if (from !== null && from.stateTo <= end) {
      await this.#gather(channel.read({ ...place, offset: from.stateFrom }, from.stateTo), found, true);
      // Other tasks share the partition, so the rest is read only if compaction has replaced a snapshot by a later one.
      if ([...found.values()].filter(({ input }) => input >= from.input).length >= from.keys) return found;
      offset = from.stateTo;
    }
    await this.#gather(channel.read({ ...place, offset }, end), found, false);
    return found;
  }

  /** Where few are replaced by later ones, they are opened `atOnce`, so that their bytes die young. */
  async #gather(batches: ReturnType<Channel['read']>, found: Found, atOnce: boolean): Promise<void> {
    for await (const messages of batches) {
      for (const { key: name, value, offset } of messages) {
        if (!name?.toString().startsWith(this.#keyPrefix)) continue;
        const key = name.toString().slice(this.#keyPrefix.length);
        const input = value === null || value.length < offsetBytes ? null : Number(value.readBigUInt64BE());
        // A replaced worker may have written an older snapshot after a newer one.
        if (input !== null && input < (found.get(key)?.input ?? 0)) continue;
        found.delete(key);
        if (value !== null && input !== null)
          found.set(key, { input, state: offset, open: opener(value.subarray(offsetBytes), atOnce) });
      }
    }
  }
}
