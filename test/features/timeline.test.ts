import fc from 'fast-check';
import { expect, it } from 'vitest';
import { newEpoch, newFix, newInputRecord } from '../../src/domain/records.ts';
import { advance, startTimeline } from '../../src/features/timeline.ts';

const startMs = Date.UTC(2026, 0, 1);
const epochAt = (claimedS, fields = {}, epoch = {}) =>
  newInputRecord({
    device: 'one',
    gnssTimeMs: claimedS === null ? null : startMs + 1000 * claimedS,
    epoch: newEpoch({ fix: newFix({ latitudeDeg: 1e-6 * (claimedS ?? 0), longitudeDeg: 0 }), ...epoch }),
    ...fields,
  });

function follow(records) {
  const line = startTimeline();
  const timesS = records.map((record) => {
    advance(line, record);
    return line.timeS;
  });
  return { timesS, offsetS: line.claimedOffsetS };
}

const claims = (...claimedS) => follow(claimedS.map((each) => epochAt(each)));

it('takes a forward jump in a file for a gap', () => {
  expect(claims(0, 1, 2, 500, 501)).toEqual({ timesS: [0, 1, 2, 500, 501], offsetS: 0 });
});

it('goes on at the usual pace when time is set back, and when it returns', () => {
  expect(claims(0, 1, 2, -997, -996).offsetS).toBe(-1000);
  expect(claims(0, 1, 2, -997, -996, 5)).toEqual({ timesS: [0, 1, 2, 2, 4, 5], offsetS: 0 });
});

it('stands still for a repeated or late epoch', () => {
  expect(claims(0, 1, 2, 2, 4, 3, 5)).toEqual({ timesS: [0, 1, 2, 2, 4, 4, 5], offsetS: 0 });
});

it('sees no jump in an announced leap second', () => {
  const lastMs = Date.UTC(2016, 11, 31, 23, 59, 59);
  const records = [-2, -1, 0, 1].map((offsetS, index) =>
    epochAt(index, { gnssTimeMs: lastMs + 1000 * offsetS, uptimeS: offsetS + (offsetS > 0 ? 1 : 0) + 10 }),
  );
  expect(follow(records).offsetS).toBe(0);
});

it('does not follow the setting of a clock at a cold start', () => {
  const searching = { fix: null, fixLost: true };
  expect(follow([epochAt(0, {}, searching), epochAt(1, {}, searching), epochAt(3e7)]).timesS).toEqual([0, 1, 2]);
});

it('sees no jump after epochs that had no time', () => {
  expect(claims(0, 1, null, null, null, null, 3).offsetS).toBe(0);
});

it('lets arrival limit a forward jump, but not a backlog', () => {
  const arriving = (pairs) => follow(pairs.map(([claimedS, monotonicS]) => epochAt(claimedS, { monotonicS })));
  expect(
    arriving([
      [0, 0],
      [1, 1],
      [602, 2],
    ]),
  ).toEqual({ timesS: [0, 1, 2], offsetS: 600 });
  expect(
    arriving([
      [0, 0],
      [1, 1],
      [2, 9],
      [3, 9],
      [9, 9],
    ]),
  ).toEqual({ timesS: [0, 1, 2, 3, 9], offsetS: 0 });
});

it('reads a recording that is replayed in a rush as the file that it is', () => {
  const records = [0, 30, 60, 90, 600, 630].map((claimedS, index) => epochAt(claimedS, { monotonicS: index / 100 }));
  expect(follow(records)).toEqual({ timesS: [0, 30, 60, 90, 600, 630], offsetS: 0 });
});

it('takes no gap of a rushed recording for a jump when the link has just stalled', () => {
  const rushed = (fromS, count, atS) =>
    Array.from({ length: count }, (_, index) => epochAt(fromS + index, { monotonicS: atS + index / 1000 }));
  const { timesS, offsetS } = follow([...rushed(0, 50, 0), ...rushed(50, 3, 4), ...rushed(900, 5, 4.1)]);
  expect([timesS.at(-1), offsetS]).toEqual([904, 0]);
});

it('still limits a jump on a live feed that comes in batches', () => {
  const batched = Array.from({ length: 30 }, (_, index) => epochAt(index, { monotonicS: 3 * Math.floor(index / 3) }));
  expect(follow([...batched, epochAt(630, { monotonicS: 30 })]).offsetS).toBe(600);
});

it("ignores another host's clock on a control record", () => {
  const accept = newInputRecord({ device: 'one', control: 'accept', receivedAtMs: startMs + 1e9 });
  const [first, second, ...setBack] = [0, 1, -900, -899].map((claimedS, index) =>
    epochAt(claimedS, { receivedAtMs: startMs + 1000 * index }),
  );
  expect(follow([first, second, accept, ...setBack]).timesS).toEqual([0, 1, 1, 1, 3]);
});

it('only moves forward, whatever the clocks say', () => {
  const clock = fc.option(fc.integer({ min: -20, max: 1e5 }));
  const record = fc
    .tuple(clock, clock, clock)
    .map(([claimedS, uptimeS, monotonicS]) => epochAt(claimedS, { uptimeS, monotonicS }));
  const forward = (records) =>
    follow(records).timesS.every((timeS, index, all) => timeS >= (all[index - 1] ?? 0) && Number.isFinite(timeS));
  fc.assert(fc.property(fc.array(record), forward), { seed: 1 });
});

const upTo = (count, fromS = 0) => Array.from({ length: count }, (_, index) => fromS + index);

it('adds up no jumps between two interleaved clocks', () => {
  expect(claims(...upTo(30).flatMap((second) => [second, second - 14])).offsetS).toBe(0);
});

it('passes over an overlap of an hour, but not over a time that is set back on a position that stands', () => {
  expect(claims(...upTo(4000), ...upTo(4000, 400)).offsetS).toBe(0);
  const standing = (second) => epochAt(second, {}, { fix: newFix({ latitudeDeg: 1, longitudeDeg: 1 }) });
  expect(follow([...upTo(100), ...upTo(10, 40)].map(standing)).offsetS).toBe(-60);
});

it.each([
  ['a burst', 0.001, 0],
  ['a replay', 1, expect.closeTo(-60, 0)],
])('tells %s of epochs that a live feed had sent before', (_, arrivalStepS, offsetS) => {
  const sent = upTo(100).map((second) => epochAt(second, { monotonicS: second }));
  const again = upTo(70).map((index) => epochAt(40 + index, { monotonicS: 100 + index * arrivalStepS }));
  expect(follow([...sent, ...again]).offsetS).toEqual(offsetS);
});

it('runs on after one record with an uptime', () => {
  const records = upTo(6).map((second) => epochAt(second, { uptimeS: second === 2 ? 1e9 : null }));
  expect(follow(records)).toEqual({ timesS: upTo(6), offsetS: 0 });
});
