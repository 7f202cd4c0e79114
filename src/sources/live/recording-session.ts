// A recording's session is a digest of its content, so that sending it again gives the same sequence numbers, and
// framing drops what it has seen.
import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { fileBytes, peek } from '../bytes.ts';
import { probePipe } from './local.ts';

/** A pipe cannot be read twice, so a longer recording is known by this much. */
const pipeHead = { bytes: 8 * 2 ** 20, withinMs: 1000 };

async function digestOf(chunks: AsyncIterable<Buffer> | Buffer[]): Promise<string> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of chunks) hash.update(chunk);
  } catch {
    // The reader meets the same fault after the same bytes, and reports it.
  }
  return hash.digest('hex').slice(0, 24);
}

/** Null for what can be read only once. */
export async function sessionOfFile(path: string): Promise<string | null> {
  if (path === '-') return digestOf(createReadStream('', { fd: 0, start: 0, autoClose: false }));
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? digestOf(await fileBytes(path, () => {})) : null;
}

/** Null for a pipe that slows to a live feed's pace. Gives the pipe's bytes back as well. */
export async function sessionOfPipe(chunks: AsyncIterable<Buffer>): Promise<[string | null, AsyncIterable<Buffer>]> {
  const [poured, probed] = await probePipe(chunks, pipeHead.bytes, pipeHead.withinMs);
  if (!poured) return [null, probed];
  const [head, all] = await peek(probed, pipeHead.bytes);
  return [await digestOf([head.subarray(0, pipeHead.bytes)]), all];
}
