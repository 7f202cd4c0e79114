import { expect, it } from 'vitest';
import { Senders } from '../../../src/sources/live/senders.ts';

/** Takes [sender, time] pairs, and gives those that are read, each with the time at which it is. */
function follow(datagrams) {
  const senders = new Senders();
  const read = datagrams.flatMap(([sender, monotonicS]) =>
    senders.take({ sender, arrival: { monotonicS } }).map((each) => ({ ...each, atS: monotonicS })),
  );
  return { read, names: read.map(({ sender }) => sender).join(''), dropped: senders.dropped };
}
const every = (sender, stepS, fromS, count) =>
  Array.from({ length: count }, (_, index) => [sender, fromS + index * stepS]);
const together = (...series) => series.flat().sort((one, other) => one[1] - other[1]);

it('keeps to the first of several senders', () => {
  const datagrams = together(every('a', 1, 0, 6), every('b', 1, 0.1, 5), every('c', 0.5, 0.2, 9));
  expect(follow(datagrams)).toMatchObject({ names: 'aaaaaa', dropped: 14 });
});

it('keeps to one of two slow senders once it has seen their pace', () => {
  const { names } = follow(together(every('a', 30, 0, 9), every('b', 30, 15, 9)));
  expect(names).toMatch(/^.{0,3}(a{6,}|b{6,})$/);
});

it('loses nothing when a sender starts again on another port', () => {
  expect(follow([...every('a', 1, 0, 4), ...every('b', 1, 4, 4)])).toMatchObject({ names: 'aaaabbbb', dropped: 0 });
});

it('goes on with one of the others when the first sender stops', () => {
  const { names } = follow(together(every('a', 1, 0, 3), every('b', 1, 0.1, 9), every('c', 1, 0.2, 9)));
  expect(names).toBe('aaabbbbbbb');
});

it('soon stops holding back a sender that opens a socket for each datagram', () => {
  const { read, dropped } = follow(Array.from({ length: 100 }, (_, index) => [`port ${index}`, index / 4]));
  expect([read.length, dropped]).toEqual([100, 0]);
  expect(read.slice(10).every(({ atS, arrival }) => atS === arrival.monotonicS)).toBe(true);
});
