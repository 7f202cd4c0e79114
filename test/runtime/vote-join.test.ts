import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { newBallot, newFrame, newSite, newVote } from '../../src/domain/records.ts';
import { addBallot, addFrame, overdue, overdueBallot, startVoteJoin } from '../../src/runtime/tasks/vote-join.ts';

const byKind = { receiver: ['quick', 'slow'], vehicle: [] };
const frame = (index, session = 'first') =>
  newFrame({
    device: 'roof',
    kind: 'receiver',
    index,
    session,
    sequence: index,
    timeS: 10 * index,
    stepS: 10,
    intervalS: 10,
    site: newSite(),
  });
function ballot(frameIndex, detector, statistic = 0, weight = 'sufficient') {
  const vote = newVote({
    detector,
    check: 'c',
    aspect: 'time',
    statistic,
    threshold: 1,
    unit: '',
    weight,
    cause: 'spoofing',
  });
  return newBallot({ device: 'roof', frameIndex, detector, votes: [vote] });
}

function count(arrivals) {
  const [join, judged] = [startVoteJoin(), []];
  for (const arrival of arrivals) {
    if ('detector' in arrival) addBallot(join, arrival, byKind, 5, judged);
    else addFrame(join, arrival, byKind, judged);
  }
  return judged;
}

describe("the fuser's join of frames and votes", () => {
  it('counts the same however frames and ballots interleave and repeat', () => {
    const indexes = [0, 1, 2, 3];
    const streams = [
      indexes.map((index) => frame(index)),
      ...byKind.receiver.map((name) => indexes.map((index) => ballot(index, name, 2))),
    ];
    const property = fc.property(fc.array(fc.tuple(fc.nat(2), fc.nat(4)), { size: 'medium' }), (turns) => {
      const arrivals = turns.flatMap(([stream, upTo]) => streams[stream].slice(0, upTo));
      expect(count([...arrivals, ...streams.flat()])).toEqual(count(streams.flat()));
    });
    expect(count(streams.flat())).toHaveLength(4);
    fc.assert(property, { seed: 1 });
  });

  it('goes on without an overdue detector, and takes from its late votes only those that stand alone', () => {
    const without = [0, 1, 2, 3].flatMap((index) => [
      frame(index),
      ballot(index, 'quick'),
      overdueBallot(frame(index), 'slow'),
    ]);
    const late = [ballot(0, 'slow', 0), ballot(1, 'slow', 2, 'supporting'), ballot(2, 'slow', 2), ballot(2, 'slow', 2)];
    const judged = count([...without, ...late]);
    expect(judged.slice(0, 4).map(({ ballots }) => ballots[1].failure)).toEqual(Array(4).fill(overdue));
    expect(judged.slice(4)).toMatchObject([{ frame: { timeS: 30, stepS: 0 }, ballots: [{ votes: [{ onsetS: 20 }] }] }]);
  });

  it('follows a `prepare` that has lost its state and counts anew', () => {
    const round = (index, session) => [frame(index, session), ballot(index, 'quick'), ballot(index, 'slow')];
    expect(count([...round(0), ...round(1), ...round(0, 'second')]).map(({ frame }) => frame.index)).toEqual([0, 1, 0]);
  });
});
