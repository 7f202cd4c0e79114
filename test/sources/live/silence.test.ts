import { expect, it } from 'vitest';
import { newClockOffset, newEpoch, newInputRecord } from '../../../src/domain/records.ts';
import { SilenceWatch } from '../../../src/sources/live/silence.ts';

/** The seconds at which the device is timed out. */
function timeOuts(sendsAt, seconds, part = () => ({ epoch: newEpoch({}) })) {
  const watch = new SilenceWatch();
  watch.expect('rx', null);
  return Array.from({ length: seconds }, (_, second) => second).filter((second) => {
    const due = watch.tick();
    if (sendsAt(second)) watch.hear(newInputRecord({ device: 'rx', monotonicS: second, ...part(second) }), null);
    return due.length > 0;
  });
}

it('times out a 1 Hz device after 10 s, and repeats until it is back', () => {
  expect(timeOuts((second) => second <= 5 || second >= 24, 40)).toEqual([16, 19, 22]);
});

it('waits for three epochs of a slow device', () => {
  expect(timeOuts((second) => second % 30 === 0 && second <= 90, 183)).toEqual([181]);
});

it('times out a device that never appears', () => {
  expect(timeOuts(() => false, 67)).toEqual([65]);
});

it('does not take the reference clock for the receiver', () => {
  const part = (second) =>
    second <= 5 ? { epoch: newEpoch({}) } : { clockOffset: newClockOffset({ reference: 'host', offsetS: 0 }) };
  expect(timeOuts(() => true, 17, part)).toEqual([16]);
});
