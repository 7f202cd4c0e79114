import { expect, it } from 'vitest';
import { startFilter } from '../../../src/estimation/coasting-filter.ts';
import { followClock, oscillatorOf } from '../../../src/estimation/receiver/clock.ts';
import { byCarrier } from '../../../src/estimation/receiver/links.ts';

/** The offset that a moving receiver's clock holds once what its ranges share has begun to accelerate. */
function heldM(accelMps2, scatterM) {
  const frame = { site: { fixed: false }, intervalS: 1, timeS: 0 };
  const model = oscillatorOf(null, frame, false);
  const filter = startFilter(model);
  for (; frame.timeS < 900; frame.timeS++) {
    const sinceS = Math.max(0, frame.timeS - 600);
    const doubtM = sinceS > 0 && sinceS < 70 ? scatterM : 0.2;
    const change = { changeM: accelMps2 * sinceS, doubtM, stepS: 1, lossS: 0, source: byCarrier, vagueM: 0 };
    followClock(filter, change, frame, model);
  }
  return filter.held?.offsetM ?? 0;
}

it('a turn that passes for the clock is followed, and a fast pull in a turn is not', () => {
  expect(heldM(0.4, 5)).toBe(0);
  expect(heldM(10, 5)).toBeGreaterThan(300);
});
