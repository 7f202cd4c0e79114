import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { distanceM } from '../../src/domain/geodesy.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { loadConvnet } from '../../src/navigation/inertial/convnet.ts';
import { outage } from '../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { transformed } from '../../src/training/convnet-examples.ts';
import { flight, watch } from '../detectors/flight/support.ts';
import { scratchFile } from '../support/files.ts';
import { fixwatch, scratchFolder } from '../support/pipeline.ts';

it('turns an example as the vehicle would turn', () => {
  const example = { rows: Float32Array.of(1, 2, 3, 4, 5, 6), correctionMps: [7, 8] };
  const [mirrored, quarterTurned] = [2, 6].map((symmetry) => transformed(example, symmetry));
  expect([...mirrored.rows, ...mirrored.correctionMps]).toEqual([1, -2, 3, -4, 5, -6, 7, -8]);
  expect([...quarterTurned.rows, ...quarterTurned.correctionMps]).toEqual([2, -1, 3, 5, -4, 6, 8, -7]);
});

describe('train convnet', () => {
  const saved = (records) =>
    scratchFile('flight.jsonl', Array.from(records, (record) => recordToJson(record)).join('\n'));

  it('writes a folder that the inertial detector flies with', { timeout: 120_000 }, async () => {
    const out = scratchFolder();
    const file = saved(simulateFlight({ durationS: 60, imuHz: 25 }));
    const trained = fixwatch(['train', 'convnet', file, '--out', out, '--simulate', '1', '--epochs', '1']);
    expect(trained.stdout).toMatch(/deep +\| 0\.\d+/);
    expect(loadConvnet(join(out, 'shallow')).lastLayer.some((weight) => weight !== 0)).toBe(true);
    const dark = flight({ durationS: 90, imuHz: 50, attacks: [outage({ startS: 60 })] });
    const [own, shipped] = [await watch({ inertial: { model: out } }, dark), await watch(['inertial'], dark)];
    const apartM = distanceM(own.track.at(-1), shipped.track.at(-1));
    expect(apartM).toBeGreaterThan(0);
    expect(apartM).toBeLessThan(20);
  });

  it('refuses the flights of a plane, and the options of other methods', () => {
    const args = [
      'train',
      'convnet',
      saved(simulateFlight({ airframe: 'fixedWing', durationS: 30 })),
      '--out',
      scratchFolder(),
    ];
    expect(fixwatch(args).stderr).toContain('give flights of a multirotor');
    expect(fixwatch([...args, '--folds', '3']).stderr).toContain('--folds does not apply to convnet');
  });
});
