import fc from 'fast-check';
import { expect, it } from 'vitest';
import { History, trustOrder } from '../../src/sinks/history.ts';
import { trust, vote } from './support.ts';

const moment = (timeS, attacked = false) => ({
  timeS,
  intervalS: 1,
  epoch: null,
  votes: [vote({ statistic: attacked ? 8 : 1 })],
  trust: trust(attacked ? 'untrusted' : 'trusted'),
  time: null,
});
const sum = (values) => values.reduce((total, value) => total + value, 0);

it('however long a recording, it keeps its start and its one bad moment', () => {
  const keeps = fc.property(fc.integer({ min: 1, max: 3000 }), fc.nat(), (length, pick) => {
    const history = new History(16);
    for (let timeS = 0; timeS < length; timeS++) history.add(moment(timeS, timeS === pick % length), true);
    const { timeS, time, ratios, moments } = history.view();
    const row = timeS.findLastIndex((startS) => startS <= pick % length);
    expect(timeS.length).toBeLessThanOrEqual(16);
    expect([timeS[0], trustOrder[time[row]], ratios[0][1][row], sum(moments)]).toEqual([0, 'untrusted', 2, length]);
  });
  fc.assert(keeps, { seed: 1, numRuns: 50 });
});

it('the seconds around a mark keep their own rows, however much follows', () => {
  const keeps = fc.property(fc.integer({ min: 10, max: 2000 }), (onsetS) => {
    const history = new History(64, 40);
    for (let timeS = 0; timeS < 4000; timeS++) {
      if (timeS === onsetS + 3) history.mark(onsetS);
      history.add(moment(timeS), true);
    }
    const { timeS, moments } = history.view();
    expect(timeS.length).toBeLessThanOrEqual(104);
    for (let atS = onsetS - 10; atS <= onsetS + 10; atS++) expect(moments[timeS.indexOf(atS)]).toBe(1);
  });
  fc.assert(keeps, { seed: 1, numRuns: 20 });
});

it('all time without data is counted, in bounded memory', () => {
  const counts = fc.property(
    fc.array(fc.constantFrom(1, 1, 1, 2, 60, 30_000), { minLength: 1, maxLength: 900, size: 'max' }),
    (stepsS) => {
      const history = new History(32);
      let timeS = 0;
      for (const stepS of [0, ...stepsS]) {
        timeS += stepS;
        history.add(moment(timeS), true);
      }
      const { gaps, moments } = history.view();
      expect(history.uncheckedS).toBe(sum(stepsS.map((stepS) => (stepS > 5 ? stepS - 1 : 0))));
      expect([gaps.length <= 200, moments.length <= 32, sum(moments)]).toEqual([true, true, stepsS.length + 1]);
    },
  );
  fc.assert(counts, { seed: 1, numRuns: 20 });
});

it('a device at peace keeps its recent past in full, and starts afresh with a new timeline', () => {
  const history = new History(8);
  for (let timeS = 0; timeS < 100; timeS++) history.add(moment(timeS), false);
  expect(history.view().timeS).toEqual([92, 93, 94, 95, 96, 97, 98, 99]);
  history.add(moment(0), false);
  expect(history.view().timeS).toEqual([0]);
});
