import { expect, it } from 'vitest';
import { newReadNotes, readAll } from '../../src/sources/recording.ts';
import { scratchFile } from '../support/files.ts';
import { itReadsRobustly } from '../support/readers.ts';

const epoch =
  '{"gnssTime":"2026-01-31T12:00:00.0005Z","fix":null,"signals":[{"satellite":"G07","code":"1C","cn0DbHz":41}]}';

itReadsRobustly('JSON Lines', `${epoch}\n`.repeat(20));

it('a line needs only the documented fields', async () => {
  const lines = [
    epoch,
    '{"uptimeS":3,"fix":{"latitudeDeg":1,"longitudeDeg":2}}',
    '{"uptimeS":3.1,"fix":null,"baroAltitudeM":7}',
  ];
  expect(await readAll(scratchFile('a', lines.join('\n')))).toMatchObject([
    {
      kind: 'receiver',
      gnssTimeMs: Date.UTC(2026, 0, 31, 12) + 0.5,
      epoch: { signals: [{ cn0DbHz: 41, pseudorangeM: null }] },
    },
    { kind: 'vehicle', uptimeS: 3, epoch: { fix: { latitudeDeg: 1 } } },
    { epoch: null, sample: { baroAltitudeM: 7 } },
  ]);
});

it('a byte-order mark, CRLF and empty lines change nothing', async () => {
  const read = (text) => readAll(scratchFile('a', text));
  expect(await read(`\uFEFF${epoch}\r\n\r\n${epoch}\r\n`)).toEqual(await read(`${epoch}\n${epoch}\n`));
});

it('a file cut in its last line gives the rest and a warning', async () => {
  const notes = newReadNotes();
  expect(await readAll(scratchFile('a', `${epoch}\n${epoch.slice(0, 50)}`), {}, notes)).toHaveLength(1);
  expect([...notes.warnings]).toEqual([expect.stringContaining('truncated')]);
});

it('a line past the limit is refused', async () => {
  await expect(readAll(scratchFile('a', `${epoch}\n${'x'.repeat(2 ** 21)}`))).rejects.toThrow('line 2 is longer than');
});

it.each([
  [epoch.replace('G07', 'g7'), 'such as G07 and 1C'],
  [epoch.replace('1C', 'L1'), 'such as G07 and 1C'],
  [epoch.replace(/\[(.*)\]/, (_, signal) => `[${Array(1025).fill(signal)}]`), 'more than 1024 entries'],
])('a line whose signals no detector could use is skipped, with the reason (%#)', async (text, reason) => {
  const notes = newReadNotes();
  expect(await readAll(scratchFile('a', `${epoch}\n${text}\n`), {}, notes)).toHaveLength(1);
  expect([...notes.warnings]).toEqual([expect.stringContaining(reason)]);
});

it('a file of more devices than the limit is refused', async () => {
  const lines = Array.from({ length: 10_001 }, (_, index) => `{"device":"rx${index}","fix":null}\n`);
  await expect(readAll(scratchFile('a', lines.join('')))).rejects.toThrow('more than 10000 devices');
});
