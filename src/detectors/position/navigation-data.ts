import type { Ephemeris, Frame, LeapSeconds, Vote } from '../../domain/records.ts';
import { gpsSToUtcMs, leapSecondsAt, utcMsToGpsS } from '../../domain/time.ts';
import { disagreementM } from '../../navigation/orbit.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';

/** The latest broadcast of one satellite. */
interface Heard {
  atS: number;
  issueOfData: number;
  doubt: string | null;
  /** The latest one that gave no cause for doubt. */
  trusted: Ephemeris | null;
}

interface NavigationState {
  heard: Map<string, Heard>;
  leapSeconds: LeapSeconds | null;
  oddLeap: { finding: string; atS: number } | null;
  votes: Vote[];
  judgedAtS: number;
}

const shared = { detector: 'navigation-data', weight: 'sufficient', unit: 'satellites', cause: 'spoofing' } as const;
const orbits = defineCheck({ ...shared, check: 'orbits', aspect: 'position' });
const issues = defineCheck({ ...shared, check: 'issue-of-data', aspect: 'signal' });
const leaps = defineCheck({ ...shared, check: 'leap-seconds', aspect: 'time', unit: '', cause: 'time_fault' });

/** Generous bounds around each constellation's design. QZSS flies several kinds of orbit, and is left out. */
const designs: Record<string, { sqrtA: number; maxEccentricity: number }> = {
  G: { sqrtA: 5153.6, maxEccentricity: 0.04 },
  E: { sqrtA: 5440.6, maxEccentricity: 0.04 },
};
/** Launched into eccentric orbits in 2014. */
const strayed = ['E14', 'E18'];
const sqrtASpread = 10;
const inclinationRad = { min: 0.85, max: 1.1 };
/** Two issues that are both valid agree to a few metres. */
const maxDisagreementM = 200;
const comparableS = 3 * 3600;
/** One satellite can be faulty, and one message can be damaged. */
const minDoubted = 3;
/** Each satellite counts its own issues, so up to three or four in view share a number by chance. */
const minSameIssue = 6;
/** Every ephemeris is repeated twice a minute; the margin is for weak signals. */
const heardForS = 120;
const decodableDbHz = 33;
const rejudgesS = 10;
const maxSatellites = 128;

function isPossible(ephemeris: Ephemeris): boolean {
  const { satellite, sqrtA, eccentricity, i0Rad } = ephemeris;
  const design = designs[satellite[0]];
  const inShape = Math.abs(sqrtA - design.sqrtA) <= sqrtASpread && eccentricity <= design.maxEccentricity;
  return (inShape || strayed.includes(satellite)) && i0Rad >= inclinationRad.min && i0Rad <= inclinationRad.max;
}

function doubtOf(ephemeris: Ephemeris, trusted: Ephemeris | null): string | null {
  if (!isPossible(ephemeris)) return 'broadcast orbits that no such satellite flies';
  const comparable = trusted !== null && Math.abs(ephemeris.toeGpsS - trusted.toeGpsS) <= comparableS;
  return comparable && disagreementM(ephemeris, trusted) > maxDisagreementM
    ? 'broadcast orbits that contradict their earlier ones'
    : null;
}

function hear({ heard }: NavigationState, ephemeris: Ephemeris, timeS: number): void {
  const { satellite, issueOfData, healthy } = ephemeris;
  // A satellite is set unhealthy before a manoeuvre, and comes back in another orbit.
  if (!healthy || !(satellite[0] in designs)) {
    heard.delete(satellite);
    return;
  }
  const trusted = heard.get(satellite)?.trusted ?? null;
  const doubt = doubtOf(ephemeris, trusted);
  if (heard.size < maxSatellites || heard.has(satellite))
    heard.set(satellite, { atS: timeS, issueOfData, doubt, trusted: doubt === null ? ephemeris : trusted });
}

/** Leap seconds come only at the end of a month, and one at a time (ITU-R TF.460-6). */
function isPossibleLeap({ current, future, effectiveGpsS }: LeapSeconds): boolean {
  if (future === null || future === current) return true;
  const atMonthEnd = effectiveGpsS === null || new Date(gpsSToUtcMs(effectiveGpsS + 3600)).getUTCDate() === 1;
  return Math.abs(future - current) === 1 && atMonthEnd;
}

function hearLeapSeconds(state: NavigationState, leapSeconds: LeapSeconds, { timeS, gnssTimeMs }: Frame): void {
  const known = state.leapSeconds;
  const { current } = leapSeconds;
  const due = known?.effectiveGpsS && gnssTimeMs !== null && utcMsToGpsS(gnssTimeMs) > known.effectiveGpsS - 3600;
  const inTable = gnssTimeMs !== null && current === leapSecondsAt(gnssTimeMs);
  // A first count that the table lacks may only be newer than the table.
  const expected = known === null || current === known.current || inTable || (due && current === known.future);
  if (expected && isPossibleLeap(leapSeconds)) {
    state.leapSeconds = leapSeconds;
    state.oddLeap = null;
    return;
  }
  const finding = expected
    ? `a satellite announces a change to ${leapSeconds.future} leap seconds that cannot be`
    : `a satellite broadcasts ${current} leap seconds after ${known.current}, with no announcement`;
  state.oddLeap = { finding, atS: timeS };
}

function judgeOrbits(recent: Heard[]): Vote {
  const doubted = recent.filter(({ doubt }) => doubt !== null);
  const vote = orbits.vote(doubted.length, minDoubted);
  if (doubted.length >= minDoubted) vote.finding = `${doubted.length} satellites ${doubted[0].doubt}`;
  return vote;
}

/** Galileo numbers its issues by the time of day, so there they are all alike. */
function judgeIssues(gps: Heard[]): Vote {
  const counts = gps.map((one) => gps.filter(({ issueOfData }) => issueOfData === one.issueOfData).length);
  const most = Math.max(0, ...counts);
  const vote = issues.vote(most, minSameIssue);
  if (most >= minSameIssue)
    vote.finding = `${most} GPS satellites broadcast the same issue of data (${gps[counts.indexOf(most)].issueOfData})`;
  return vote;
}

function judgeLeaps({ leapSeconds, oddLeap }: NavigationState, timeS: number): Vote {
  if (leapSeconds === null && oddLeap === null) return leaps.abstain('no broadcast leap seconds');
  const vote = leaps.vote(oddLeap !== null && timeS - oddLeap.atS <= heardForS ? 1 : 0, 1);
  if (vote.statistic > 0) vote.finding = oddLeap?.finding ?? null;
  return vote;
}

function judge(state: NavigationState, frame: Frame): Vote[] {
  const { timeS } = frame;
  let news = false;
  for (const { fromFile, ephemeris, leapSeconds } of frame.navigation) {
    if (fromFile) continue;
    news = true;
    if (ephemeris !== null) hear(state, ephemeris, timeS);
    if (leapSeconds !== null) hearLeapSeconds(state, leapSeconds, frame);
  }
  if (!news && (state.judgedAtS < 0 || timeS - state.judgedAtS < rejudgesS)) return state.votes;
  // Some feeds send an ephemeris only when it changes.
  for (const { satellite, cn0DbHz } of frame.epoch?.signals ?? []) {
    const heard = state.heard.get(satellite);
    if (heard !== undefined && (cn0DbHz ?? 0) >= decodableDbHz) heard.atS = timeS;
  }
  const recent = [...state.heard].filter(([, { atS }]) => timeS - atS <= heardForS);
  state.judgedAtS = timeS;
  state.votes = [
    judgeOrbits(recent.map(([, heard]) => heard)),
    judgeIssues(recent.filter(([satellite]) => satellite[0] === 'G').map(([, heard]) => heard)),
    judgeLeaps(state, timeS),
  ];
  return state.votes;
}

export const navigationData = defineDetector({
  name: 'navigation-data',
  doc: 'Broadcast orbits, issue numbers and leap seconds that real satellites do not send.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({
    start: (): NavigationState => ({
      heard: new Map(),
      leapSeconds: null,
      oddLeap: null,
      votes: [orbits.abstain('no broadcast navigation data; switch on subframes or RTCM 1019')],
      judgedAtS: -1,
    }),
    judge,
  }),
});
