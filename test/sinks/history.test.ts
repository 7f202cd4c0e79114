import fc from 'fast-check';
import { expect, it } from 'vitest';
import { History, trustOrder } from '../../src/sinks/history.ts';
import { trust, vote } from './support.ts';

const moment = (timeS, attacked = false) => ({
  timeS,
  epoch: null,
  votes: [vote({ statistic: attacked ? 8 : 1 })],
  trust: trust(attacked ? 'untrusted' : 'trusted'),
});

it('however long a recording, it keeps its start and its one bad moment', () => {
  const keeps = fc.property(fc.integer({ min: 1, max: 3000 }), fc.nat(), (length, pick) => {
    const history = new History(16);
    for (let timeS = 0; timeS < length; timeS++) history.add(moment(timeS, timeS === pick % length), true);
    const { timeS, time, ratios } = history.view();
    const row = timeS.findLastIndex((startS) => startS <= pick % length);
    expect(timeS.length).toBeLessThanOrEqual(16);
    expect([timeS[0], trustOrder[time[row]], ratios[0][1][row]]).toEqual([0, 'untrusted', 2]);
  });
  fc.assert(keeps, { seed: 1, numRuns: 50 });
});

it('a device at peace keeps its recent past in full, and starts afresh with a new timeline', () => {
  const history = new History(8);
  for (let timeS = 0; timeS < 100; timeS++) history.add(moment(timeS), false);
  expect(history.view().timeS).toEqual([92, 93, 94, 95, 96, 97, 98, 99]);
  history.add(moment(0), false);
  expect(history.view().timeS).toEqual([0]);
});
