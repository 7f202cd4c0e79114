import type { Frame, Vote } from '../../domain/records.ts';
import { median } from '../../domain/statistics.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { confirmedVote, lasts, type Streak, startStreak } from '../persistence.ts';
import { groupsPerBand, readSky, type Sky, systemName, trackedFromDbHz } from './sky.ts';

interface PatternState {
  groupBySlot: number[];
  equal: Streak;
  equalConfirmed: boolean;
  lone: Streak;
  horizon: Streak;
}

const shared = { detector: 'signal-pattern', aspect: 'signal', cause: 'spoofing' } as const;
const equalPower = defineCheck({ ...shared, check: 'equal-power', unit: 'ratio', weight: 'sufficient' });
const loneGps = defineCheck({ ...shared, check: 'lone-gps', unit: 'dB', weight: 'sufficient' });
const horizon = defineCheck({ ...shared, check: 'horizon', unit: 'dB', weight: 'supporting' });
const checks = [equalPower, loneGps, horizon];

const [gps, galileo] = [0, 1];
const confirmS = 5;
/** Near the tracking limit the weaker signals drop out, which makes the rest look alike. */
const clearOfLimitDbHz = 33;
const strongDbHz = 42;
/** Stragglers this far below the rest are true signals that a spoofer has not covered, or obstructed ones. */
const stragglerDb = 8;
const naturalSpreadDb = 1.8;
const values = new Float64Array(100);

interface Cluster {
  group: number;
  satellites: number;
  meanDbHz: number;
  spreadDb: number;
  /** The spread below which a real sky does not go, over the one seen. */
  ratio: number;
}

/**
 * Antenna gain and path length spread a real constellation by 2 to 6 dB. A few satellites can come closer by
 * chance; many cannot, and neither can some near the horizon and some overhead.
 */
function leastRealSpreadDb(satellites: number, spansSky: boolean): number {
  if (satellites < 5) return 0;
  const bySize = satellites === 5 ? 0.2 : Math.min(1.3, 0.5 + 0.2 * (satellites - 6));
  return spansSky ? 1.4 * bySize : bySize;
}

function clusterOf(sky: Sky, group: number): Cluster {
  let count = 0;
  for (let index = 0; index < sky.count; index++) {
    if (sky.groups[index] === group && sky.cn0DbHz[index] >= trackedFromDbHz) values[count++] = sky.cn0DbHz[index];
  }
  const floorDbHz = median(values, count) - stragglerDb;
  let satellites = 0;
  let sum = 0;
  let squares = 0;
  let low = false;
  let high = false;
  for (let index = 0; index < sky.count; index++) {
    const cn0DbHz = sky.cn0DbHz[index];
    if (sky.groups[index] !== group || cn0DbHz < floorDbHz) continue;
    satellites++;
    sum += cn0DbHz;
    squares += cn0DbHz * cn0DbHz;
    low ||= sky.elevationDeg[index] < 15;
    high ||= sky.elevationDeg[index] > 50;
  }
  const meanDbHz = sum / satellites;
  const spreadDb = Math.sqrt(Math.max(0, squares - sum * meanDbHz) / Math.max(1, satellites - 1));
  let leastDb = meanDbHz < clearOfLimitDbHz ? 0 : leastRealSpreadDb(satellites, low && high);
  // GPS mixes satellite generations of different power; other systems are more alike by nature.
  if (group !== gps) leastDb *= 0.5;
  if (satellites < count) leastDb *= 0.6;
  if (meanDbHz < strongDbHz) leastDb *= 0.7;
  return { group, satellites, meanDbHz, spreadDb, ratio: leastDb / Math.max(0.1, spreadDb) };
}

function equalPowerVote(state: PatternState, sky: Sky, timeS: number): Vote {
  let tightest: Cluster | null = null;
  let naturalDbHz = 0;
  for (let group = 0; group < groupsPerBand; group++) {
    if (sky.tracked[group] < (state.equalConfirmed ? 4 : 5)) continue;
    const cluster = clusterOf(sky, group);
    if (cluster.spreadDb >= naturalSpreadDb) naturalDbHz = Math.max(naturalDbHz, sky.levelDbHz[group]);
    if (tightest === null || cluster.ratio > tightest.ratio) tightest = cluster;
  }
  if (tightest === null) return equalPower.abstain('needs the C/N0 of five satellites of one constellation');
  // One transmitter drowns or forges the other constellations. Beside a strong, natural one, chance is likelier.
  if (naturalDbHz > tightest.meanDbHz - 4 && tightest.spreadDb < naturalSpreadDb) tightest.ratio *= 0.55;
  // Once shown, it stands until the powers spread as a real sky's do.
  const holds = tightest.ratio >= 1 || (state.equalConfirmed && tightest.spreadDb < naturalSpreadDb);
  state.equalConfirmed = lasts(state.equal, holds, timeS, state.equalConfirmed || tightest.ratio >= 2 ? 2 : confirmS);
  const vote = confirmedVote(equalPower, tightest.ratio, 1, state.equalConfirmed);
  if (!state.equalConfirmed) return vote;
  const { satellites, group, meanDbHz, spreadDb } = tightest;
  vote.finding = `${satellites} ${systemName(group)} satellites arrive at ${meanDbHz.toFixed(0)} dB-Hz within ${spreadDb.toFixed(1)} dB of each other, as from one transmitter`;
  vote.onsetS = state.equal.sinceS;
  return vote;
}

/** Galileo shares the GPS carrier, so no antenna, filter or jammer favours one of them by much. */
function loneGpsVote(state: PatternState, sky: Sky, timeS: number): Vote {
  const thresholdDb = 12;
  if (sky.tracked[gps] < 6) return loneGps.abstain('needs six GPS satellites');
  let othersDbHz = 0;
  for (let group = 1; group < groupsPerBand; group++) othersDbHz = Math.max(othersDbHz, sky.levelDbHz[group]);
  const comparable = sky.tracked[galileo] >= 4;
  if (!comparable && state.lone.sinceS === null) return loneGps.abstain('needs four Galileo satellites');
  // Behind a window a few satellites are far stronger than the rest; from a spoofer, all are.
  const { meanDbHz, satellites } = clusterOf(sky, gps);
  const gapDb = satellites >= 6 ? meanDbHz - othersDbHz : 0;
  const confirmed = lasts(state.lone, gapDb >= thresholdDb && meanDbHz >= strongDbHz, timeS, 2 * confirmS);
  const vote = confirmedVote(loneGps, gapDb, thresholdDb, confirmed);
  if (!confirmed) return vote;
  vote.finding = `GPS is ${gapDb.toFixed(0)} dB stronger than every other constellation`;
  vote.onsetS = state.lone.sinceS;
  return vote;
}

/** Antennas lose 5 to 10 dB toward the horizon, and a transmitter on the ground does not know that. */
function horizonVote(state: PatternState, sky: Sky, timeS: number): Vote {
  let [lows, lowSum, highs, highSum] = [0, 0, 0, 0];
  for (let index = 0; index < sky.count; index++) {
    if (sky.groups[index] > galileo) continue;
    if (sky.elevationDeg[index] < 12) {
      lows++;
      lowSum += sky.cn0DbHz[index];
    } else if (sky.elevationDeg[index] > 45) {
      highs++;
      highSum += sky.cn0DbHz[index];
    }
  }
  if (lows < 2 || highs < 2) return horizon.abstain('needs elevations, with satellites low and high');
  const thresholdDbHz = Math.max(46, highSum / highs - 2);
  const confirmed = lasts(state.horizon, lowSum / lows >= thresholdDbHz, timeS, confirmS);
  // Counted from an ordinary low satellite, so that the ratio is small under a real sky.
  const vote = confirmedVote(horizon, lowSum / lows - 35, thresholdDbHz - 35, confirmed);
  if (!confirmed) return vote;
  vote.finding = 'satellites at the horizon are as strong as those overhead';
  vote.onsetS = state.horizon.sinceS;
  return vote;
}

function judge(state: PatternState, frame: Frame): Vote[] {
  if (!frame.epoch?.signals.length) return checks.map((check) => check.abstain('needs C/N0 per signal'));
  const sky = readSky(frame.epoch.signals, frame, state.groupBySlot);
  return [
    equalPowerVote(state, sky, frame.timeS),
    loneGpsVote(state, sky, frame.timeS),
    horizonVote(state, sky, frame.timeS),
  ];
}

export const signalPattern = defineDetector({
  name: 'signal-pattern',
  doc: 'Powers that no real sky shows. It needs no baseline, so it sees an attack that began before the first record.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({
    start: (): PatternState => ({
      groupBySlot: [],
      equal: startStreak(),
      equalConfirmed: false,
      lone: startStreak(),
      horizon: startStreak(),
    }),
    judge,
  }),
});
