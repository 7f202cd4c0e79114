import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { epochSets } from '../../src/features/receiver/rows.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { seriesOf } from '../../src/training/sources/series.ts';
import { fixwatch, scratchFolder } from '../support/pipeline.ts';

const device = 'roof, "east"';
const healthy = simulateReceiver({ profile: 'ublox', durationS: 100 });
const records = [...injectAttack(healthy, { kind: 'jamming', startS: 70, size: 12 })];

function saved(folder = scratchFolder()) {
  const file = join(folder, 'run.jsonl');
  writeFileSync(file, records.map((record) => `${recordToJson({ ...record, device })}\n`).join(''));
  return file;
}

it('residuals prints CSV that shows a fade, of the band and of each signal', () => {
  const rows = parse(fixwatch(['residuals', '--fixed', saved()]).stdout, { columns: true, cast: true });
  const at = (timeS, name) => rows.filter((row) => row.timeS === timeS && row.residual === name);
  expect(rows[0].device).toBe(device);
  expect(Math.abs(at(60, 'cn0-fall')[0].value)).toBeLessThan(1);
  expect(at(75, 'cn0-fall')[0].value).toBeLessThan(-10);
  expect(at(75, 'cn0').filter(({ value, subject }) => value < -9 && /^G\d\d 1C$/.test(subject))).not.toEqual([]);
});

it('residuals keeps a name from running as a formula', () => {
  const file = join(scratchFolder(), 'run.jsonl');
  writeFileSync(file, records.map((record) => `${recordToJson({ ...record, device: '=1+1' })}\n`).join(''));
  expect(parse(fixwatch(['residuals', file]).stdout, { columns: true })[0].device).toBe("'=1+1");
});

it('residuals --features prints the rows that training reads', () => {
  const [set] = epochSets;
  const [header, ...rows] = parse(fixwatch(['residuals', '--fixed', '--features', set.name, saved()]).stdout);
  const { values } = seriesOf(set, { records, fixed: true, labelAt: () => 0 }, '', false);
  expect(header.slice(3)).toEqual(set.features);
  expect(rows.flatMap((row) => row.slice(3).map(Number))).toEqual([...values].map((value) => expect.closeTo(value, 3)));
  expect(fixwatch(['residuals', '--features', 'vehicle', saved()])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no fixes in flight'),
  });
});

it('evaluate shows two topologies side by side', () => {
  const folder = scratchFolder();
  const [list, deaf] = [join(folder, 'index.json'), join(folder, 'deaf.yaml')];
  const attacks = [{ cause: 'jamming', clock: 'elapsedS', from: 70, to: 100 }];
  writeFileSync(list, JSON.stringify([{ file: saved(folder), motion: 'static', attacks }]));
  writeFileSync(deaf, 'only: [claimed-time]');
  expect(fixwatch(['evaluate', list, '--against', deaf]).stdout).toMatch(
    /jamming: alarm after +\| \d\.\d s +\| missed/,
  );
  const scores = JSON.parse(fixwatch(['evaluate', list, '--against', deaf, '--json']).stdout);
  expect(scores).toMatchObject({ detected: 1, against: { detected: 0 } });
});
