import { setFlagsFromString } from 'node:v8';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { simulateFleet } from '../../src/simulation/fleet.ts';
import { Stamper } from '../../src/sources/stamper.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { StateTable } from '../../src/topology/state-table.ts';
import { loadTopology } from '../../src/topology/topology.ts';

it('gives a frame what the map of its stage holds, whatever was set or deleted', () => {
  const step = fc.tuple(fc.constantFrom('of', 'anew', 'set', 'delete', 'clear'), fc.nat(1), fc.nat(2));
  const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
    const table = new StateTable();
    const columns = [table.addColumn(), table.addColumn()];
    const expected = [new Map(), new Map()];
    const batch = ['a', 'b', 'c'].map((device) => ({ device }));
    for (const [state, [action, stage, index]] of steps.entries()) {
      const { device } = batch[index];
      if (action === 'of' || action === 'anew') {
        if (action === 'anew' || !expected[stage].has(device)) expected[stage].set(device, state);
        expect(columns[stage].of(batch, index, () => state, action === 'anew')).toBe(expected[stage].get(device));
      } else for (const states of [columns[stage], expected[stage]]) states[action](device, state);
      expect([...columns[stage]]).toEqual([...expected[stage]]);
    }
  });
  fc.assert(property, { seed: 1 });
});

// A literal that begins with a spread and adds fields gets a class of its own each time, which slows all its readers.
it.each(['receivers', 'drones'])('keeps the states of all %s in a few of the hidden classes of V8', async (kind) => {
  setFlagsFromString('--allow-natives-syntax');
  const haveSameClass = new Function('one', 'other', 'return %HaveSameMap(one, other)');
  const pipeline = (await compileTopology(loadTopology()))();
  const fleet = simulateFleet({ receivers: 0, drones: 0, [kind]: 24 });
  const stamper = new Stamper('', (device) => fleet.siteOf(device));
  for (let timeS = 0; timeS < 12; timeS++) pipeline.process(fleet.until(timeS).map((record) => stamper.stamp(record)));
  const classes = new Map();
  function collect(value) {
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
    for (const part of value instanceof Map ? value.values() : Object.values(value)) collect(part);
    if (Object.getPrototypeOf(value) !== Object.prototype) return;
    const fields = Object.keys(value).join();
    const known = classes.get(fields) ?? [];
    if (!known.some((other) => haveSameClass(value, other))) classes.set(fields, [...known, value]);
  }
  for (const { states } of pipeline.stages) collect(states);
  expect(classes.size).toBeGreaterThan(20);
  expect([...classes].filter(([, known]) => known.length > 8).map(([fields]) => fields)).toEqual([]);
});
