import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadConvnet } from '../../src/navigation/inertial/convnet.ts';
import { trainConvnet } from '../../src/training/convnet.ts';
import { transformed } from '../../src/training/convnet-examples.ts';
import { describeWith, recording, recordings } from '../support/needs.ts';
import { scratchFolder } from '../support/pipeline.ts';

it('turns an example as the vehicle would turn', () => {
  const example = { rows: Float32Array.of(1, 2, 3, 4, 5, 6), correctionMps: [7, 8] };
  const [mirrored, quarterTurned] = [2, 6].map((symmetry) => transformed(example, symmetry));
  expect([...mirrored.rows, ...mirrored.correctionMps]).toEqual([1, -2, 3, -4, 5, -6, 7, -8]);
  expect([...quarterTurned.rows, ...quarterTurned.correctionMps]).toEqual([2, -1, 3, 5, -4, 6, 8, -7]);
});

describeWith([recordings], 'training the ConvNet', () => {
  it('writes a model that the detector loads', { timeout: 120_000 }, async () => {
    const out = scratchFolder();
    const losses = await trainConvnet({
      out,
      recordings: recording(''),
      seed: 1,
      flights: /quad122a/,
      depths: ['shallow'],
      epochs: 1,
    });
    expect(losses.shallow).toBeLessThan(1);
    expect(loadConvnet(join(out, 'shallow')).lastLayer.some((weight) => weight !== 0)).toBe(true);
  });
});
