import { expect, it } from 'vitest';
import { claimedTime } from '../../src/detectors/timing/claimed-time.ts';
import { timeDrift } from '../../src/detectors/timing/time-drift.ts';
import { crossed } from '../../src/domain/votes.ts';
import { frameRecord, startFraming } from '../../src/features/framing.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';

const records = [...simulateReceiver({ profile: 'nmea', durationS: 400 })].map((record, second) => ({
  ...record,
  monotonicS: second,
}));

/** All fields that version 0.1.0 had, after 5,000 s of a feed whose time has been set back by an hour. */
const timeline = () => ({
  ...{ timeS: 5000, session: '', uptimeS: null, monotonicS: -1, receivedAtMs: null, backlogS: 0, paced: 5 },
  ...{ claimedS: records[0].gnssTimeMs / 1000 + 17, claimedAtS: 5000, dated: true, guessed: false, provisional: false },
  ...{ claimedOffsetS: -3600, epochAtS: 5000, intervalS: 1, epochs: 5000, rangesAtS: 0, claimedJumpS: 0 },
  order: { claimsS: [records[0].gnssTimeMs / 1000 + 17], contents: [4123.57], doubted: 0 },
  ranges: { satellites: [], codes: [], rangesM: [], ratesMps: [] },
  rebooted: false,
});
const claims = () => ({
  ...{ offsetS: -3600, believedOffsetS: -3600, believedAtS: 5000, wrongS: -3600, startedAtS: 0, leapSeconds: null },
  ...{ gapS: 0, wrongSinceS: 4000, confirmed: true, notice: null },
});
const drift = () => ({
  ...{ session: '', windowFromS: 4990, windowLeadS: 5001, uptimeLeadS: 0, lastLeadS: 5001, windows: 100 },
  ...{ rateSps: 0, scatterS: 0.01, driftS: 2, onsetS: 4000 },
});

function framesAfterUpgrade() {
  const framing = { ...startFraming(), timeline: timeline() };
  return records.flatMap((record) => frameRecord(framing, record) ?? []);
}

it('a timeline runs on from its saved state', () => {
  const frames = framesAfterUpgrade();
  expect(frames.map(({ timeS }) => timeS)).toEqual(records.map((_, second) => 5001 + second));
  expect(frames.filter(({ claimedJumpS, rebooted }) => claimedJumpS !== 0 || rebooted)).toEqual([]);
});

it.each([
  [claimedTime, claims, 3600],
  [timeDrift, drift, 2],
])('$name holds its saved offset, and never votes clear', (definition, saved, errorS) => {
  const [{ judge }, state] = [definition.create({}), saved()];
  const votes = framesAfterUpgrade().map((frame) => judge(state, frame)[0]);
  expect(definition.stateVersion).toBe(1);
  expect(votes.filter((vote) => vote.abstains === null && !crossed(vote))).toEqual([]);
  expect(votes.at(-1).error).toBeCloseTo(errorS, 1);
});
