import { createReadStream, statSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { FixwatchError, messageOf, problemOf } from '../domain/errors.ts';
import { clamp } from '../domain/statistics.ts';
import { LzwDecoder } from './unix-compress.ts';

type Chunks = AsyncIterable<Buffer>;

const chunkBytes = 262_144;

/** At least the first `count` bytes, where there are that many, and then the whole again. */
export async function peek(chunks: Chunks, count: number): Promise<[head: Buffer, all: Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const taken: Buffer[] = [];
  for (let size = 0; size < count; size += taken[taken.length - 1].length) {
    const next = await iterator.next();
    if (next.done) break;
    taken.push(next.value);
  }
  async function* all(): Chunks {
    try {
      yield* taken;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [Buffer.concat(taken), all()];
}

/** Recordings shrink by a factor of 3 to 30. */
const maxExpansion = 250;
const freeBytes = 16 * 1_048_576;

function refuseBomb(storedBytes: number, contentBytes: number): void {
  if (contentBytes <= freeBytes + maxExpansion * storedBytes) return;
  throw new FixwatchError(
    'limit-exceeded',
    `the compressed data expands more than ${maxExpansion} times, which no recording does; unpack it first if it is one`,
  );
}

interface Damage {
  reason: string;
  truncated: boolean;
  /** How much was read and given before it showed. */
  storedBytes: number;
  contentBytes: number;
}

/** Gives the content after its first `skipBytes`, and returns what cut it short. */
async function* inflate(chunks: Chunks, skipBytes: number): AsyncGenerator<Buffer, Damage | null> {
  const inflater = createGunzip({ chunkSize: chunkBytes });
  pipeline(Readable.from(chunks), inflater, () => {});
  let contentBytes = 0;
  function* take(content: Buffer | null): Generator<Buffer> {
    if (content === null) return;
    const unseen = content.subarray(Math.max(0, skipBytes - contentBytes));
    contentBytes += content.length;
    refuseBomb(inflater.bytesWritten, contentBytes);
    if (unseen.length > 0) yield unseen;
  }
  try {
    for await (const content of inflater) yield* take(content);
    return null;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    // A stream's iterator gives up what was still buffered when the error came.
    yield* take(inflater.read());
    const truncated = code === 'Z_BUF_ERROR';
    return { reason: messageOf(error), truncated, storedBytes: inflater.bytesWritten, contentBytes };
  }
}

/** The same bytes, in pieces of `pieceBytes` from `fromByte` on. */
async function* rechunked(chunks: Chunks, fromByte: number, pieceBytes: number): Chunks {
  let passed = 0;
  for await (const chunk of chunks) {
    const whole = clamp(fromByte - passed, 0, chunk.length);
    passed += chunk.length;
    if (whole > 0) yield chunk.subarray(0, whole);
    for (let at = whole; at < chunk.length; at += pieceBytes) yield chunk.subarray(at, at + pieceBytes);
  }
}

async function* gunzip(chunks: Chunks, path: string, warn: (message: string) => void): Chunks {
  let damage = yield* inflate(chunks, 0);
  if (damage === null) return;
  warn(`the compressed data is truncated or damaged (${damage.reason}); read up to there`);
  if (damage.truncated || path === '-' || !statSync(path).isFile()) return;
  // zlib drops the output of the piece in which it meets damage, so a file is read up to there again in smaller ones.
  for (const pieceBytes of [512, 1]) {
    if (damage !== null)
      damage = yield* inflate(rechunked(rawBytes(path), damage.storedBytes, pieceBytes), damage.contentBytes);
  }
}

async function* uncompress(chunks: Chunks, warn: (message: string) => void): Chunks {
  const decoder = new LzwDecoder();
  let contentBytes = 0;
  for await (const chunk of chunks) {
    for (const content of decoder.decode(chunk)) {
      contentBytes += content.length;
      refuseBomb(decoder.bytesRead, contentBytes);
      yield content;
    }
    if (decoder.damaged) return warn('the compressed data is damaged; read up to there');
  }
}

/** By their first bytes, in hexadecimal. */
const otherPackings: Record<string, RegExp> = {
  zip: /^504b0304/,
  bzip2: /^425a683/,
  xz: /^fd377a58/,
  zstd: /^28b52ffd/,
  '7z': /^377abcaf/,
};

async function* rawBytes(path: string, progress?: (bytes: number) => void): Chunks {
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path, { highWaterMark: chunkBytes })) {
      progress?.(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new FixwatchError('unreadable', `cannot be read: ${problemOf(error)}`, { cause: error });
  }
}

async function unpacked(
  path: string,
  warn: (message: string) => void,
  progress?: (bytes: number) => void,
): Promise<Chunks> {
  const [head, chunks] = await peek(rawBytes(path, progress), 4);
  const magic = head.toString('hex', 0, 4);
  if (magic.startsWith('1f8b')) return gunzip(chunks, path, warn);
  if (magic.startsWith('1f9d')) return uncompress(chunks, warn);
  const packing = Object.keys(otherPackings).find((name) => otherPackings[name].test(magic));
  if (packing === undefined) return chunks;
  throw new FixwatchError('unknown-format', `it is packed with ${packing}; unpack it first (gzip and .Z are read)`);
}

async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** Text that begins with the byte-order mark of UTF-16, as Windows PowerShell writes it, becomes UTF-8. */
export async function fromUtf16(given: Chunks): Promise<Chunks> {
  const [head, chunks] = await peek(given, 4);
  const magic = head.toString('hex', 0, 4);
  return /^(fffe..00|feff00)/.test(magic) ? asUtf8(chunks, head[0] === 0xff ? 'utf-16le' : 'utf-16be') : chunks;
}

/** A file's content, decompressed; `-` is standard input. `progress` is told of the bytes as stored. */
export async function fileBytes(
  path: string,
  warn: (message: string) => void,
  progress?: (bytes: number) => void,
): Promise<Chunks> {
  return fromUtf16(await unpacked(path, warn, progress));
}
