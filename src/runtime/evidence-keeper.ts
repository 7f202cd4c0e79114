import { messageOf } from '../domain/errors.ts';
import type { Outputs } from '../domain/outputs.ts';
import type { InputRecord } from '../domain/records.ts';
import type { Archive } from '../store/evidence/archive.ts';
import { leadInS } from '../store/evidence/kept.ts';
import { StretchEncoder } from '../store/evidence/stretch.ts';
import { snapshotOf } from '../store/saved-state.ts';
import type { DetectionSettings } from '../topology/detection-settings.ts';
import type { Pipeline } from '../topology/pipeline.ts';
import { elapsedIn, shareOf } from './checkpoints.ts';

interface Unwritten {
  /** When the device's present stretch ends. */
  endS: number;
  records: Buffer[];
  bytes: number;
  waitedS: number;
}

const stretchS = leadInS / 2;
const blockBytes = 2 ** 16;
const longestWaitS = 10;

/** Runs a pipeline, and puts its input and its lines into the archive. */
export class EvidenceKeeper {
  readonly #pipeline: Pipeline;
  readonly #archive: Archive;
  readonly #settings: DetectionSettings;
  readonly #encoder = new StretchEncoder();
  readonly #devices = new Map<string, Unwritten>();

  constructor(pipeline: Pipeline, archive: Archive, settings: DetectionSettings) {
    this.#pipeline = pipeline;
    this.#archive = archive;
    this.#settings = settings;
  }

  /** The input of a line is in its file before anyone hears of the line. */
  process(records: InputRecord[]): Outputs {
    for (const record of records) this.#take(record);
    const outputs = this.#pipeline.process(records);
    for (const line of outputs.alerts) {
      this.#flush(line.devices[0]);
      this.#archive.note(line);
    }
    return outputs;
  }

  tick(elapsedS: number): void {
    for (const [device, unwritten] of this.#devices) {
      unwritten.waitedS += elapsedS;
      if (unwritten.waitedS >= longestWaitS) this.#flush(device);
    }
  }

  forget(device: string): void {
    this.#flush(device);
    this.#devices.delete(device);
    this.#archive.forget(device);
  }

  close(): void {
    this.tick(longestWaitS);
  }

  #take(record: InputRecord): void {
    const { device } = record;
    const { stages } = this.#pipeline;
    // It stands still within a batch, so a stretch begins only where the state is that before the record.
    const startS = elapsedIn(stages, device);
    let unwritten = this.#devices.get(device);
    if (unwritten === undefined || startS >= unwritten.endS) {
      this.#flush(device);
      unwritten = { endS: startS + (unwritten ? 1 : shareOf(device)) * stretchS, records: [], bytes: 0, waitedS: 0 };
      this.#devices.set(device, unwritten);
      this.#archive.begin(device, startS, (previous) =>
        this.#encoder.header({ startS, settings: this.#settings, snapshot: snapshotOf(stages, device) }, previous),
      );
    }
    try {
      const bytes = this.#encoder.record(record);
      unwritten.records.push(bytes);
      unwritten.bytes += bytes.length;
    } catch (error) {
      this.#flush(device);
      this.#archive.interrupt(device, messageOf(error).slice(0, 200));
    }
    if (unwritten.bytes >= blockBytes) this.#flush(device);
  }

  #flush(device: string): void {
    const unwritten = this.#devices.get(device);
    if (!unwritten?.records.length) return;
    this.#archive.append(device, this.#encoder.block(unwritten.records));
    Object.assign(unwritten, { records: [], bytes: 0, waitedS: 0 });
  }
}
