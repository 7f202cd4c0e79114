import { expect, it } from 'vitest';
import { builtInDetectors } from '../../src/detectors/registry.ts';
import { scratchFile } from '../support/files.ts';
import { fixwatch } from '../support/pipeline.ts';

it('lists every detector and its parameters', () => {
  const { status, stdout } = fixwatch(['settings']);
  expect(status).toBe(0);
  for (const { name, parameters } of builtInDetectors) {
    const block = stdout.split('\n\n').find((each) => each.startsWith(`detectors.${name},`));
    for (const { doc } of Object.values(parameters)) expect(block).toContain(doc);
  }
  expect(stdout).not.toMatch(/by default|Switched off|undefined/);
});

it('shows what a topology changes, and refuses a wrong one', () => {
  const run = (text) => fixwatch(['settings', '--topology', scratchFile('mine.yaml', text)]);
  const { stdout } = run('detectors: { standstill: false, signal-loss: { afterS: 9 } }\nkafka: { voteWaitS: 30 }');
  expect(stdout).toContain('Switched off: standstill');
  expect(stdout).toContain('afterS: 9 (0.5 to 3600 s; by default 3)');
  expect(stdout).toContain('voteWaitS: 30 (0.1 to 600 s; by default 5)');
  expect(run('fusion: { clear: 9 }')).toMatchObject({ status: 2, stderr: expect.stringContaining('clearS') });
});
