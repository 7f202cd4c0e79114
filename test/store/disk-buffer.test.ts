import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { newInputRecord } from '../../src/domain/records.ts';
import { BufferedSender } from '../../src/store/buffered-sender.ts';
import { DiskBuffer } from '../../src/store/disk-buffer.ts';
import { eventually } from '../support/kafka.ts';
import { scratchFolder } from '../support/pipeline.ts';

const batch = (sequence) => [newInputRecord({ device: 'roof', sequence })];

function drain(buffer) {
  const sequences = [];
  for (let next = buffer.oldest(); next !== null; next = buffer.oldest()) {
    sequences.push(...next.records.map(({ sequence }) => sequence));
    buffer.remove(next.segment);
  }
  return sequences;
}

describe("ingest's buffer", () => {
  it('keeps its order through a restart, and says what it dropped when full or damaged', () => {
    const folder = scratchFolder();
    const drops = [];
    const open = () => new DiskBuffer(folder, 4 * 4096, ({ count }, why) => drops.push([count, why]));
    const buffer = open();
    for (let sequence = 0; sequence < 12; sequence++) buffer.append(batch(sequence));
    expect(drops.splice(0)).toEqual(Array(8).fill([1, 'the buffer is full']));
    writeFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.startsWith('10-')),
      ),
      'torn',
    );
    expect(drain(open())).toEqual([8, 9, 11]);
    expect(drops).toEqual([[1, 'a buffer file is damaged']]);
    expect(readdirSync(folder)).toEqual([]);
  });

  it('takes over when a send hangs, and what follows keeps its place', async () => {
    const buffer = new DiskBuffer(scratchFolder(), 2 ** 20, expect.fail);
    const sent = [];
    let release;
    const outage = new Promise((resolve) => (release = resolve));
    const sender = new BufferedSender(buffer, async (records) => {
      if (records.length > 0) await outage;
      sent.push(...records.map(({ sequence }) => sequence));
    });
    const running = sender.run();
    for (const sequence of [0, 1]) {
      await sender.add(batch(sequence));
      await eventually(() => expect(buffer.records).toBe(sequence + 1));
    }
    await sender.add(batch(2));
    release();
    sender.end();
    await running;
    expect([...new Set(sent)]).toEqual([0, 1, 2]);
    expect(buffer.isEmpty).toBe(true);
  });
});
