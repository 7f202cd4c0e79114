// The state topic is compacted, and so forgets what a device's baselines were before an alarm. Checkpoints last as
// long as the input, and say from which offset it replays.
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Entry } from '../avro/entries.ts';
import type { InputRecord } from '../domain/records.ts';
import type { FramingState } from '../features/framing.ts';
import { elapsedOf, type Timeline } from '../features/timeline.ts';
import { maxMessageBytes } from '../kafka/topics.ts';
import { leadInS } from '../store/evidence/kept.ts';
import { type StatefulStage, snapshotOf } from '../store/saved-state.ts';
import type { Out } from './task.ts';

/** Under new settings, the first checkpoints are spread over this long. */
const takeOverS = 20;

/** Above 0 and up to 1, so that the snapshots of a fleet do not all fall due at once. */
export function shareOf(device: string): number {
  return ((Math.imul(crc32(device), 0x9e3779b1) >>> 22) + 1) / 1024;
}

/** The first stage is that of framing. */
function timelineIn([framing]: StatefulStage[], device: string): Timeline | undefined {
  return (framing.states.get(device) as FramingState | undefined)?.timeline;
}

export function elapsedIn(stages: StatefulStage[], device: string): number {
  const timeline = timelineIn(stages, device);
  return timeline ? elapsedOf(timeline) : 0;
}

/** When a device's next checkpoint is due, and at which offset that was settled. */
interface Turn {
  dueS: number;
  offset: number;
}

/**
 * The turns are saved, so that a worker which takes over under the same settings need not write a checkpoint of every
 * device while it catches up: the last one still replays.
 */
export class CheckpointWriter implements StatefulStage {
  readonly name = 'checkpoints';
  readonly fingerprint: string;
  readonly states = new Map<string, Turn>();
  readonly #stages: StatefulStage[];
  readonly #settings: string;
  readonly #out: Pick<Out, 'replaying' | 'emit'>;
  /** A checkpoint never follows another worker's, which may have got further than its commit says. */
  readonly #written = new WeakSet<Turn>();

  /** `settings` is a `DetectionSettings` as JSON. */
  constructor(stages: StatefulStage[], settings: string, out: Pick<Out, 'replaying' | 'emit'>) {
    [this.#stages, this.#settings, this.#out] = [stages, settings, out];
    const all = JSON.stringify([settings, stages.map(({ name, fingerprint }) => [name, fingerprint])]);
    this.fingerprint = createHash('sha256').update(all).digest('base64').slice(0, 16);
  }

  /** It must see each batch before the stages do. */
  take(entries: Entry<InputRecord>[]): void {
    if (this.#out.replaying) return;
    for (const entry of entries) {
      const { key: device, offset, record } = entry;
      if (record.peer || record.contradiction) continue;
      const elapsedS = elapsedIn(this.#stages, device);
      let turn = this.states.get(device);
      // The timeline or the input topic has begun anew.
      if (turn === undefined || elapsedS < turn.dueS - 2 * leadInS || offset < turn.offset) {
        turn = { dueS: elapsedS === 0 ? 0 : elapsedS + shareOf(device) * takeOverS, offset };
        this.states.set(device, turn);
      }
      if (elapsedS >= turn.dueS) this.#write(entry, turn, elapsedS);
    }
  }

  #write({ key: device, offset, record: { kind } }: Entry<InputRecord>, turn: Turn, elapsedS: number): void {
    const follows = this.#written.has(turn);
    this.#written.add(turn);
    [turn.dueS, turn.offset] = [elapsedS + (follows ? 1 : shareOf(device)) * leadInS, offset];
    const snapshot = snapshotOf(this.#stages, device);
    if ((snapshot?.length ?? 0) > maxMessageBytes) return;
    const timeS = timelineIn(this.#stages, device)?.timeS ?? 0;
    this.#out.emit('checkpoints', device, { device, kind, offset, timeS, follows, snapshot, settings: this.#settings });
  }
}
