import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { FixwatchError } from '../../src/domain/errors.ts';
import { Random } from '../../src/domain/random.ts';
import { headBytes, recognizeFormat } from '../../src/formats/registry.ts';
import { newReadNotes, readerContext } from '../../src/sources/recording.ts';

/** A reader of the format that `head` is recognized as, with what it has given so far. */
export async function openReader(head, options = {}) {
  const records = [];
  const notes = newReadNotes();
  const context = readerContext('rx', options, notes, (record) => records.push(record));
  const start = Buffer.from(head).subarray(0, headBytes);
  const format = recognizeFormat(start);
  notes.format = format.name;
  return { reader: await format.open(context, start), context, records, notes };
}

/** Reads bytes or text in chunks of these sizes, in turn. */
export async function readBytes(data, { sizes = [Number.POSITIVE_INFINITY], head = data, ...options } = {}) {
  const bytes = Buffer.from(data);
  const { reader, records, notes } = await openReader(head, options);
  for (let at = 0, turn = 0; at < bytes.length; at += sizes[turn++ % sizes.length])
    reader.push(bytes.subarray(at, at + sizes[turn % sizes.length]));
  reader.end();
  return { records, notes, epochs: records.flatMap(({ epoch }) => epoch ?? []) };
}

const seeded = { seed: 3, numRuns: 40 };
const chunkSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1, maxLength: 6 });
const splices = fc.array(fc.tuple(fc.nat(), fc.nat(20), fc.uint8Array({ maxLength: 12 })), { minLength: 1 });

function spliced(bytes, edits) {
  return edits.reduce((before, [place, removed, inserted]) => {
    const at = place % (before.length + 1);
    return Buffer.concat([before.subarray(0, at), inserted, before.subarray(at + removed)]);
  }, Buffer.from(bytes));
}

/** A NaN or an infinity would poison every baseline downstream. */
export function expectFiniteNumbers(records) {
  JSON.stringify(records, (name, value) => {
    if (typeof value === 'number' && !Number.isFinite(value)) expect.fail(`${name} is ${value}`);
    return value;
  });
}

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

export function retainedBytes() {
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Feeds a reader the sample, and then ever other corruptions of it. Gives the memory that the later ones left behind. */
async function growthBytes(sample) {
  const { reader, records } = await openReader(sample);
  const bytes = Buffer.from(sample);
  const random = new Random(3);
  const below = (limit) => random.integer(limit);
  const feed = (totalBytes) => {
    for (let fed = 0; fed < totalBytes; ) {
      const chunk = Buffer.from(bytes.subarray(below(bytes.length)));
      for (let at = below(200); at < chunk.length; at += 1 + below(200)) chunk[at] = bytes[below(bytes.length)];
      fed += chunk.length;
      try {
        reader.push(chunk);
      } catch (error) {
        if (!(error instanceof FixwatchError)) throw error;
      }
      records.length = 0;
    }
    return retainedBytes();
  };
  reader.push(bytes);
  const beforeBytes = feed(500_000);
  return feed(1_500_000) - beforeBytes;
}

/** The properties that every reader must have, on a sample of some kilobytes. */
export function itReadsRobustly(name, sample) {
  it(`${name}: chunk boundaries do not matter`, async () => {
    const whole = await readBytes(sample);
    expect(whole.records.length).toBeGreaterThan(0);
    await fc.assert(
      fc.asyncProperty(chunkSizes, async (sizes) => {
        expect(await readBytes(sample, { sizes })).toEqual(whole);
      }),
      seeded,
    );
  });

  it(`${name}: corrupted bytes give finite records or a clear error`, async () => {
    const property = fc.asyncProperty(splices, chunkSizes, async (edits, sizes) => {
      try {
        expectFiniteNumbers((await readBytes(spliced(sample, edits), { sizes, head: sample })).records);
      } catch (error) {
        if (!(error instanceof FixwatchError)) throw error;
      }
    });
    await fc.assert(property, seeded);
  });

  it(`${name}: endless corrupted input does not make it grow`, async () => {
    expect(await growthBytes(sample)).toBeLessThan(750_000);
  });
}
