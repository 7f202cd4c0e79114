import { appendFileSync, closeSync, openSync, readdirSync, readSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { FixwatchError, problemOf } from '../../domain/errors.ts';
import type { InputRecord, Site } from '../../domain/records.ts';
import { captureLine } from '../../formats/jsonl/write.ts';
import { printProblem } from '../terminal.ts';

const largestPieceBytes = 256 * 2 ** 20;
/** A batch is smaller than this. */
const probeBytes = 2 ** 24;
const gzipHeader = gzipSync('').subarray(0, 10);
const retryMs = 10_000;
const stampParts = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})Z$/;

function bytesAt(path: string, position: number, length: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}

/** Empty where the bytes are not gzip, or end too soon for `finishFlush`. */
function inflated(bytes: Buffer, finishFlush: number): Buffer {
  try {
    return gunzipSync(bytes, { finishFlush });
  } catch {
    return Buffer.alloc(0);
  }
}

/**
 * Keeps records as the pipeline gets them. Each batch is written whole, as a gzip member of its own in a `.gz` file.
 * A restart appends. A full or torn file is set aside under the time, and each piece can be replayed alone.
 */
export class Capture {
  readonly #path: string;
  readonly #compressed: boolean;
  readonly #keepBytes: number;
  readonly #pieceBytes: number;
  /** A piece's name is the stem, a time and the ending. */
  readonly #stem: string;
  readonly #ending: string;
  readonly #sites = new Map<string, Site>();
  /** The devices that have appeared in the present piece. */
  readonly #opened = new Set<string>();
  #bytes = 0;
  #failedAtMs: number | null = null;

  constructor(path: string, keepMb = Number.POSITIVE_INFINITY) {
    this.#path = path;
    this.#compressed = /\.gz$/i.test(path);
    this.#keepBytes = keepMb * 2 ** 20;
    this.#pieceBytes = Math.min(largestPieceBytes, this.#keepBytes / 8);
    [, this.#stem, this.#ending] = /^(.+?)((?:\.\w+)?(?:\.gz)?)$/is.exec(basename(path)) ?? ['', '', ''];
    try {
      this.#open();
    } catch (error) {
      throw new FixwatchError('bad-argument', `${path}: ${problemOf(error)}`);
    }
  }

  /** It never throws, since a full disk must not end the watch. */
  write(records: InputRecord[]): void {
    for (const { device, site } of records) if (site !== null) this.#sites.set(device, site);
    if (records.length === 0 || (this.#failedAtMs !== null && performance.now() - this.#failedAtMs < retryMs)) return;
    try {
      // Log rotation may have moved it away.
      if (this.#failedAtMs !== null || statSync(this.#path, { throwIfNoEntry: false })?.size !== this.#bytes)
        this.#open();
      if (this.#bytes >= this.#pieceBytes) this.#rotate();
      const text = records.map((record) => this.#lineOf(record)).join('');
      const bytes = this.#compressed ? gzipSync(text, { level: 3 }) : Buffer.from(text);
      appendFileSync(this.#path, bytes);
      this.#bytes += bytes.length;
      if (this.#failedAtMs !== null) printProblem(this.#path, 'recording again');
      this.#failedAtMs = null;
    } catch (error) {
      if (this.#failedAtMs === null)
        printProblem(this.#path, `not recording, and will keep trying: ${problemOf(error)}`);
      this.#failedAtMs = performance.now();
    }
  }

  #lineOf(record: InputRecord): string {
    const first = this.#opened.size === 0;
    if (this.#opened.has(record.device) || (record.peer && !first)) return captureLine(record, false);
    this.#opened.add(record.peer ? '' : record.device);
    return captureLine({ ...record, site: record.site ?? this.#sites.get(record.device) ?? null }, first);
  }

  #open(): void {
    appendFileSync(this.#path, '');
    this.#opened.clear();
    this.#bytes = statSync(this.#path).size;
    if (this.#bytes === 0) return;
    const head = bytesAt(this.#path, 0, 4096);
    const text = (this.#compressed ? inflated(head, constants.Z_SYNC_FLUSH) : head).toString();
    if (!text.startsWith('{"captureVersion":') && !/^\{"device":.*"session":/.test(text))
      throw new Error('it exists, and is no capture; give another name');
    if (!text.startsWith('{"captureVersion":') || !this.#endsWhole()) this.#rotate();
  }

  #endsWhole(): boolean {
    const tail = bytesAt(this.#path, Math.max(0, this.#bytes - probeBytes), Math.min(this.#bytes, probeBytes));
    const last = this.#compressed ? inflated(tail.subarray(tail.lastIndexOf(gzipHeader)), constants.Z_FINISH) : tail;
    return last.at(-1) === 0x0a;
  }

  #rotate(): void {
    const folder = dirname(this.#path);
    const pathOf = (stamp: string): string => join(folder, `${this.#stem}.${stamp}${this.#ending}`);
    const stamps = readdirSync(folder)
      .filter((name) => name.startsWith(`${this.#stem}.`) && name.endsWith(this.#ending))
      .map((name) => name.slice(this.#stem.length + 1, name.length - this.#ending.length))
      .filter((stamp) => stampParts.test(stamp))
      .sort();
    // The names keep their order even if the clock is set back.
    const afterMs = Date.parse(stamps.at(-1)?.replace(stampParts, '$1-$2-$3T$4:$5:$6.$7Z') ?? '') || 0;
    const stamp = new Date(Math.max(Date.now(), afterMs + 1)).toISOString().replace(/[-:.]/g, '');
    renameSync(this.#path, pathOf(stamp));
    this.#opened.clear();
    this.#bytes = 0;

    let keptBytes = this.#pieceBytes;
    for (const piece of [...stamps, stamp].reverse().map(pathOf)) {
      keptBytes += statSync(piece).size;
      if (keptBytes > this.#keepBytes) rmSync(piece);
    }
  }
}
