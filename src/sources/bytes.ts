import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { FixwatchError, messageOf } from '../domain/errors.ts';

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

async function* gunzip(chunks: Chunks, warn: (message: string) => void): Chunks {
  const inflater = createGunzip({ chunkSize: chunkBytes });
  pipeline(Readable.from(chunks), inflater, () => {});
  try {
    yield* inflater;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    warn(`the compressed data is truncated or damaged (${messageOf(error)}); read up to there`);
  }
}

const reasons: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

async function* rawBytes(path: string, progress?: (bytes: number) => void): Chunks {
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path, { highWaterMark: chunkBytes })) {
      progress?.(chunk.length);
      yield chunk;
    }
  } catch (error) {
    const reason = reasons[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new FixwatchError('unreadable', `cannot be read: ${reason}`, { cause: error });
  }
}

/** A file's content, decompressed; `-` is standard input. `progress` is told of the bytes as stored. */
export async function fileBytes(
  path: string,
  warn: (message: string) => void,
  progress?: (bytes: number) => void,
): Promise<Chunks> {
  const [magic, chunks] = await peek(rawBytes(path, progress), 2);
  return magic[0] === 0x1f && magic[1] === 0x8b ? gunzip(chunks, warn) : chunks;
}
