import { constants, openSync, readSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';

const readBytes = 65_536;
const tailPollMs = 200;
const pipeBufferBytes = 65_536;
const pourMs = 100;

/** The part of serialport's Unix port that its types leave out. */
interface Pollable {
  fd: number;
  poller: { once(event: 'readable', listener: (error: Error | null) => void): void };
}

/** serialport's own read spins for ever at the end of a port that was unplugged, so this one waits on its poller. */
async function readPort({ fd, poller }: Pollable, buffer: Buffer): Promise<number> {
  // A port that always has bytes must not starve the others.
  await setImmediate();
  for (;;) {
    try {
      return readSync(fd, buffer);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
    if (await new Promise((resolve) => poller.once('readable', resolve))) return 0;
  }
}

export async function* serialBytes(path: string, baudRate: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  const { SerialPort } = await import('serialport');
  const port = await SerialPort.binding.open({ path, baudRate });
  const close = (): Promise<void> => port.close().catch(() => {});
  signal.addEventListener('abort', close);
  try {
    const buffer = Buffer.alloc(readBytes);
    while (!signal.aborted) {
      const count =
        'poller' in port ? await readPort(port as Pollable, buffer) : (await port.read(buffer, 0, readBytes)).bytesRead;
      if (count === 0) return;
      yield Buffer.from(buffer.subarray(0, count));
    }
  } finally {
    signal.removeEventListener('abort', close);
    await close();
  }
}

/** What is added to a file from now on, also after it has been rotated or truncated. */
export async function* tailBytes(path: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  let file = await open(path);
  try {
    let { size: position, ino } = await file.stat();
    const buffer = Buffer.alloc(readBytes);
    while (!signal.aborted) {
      const { bytesRead } = await file.read(buffer, 0, readBytes, position);
      position += bytesRead;
      if (bytesRead > 0) {
        yield Buffer.from(buffer.subarray(0, bytesRead));
        continue;
      }
      await setTimeout(tailPollMs, undefined, { signal });
      const now = await stat(path).catch(() => null);
      if (now === null || (now.ino === ino && now.size >= position)) continue;
      await file.close();
      file = await open(path);
      [position, ino] = [0, now.ino];
    }
  } finally {
    await file.close();
  }
}

/** Standard input, for `-`, or a named pipe. */
export function pipeBytes(path: string, signal: AbortSignal): AsyncIterable<Buffer> {
  if (path === '-') return addAbortSignal(signal, process.stdin);
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return addAbortSignal(signal, new Socket({ fd, writable: false }));
}

/**
 * Whether a pipe is fed from a recording: its writer fills it at once, or has finished, which no receiver does.
 * Gives the pipe's bytes back as well.
 */
export async function probePipe(
  chunks: AsyncIterable<Buffer>,
  bytes = pipeBufferBytes,
  withinMs = pourMs,
): Promise<[poured: boolean, all: AsyncIterable<Buffer>]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const taken: Buffer[] = [];
  let next = iterator.next();
  let result: IteratorResult<Buffer> | null = await next;
  const deadline = setTimeout(withinMs, null, { ref: false });
  for (let size = 0; result !== null && !result.done && size < bytes; ) {
    taken.push(result.value);
    size += result.value.length;
    next = iterator.next();
    if (size < bytes) result = await Promise.race([next, deadline]);
  }
  // It is awaited below, but may fail before then.
  next.catch(() => {});
  async function* all(): AsyncGenerator<Buffer> {
    yield* taken;
    for (let each = await next; !each.done; each = await iterator.next()) yield each.value;
  }
  return [result !== null, all()];
}
