import { expect, it } from 'vitest';
import { builtInDetectors } from '../../src/detectors/registry.ts';
import { readSchemas } from '../../src/domain/package-files.ts';
import { certaintyOf, firstStepOf } from '../../src/sinks/advice.ts';
import { measures } from '../../src/sinks/measures.ts';
import { line, vote } from './support.ts';

const causes = readSchemas().find(({ name }) => name === 'Cause').symbols;

it.each(causes)('the first step for %s suits the device, and there is none once it has ended', (cause) => {
  expect(firstStepOf(line({ cause, kind: 'vehicle' }))).not.toMatch(/holdover|clock|cable|time distribution/);
  expect(firstStepOf(line({ cause, kind: 'receiver' }))).not.toMatch(/steer|return-to-home/);
  expect(firstStepOf(line({ cause, state: 'resolved' }))).toBe('Nothing more: this alert has ended.');
});

it('says what was measured against what, for every shipped detector', () => {
  expect(builtInDetectors.map(({ name }) => name).filter((name) => !(name in measures))).toEqual([]);
  expect(certaintyOf(line({ evidence: [vote({ detector: 'inertial' }), vote({ detector: 'mine' })] }))).toBe(
    'Confirmed. Measured: the fix against the inertial sensors; what the detector "mine" tests.',
  );
});
