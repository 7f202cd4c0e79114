import { execFileSync } from 'node:child_process';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/domain/random.ts';
import { fileBytes } from '../../src/sources/bytes.ts';
import { LzwDecoder } from '../../src/sources/unix-compress.ts';
import { scratchFile } from '../support/files.ts';
import { describeWith, python, pythonModules } from '../support/needs.ts';

async function read(stored) {
  const warnings = [];
  const chunks = [];
  for await (const chunk of await fileBytes(scratchFile('file', stored), (text) => warnings.push(text)))
    chunks.push(chunk);
  return { text: Buffer.concat(chunks).toString('latin1'), warnings };
}

/** The alphabet changes as it goes, so that `compress` must clear its table. */
function numbers(count) {
  const random = new Random(1);
  const line = (index) => Math.floor(random.uniform(0, 1e9)).toString(index < count / 2 ? 10 : 36);
  return Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
}

const text = numbers(100_000);
const damaged = [expect.stringContaining('damaged')];

describe('gzip', () => {
  const stored = gzipSync(text);

  it('is recognized by content, also as several members', async () => {
    expect(await read(Buffer.concat([stored, stored]))).toEqual({ text: text + text, warnings: [] });
  });

  it('gives everything up to a cut, wherever that is', async () => {
    const property = fc.asyncProperty(fc.integer({ min: 2, max: stored.length - 1 }), async (size) => {
      const cut = stored.subarray(0, size);
      const readable = gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH }).toString();
      expect(await read(cut)).toEqual({ text: readable, warnings: damaged });
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  it('gives everything when only the checksum is wrong, or garbage follows', async () => {
    const wrongSum = Buffer.from(stored);
    wrongSum[stored.length - 6] ^= 1;
    for (const bytes of [wrongSum, Buffer.concat([stored, Buffer.from('garbage'.repeat(50))])])
      expect(await read(bytes)).toEqual({ text, warnings: damaged });
  });

  it.each([2000, 700_000])('gives the %i bytes before damage in the middle', async (size) => {
    const sound = gzipSync(text.slice(0, size), { finishFlush: constants.Z_FULL_FLUSH });
    const result = await read(Buffer.concat([sound, Buffer.alloc(1000, 0xff)]));
    expect(result).toEqual({ text: text.slice(0, size), warnings: damaged });
  });

  it('refuses a bomb long before it has unfolded', async () => {
    const bomb = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(10_000_000, '\n'))));
    let givenBytes = 0;
    async function drain() {
      for await (const chunk of await fileBytes(scratchFile('bomb', bomb), () => {})) givenBytes += chunk.length;
    }
    await expect(drain()).rejects.toThrow('expands more than 250 times');
    expect(givenBytes).toBeLessThan(30_000_000);
  });
});

it('names a packing that it does not read', async () => {
  await expect(read(Buffer.from('PK\x03\x04 and so on'))).rejects.toThrow('packed with zip; unpack it first');
});

describeWith([pythonModules('ncompress')], 'Unix compress', () => {
  const script = 'import sys, ncompress; sys.stdout.buffer.write(ncompress.compress(sys.stdin.buffer.read()))';
  const compress = (input) => execFileSync(python, ['-c', script], { input, maxBuffer: 2 ** 28 });
  const decode = (chunks) => {
    const decoder = new LzwDecoder();
    return Buffer.concat(chunks.flatMap((chunk) => [...decoder.decode(chunk)])).toString('latin1');
  };

  it('gives back what the original program packed, and the start of it when cut', async () => {
    const stored = compress(text);
    expect(await read(stored)).toEqual({ text, warnings: [] });
    const start = (await read(stored.subarray(0, stored.length / 2))).text;
    expect(start.length).toBeGreaterThan(text.length / 3);
    expect(text.startsWith(start)).toBe(true);
  });

  it('does not mind chunk boundaries, and survives any damaged byte', () => {
    const short = text.slice(0, 6000);
    const stored = compress(short);
    const property = fc.property(fc.nat(stored.length - 1), fc.nat(255), (at, byte) => {
      expect(decode([stored.subarray(0, at), stored.subarray(at)])).toBe(short);
      const result = decode([stored.subarray(0, at), Buffer.of(byte), stored.subarray(at + 1)]);
      expect(result.startsWith(decode([stored.subarray(0, at)]))).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('warns of a code that cannot be, and refuses a bomb', async () => {
    expect((await read(Buffer.from('1f9d9041feff', 'hex'))).warnings).toEqual(damaged);
    await expect(read(compress(Buffer.alloc(30_000_000)))).rejects.toThrow('expands more than 250 times');
  });
});

it('gives UTF-16 text of either byte order as UTF-8, also when it is compressed', async () => {
  const little = Buffer.from('\uFEFF$GPTXT,01\r\n', 'utf16le');
  for (const stored of [little, Buffer.from(little).swap16(), gzipSync(little)])
    expect((await read(stored)).text).toBe('$GPTXT,01\r\n');
});
