import { readdirSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { siteRepeater } from '../../src/app/kafka/input-writer.ts';
import { newInputRecord, newSite } from '../../src/domain/records.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { openRelay } from '../faults/support.ts';
import { movedAntenna } from '../support/attacked-fleet.ts';
import { eventually, launch } from '../support/kafka.ts';
import { scratchFolder } from '../support/pipeline.ts';

it('ingest starts without Kafka, and keeps its records on disk when it is stopped', async () => {
  const relay = await openRelay();
  onTestFinished(() => void relay.close());
  relay.cut();
  const folder = scratchFolder();
  const ingest = launch(['ingest', '-', '--brokers', `127.0.0.1:${relay.port}`, '--buffer', folder]);
  ingest.child.stdin.write(
    movedAntenna('roof', 20)
      .map((record) => `${recordToJson(record)}\n`)
      .join(''),
  );
  await eventually(() => expect(readdirSync(folder).join()).toContain('.records'));
  expect(await ingest.signal('SIGTERM')).toBe(0);
  expect(ingest.stderr).toMatch(/2\d records wait on disk/);
});

it("ingest repeats a live device's settings every minute", () => {
  const records = [0, 30, 60, 90, 120].map((monotonicS) => newInputRecord({ device: 'roof', monotonicS }));
  records[0].site = newSite({ fixed: true });
  records.forEach(siteRepeater());
  expect(records.map(({ site }) => site?.fixed ?? null)).toEqual([true, null, true, null, true]);
});
