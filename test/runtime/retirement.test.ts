import { expect, it } from 'vitest';
import { newInputRecord } from '../../src/domain/records.ts';
import { isAlarmed } from '../../src/runtime/open-alerts.ts';
import { retire } from '../../src/runtime/retirement.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { movedAntenna } from '../support/attacked-fleet.ts';

it('an alarm outlasts the retirement of its device, and a clean feed after it, until `accept`', async () => {
  const { stages, process } = (await compileTopology(loadTopology()))();
  const { id } = process(movedAntenna('roof', 160)).alerts.at(-1);
  expect(retire(stages, 'roof')).toEqual([]);
  process(movedAntenna('roof', 60));
  expect(isAlarmed(stages, 'roof')).toBe(true);
  const { alerts } = process([newInputRecord({ device: 'roof', control: 'accept' })]);
  expect(alerts).toMatchObject([{ id, state: 'resolved' }]);
});
