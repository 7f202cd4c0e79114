import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { messageOf } from '../domain/errors.ts';
import type { InputRecord } from '../domain/records.ts';
import { pack, unpack } from './saved-state.ts';

/** One file. Its name says what it holds, so that a loss can be reported without reading it. */
export interface Segment {
  index: number;
  count: number;
  /** When it was written. */
  atMs: number;
  bytes: number;
}

export type Dropped = (segment: Segment, why: string) => void;

/** What a file takes on disk, however small. */
const blockBytes = 4096;

const onDisk = (bytes: number): number => Math.ceil(bytes / blockBytes) * blockBytes;

/** A bounded queue of record batches that survives a restart. When it is full the oldest go: the present matters most. */
export class DiskBuffer {
  readonly #folder: string;
  readonly #limitBytes: number;
  readonly #dropped: Dropped;
  readonly #segments: Segment[] = [];
  #bytes = 0;
  #nextIndex: number;

  constructor(folder: string, limitBytes: number, dropped: Dropped) {
    this.#folder = folder;
    this.#limitBytes = limitBytes;
    this.#dropped = dropped;
    for (const name of readdirSync(folder)) {
      const [index, count, atMs] = /^(\d+)-(\d+)-(\d+)\.records$/.exec(name)?.slice(1).map(Number) ?? [];
      if (index === undefined) continue;
      const bytes = onDisk(statSync(join(folder, name)).size);
      this.#segments.push({ index, count, atMs, bytes });
      this.#bytes += bytes;
    }
    this.#segments.sort((one, other) => one.index - other.index);
    this.#nextIndex = (this.#segments.at(-1)?.index ?? -1) + 1;
  }

  get isEmpty(): boolean {
    return this.#segments.length === 0;
  }

  get records(): number {
    return this.#segments.reduce((sum, { count }) => sum + count, 0);
  }

  append(records: InputRecord[]): void {
    if (records.length === 0) return;
    const content = gzipSync(pack(records), { level: 1 });
    const segment = {
      index: this.#nextIndex++,
      count: records.length,
      atMs: Date.now(),
      bytes: onDisk(content.length),
    };
    try {
      const unfinished = join(this.#folder, 'unfinished');
      writeFileSync(unfinished, content, { flush: true });
      renameSync(unfinished, this.#fileOf(segment));
    } catch (error) {
      this.#dropped(segment, messageOf(error));
      return;
    }
    this.#segments.push(segment);
    this.#bytes += segment.bytes;
    while (this.#bytes > this.#limitBytes) this.#drop(this.#segments[0], 'the buffer is full');
  }

  oldest(): { segment: Segment; records: InputRecord[] } | null {
    while (this.#segments.length > 0) {
      const [segment] = this.#segments;
      const records = unpack<InputRecord[]>(this.#contentOf(segment));
      if (records !== null) return { segment, records };
      this.#drop(segment, 'a buffer file is damaged');
    }
    return null;
  }

  /** It may have been dropped while it was being sent. */
  remove(segment: Segment): void {
    if (this.#segments[0] !== segment) return;
    this.#segments.shift();
    this.#bytes -= segment.bytes;
    rmSync(this.#fileOf(segment), { force: true });
  }

  #contentOf(segment: Segment): Buffer {
    try {
      return gunzipSync(readFileSync(this.#fileOf(segment)));
    } catch {
      return Buffer.alloc(0);
    }
  }

  #drop(segment: Segment, why: string): void {
    this.remove(segment);
    this.#dropped(segment, why);
  }

  #fileOf({ index, count, atMs }: Segment): string {
    return join(this.#folder, `${index}-${count}-${atMs}.records`);
  }
}
