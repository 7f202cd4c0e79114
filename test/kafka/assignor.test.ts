import fc from 'fast-check';
import { expect, it } from 'vitest';
import { assignPartitions } from '../../src/kafka/assignor.ts';

it('assigns each partition once and evenly, whatever the members claim', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 40 }),
    fc.array(fc.array(fc.nat(50)), { minLength: 1 }),
    (count, claims) => {
      const hands = [
        ...assignPartitions(
          count,
          claims.map((held, id) => ({ id: `m${id}`, held })),
        ).values(),
      ];
      expect(hands.flat().sort((one, other) => one - other)).toEqual([...Array(count).keys()]);
      const sizes = hands.map(({ length }) => length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    },
  );
  fc.assert(property, { seed: 1 });
});

it('moves only what a newcomer takes', () => {
  const members = [
    { id: 'new', held: [] },
    { id: 'a', held: [0, 2, 4] },
    { id: 'b', held: [1, 3, 5] },
  ];
  expect(Object.fromEntries(assignPartitions(6, members))).toEqual({ a: [0, 2], b: [1, 3], new: [4, 5] });
});
