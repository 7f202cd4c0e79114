import { moved, offsetFrom } from '../domain/geodesy.ts';
import type { Judged } from '../domain/outputs.ts';
import {
  type Alert,
  type AspectTrust,
  type Candidate,
  type Fix,
  type Frame,
  newTrackPoint,
  type Position,
  type TrackPoint,
  type TrackSource,
} from '../domain/records.ts';
import { crossed } from '../domain/votes.ts';
import { fixIntervalOf } from '../navigation/inertial/steps.ts';
import { standsAlone } from './evidence.ts';

type Estimate = Omit<Candidate, 'uncertaintyM'> & Pick<TrackPoint, 'uncertaintyM'>;

export interface TrackState {
  /** The last trusted position. */
  position: Position | null;
  uncertaintyM?: number | null;
  source?: TrackSource;
  revision: number;
  timeS: number;
  /** Between fixes. */
  intervalS: number;
  /** When a fix last came, and when one was last used. */
  fixAtS: number;
  gnssAtS: number;
  distrusting: boolean;
  /** Recent measured points, about a second apart, to go back to. */
  anchors: Estimate[];
}

const maxAnchors = 40;
/** A vehicle's last velocity says little about it after this long. */
const straightForS = 10;
/** How fast a device that seemed to stand still may move off. */
const unseenSpeedMps = 3;
/** Bounds the points of one frame, whatever gap lies before it. */
const maxExtrapolated = 2000;
/** From a receiver's accuracy figure, about one deviation of the distance, to 95%. */
const accuracyTo95 = 2;

export function startTrack(): TrackState {
  return {
    position: null,
    revision: 0,
    timeS: Number.NEGATIVE_INFINITY,
    intervalS: 0,
    fixAtS: 0,
    gnssAtS: Number.NEGATIVE_INFINITY,
    distrusting: false,
    anchors: [],
  };
}

/** Appends a point to a track that is kept whole, in place of those that it revises. */
export function addToTrack(track: TrackPoint[], point: TrackPoint): void {
  if (point.revision > (track.at(-1)?.revision ?? point.revision)) {
    track.length = track.findLastIndex(({ timeS }) => timeS < point.timeS) + 1;
  }
  track.push(point);
}

function offered({ ballots }: Judged, source: TrackSource): Candidate[] | null {
  for (const { votes } of ballots) {
    for (const { candidates } of votes) if (candidates?.at(-1)?.source === source) return candidates;
  }
  return null;
}

function estimateOf({ latitudeDeg, longitudeDeg, altitudeM, horizontalAccuracyM }: Fix, timeS: number): Estimate {
  const uncertaintyM = horizontalAccuracyM && accuracyTo95 * horizontalAccuracyM;
  return { timeS, latitudeDeg, longitudeDeg, altitudeM, uncertaintyM, source: 'gnss' };
}

/** Where no detector has a position to offer: the line through the last two anchors, at the fix rate. */
function extrapolate({ anchors, intervalS }: TrackState, afterS: number, untilS: number, fixed: boolean): Estimate[] {
  const last = anchors.at(-1);
  if (last === undefined) return [];
  const before = fixed ? last : (anchors.at(-2) ?? last);
  const { northM, eastM } = offsetFrom(before, last);
  const spanS = last.timeS - before.timeS || 1;
  const spreadMps = fixed ? 0 : unseenSpeedMps + Math.hypot(northM, eastM) / spanS;
  const count = Math.min(Math.floor((untilS - afterS) / intervalS + 0.1), maxExtrapolated);
  return Array.from({ length: count }, (_, index) => {
    const timeS = untilS - (count - 1 - index) * intervalS;
    const spans = Math.min(timeS - last.timeS, straightForS) / spanS;
    const uncertaintyM = (last.uncertaintyM ?? 0) + spreadMps * (timeS - last.timeS) || null;
    return {
      timeS,
      ...moved(last, spans * northM, spans * eastM),
      altitudeM: last.altitudeM,
      uncertaintyM,
      source: 'lr',
    };
  });
}

function emit(state: TrackState, frame: Frame, estimate: Estimate, points: TrackPoint[]): void {
  const { timeS, latitudeDeg, longitudeDeg, altitudeM, uncertaintyM, source } = estimate;
  const uptimeS = frame.uptimeS === null ? null : frame.uptimeS - (frame.timeS - timeS);
  const { device } = frame;
  const { revision } = state;
  points.push(
    newTrackPoint({ device, revision, timeS, uptimeS, latitudeDeg, longitudeDeg, altitudeM, uncertaintyM, source }),
  );
  state.position = { latitudeDeg, longitudeDeg, altitudeM };
  state.uncertaintyM = uncertaintyM;
  state.source = source;
  state.timeS = timeS;
  if (source === 'gnss') state.gnssAtS = timeS;
}

function goBack(state: TrackState, toS: number): void {
  state.revision++;
  state.timeS = Number.NEGATIVE_INFINITY;
  // With no earlier anchor, the oldest one is still the least misled.
  state.anchors = state.anchors.filter(({ timeS }, index) => timeS < toS || index === 0);
}

function follow(state: TrackState, frame: Frame, estimates: Estimate[], points: TrackPoint[]): void {
  if (estimates[0].timeS < state.timeS) goBack(state, estimates[0].timeS);
  const { anchors } = state;
  for (const estimate of estimates) {
    // One point at each fix, and others only where a fix is missing.
    const untilFixS = frame.epoch?.fix ? frame.timeS - estimate.timeS : Number.POSITIVE_INFINITY;
    const dueS = untilFixS === 0 ? 1e-6 : 0.95 * state.intervalS;
    if (estimate.timeS - state.timeS < dueS || (untilFixS > 0 && untilFixS < state.intervalS / 2)) continue;
    emit(state, frame, estimate, points);
    if (estimate.timeS - (anchors.at(-1)?.timeS ?? Number.NEGATIVE_INFINITY) < 0.9) continue;
    // The oldest is used again, so that a quiet device leaves the garbage collector nothing old.
    anchors.push(anchors.length < maxAnchors ? { ...estimate } : Object.assign(anchors.shift() as Estimate, estimate));
  }
}

/** An alert stays open for a while after its checks have cleared; the fix is usable again before that. */
function hasRecovered({ ballots }: Judged, open: Alert): boolean {
  const votes = ballots.flatMap((ballot) => ballot.votes);
  const hasCleared = ({ detector, check }: Alert['evidence'][number]): boolean =>
    votes.some(
      (vote) => vote.detector === detector && vote.check === check && vote.abstains === null && !crossed(vote),
    );
  return open.evidence.some(hasCleared) && !votes.some((vote) => standsAlone(vote));
}

/** Adds the frame's trusted positions to `points`. Inertial data sees turns that a line cannot, so it comes first. */
export function extendTrack(
  state: TrackState,
  judged: Judged,
  open: Alert | null,
  trust: AspectTrust,
  points: TrackPoint[],
): void {
  const { frame } = judged;
  const fix = frame.epoch?.fix ?? null;
  const distrusting = open !== null && trust.position === 'untrusted' && !hasRecovered(judged, open);
  const sinceS =
    distrusting && !state.distrusting ? Math.max(open.onsetS, state.anchors[0]?.timeS ?? 0) : Number.POSITIVE_INFINITY;
  state.distrusting = distrusting;
  if (fix !== null) {
    state.intervalS = fixIntervalOf(frame, state.intervalS, state.fixAtS);
    state.fixAtS = frame.timeS;
  }

  const estimates =
    offered(judged, 'inertial') ??
    (fix === null || distrusting ? offered(judged, 'lr') : (offered(judged, 'gnss') ?? [estimateOf(fix, frame.timeS)]));
  const firstS = estimates?.[0].timeS ?? frame.timeS + state.intervalS;
  if (sinceS <= state.gnssAtS && sinceS < firstS) {
    goBack(state, sinceS);
    const afterS = Math.max(sinceS - 2 * state.intervalS, state.anchors[0].timeS);
    for (const estimate of extrapolate(state, afterS, firstS - state.intervalS, frame.site.fixed))
      emit(state, frame, estimate, points);
  }
  if (estimates !== null) follow(state, frame, estimates, points);
  else if (frame.control === null || frame.samples.length > 0) {
    const afterS = Math.max(state.timeS, state.anchors[0]?.timeS ?? 0);
    for (const estimate of extrapolate(state, afterS, frame.timeS, frame.site.fixed))
      emit(state, frame, estimate, points);
  }
}
