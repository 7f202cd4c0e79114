import type { Judged, Outputs } from '../domain/outputs.ts';
import { type AspectTrust, type Epoch, newEpoch, type Status, type Vote } from '../domain/records.ts';
import { homeOf } from '../site/consensus.ts';
import { type NavigationNews, noteNavigation, takeNews } from '../site/navigation-news.ts';
import { type AlertingState, currentAlert, missingDetectorsOf, startAlerting, updateAlert } from './alerting.ts';
import { addPlannedLines, type BeforeWork } from './planned-work.ts';
import {
  hasOutgrown,
  noteSensitivity,
  type Sensitivity,
  smallestStepOf,
  startSensitivity,
  timeIntegrityOf,
} from './protection.ts';
import type { FusionRules } from './rules.ts';
import { addSegments, placeOf, type Segmenter, startSegmenter } from './segments.ts';
import { extendTrack, startTrack, type TrackState } from './track.ts';
import { type CheckedAt, noteChecks, sameTrust, trustOf } from './trust.ts';
import { startUtcClock, type UtcClock, utcOf } from './utc.ts';

export interface FuserState {
  alerting: AlertingState;
  track: TrackState;
  checkedAtS: CheckedAt;
  trust: AspectTrust | null;
  statusAtS: number;
  heardAtMs: number | null;
  /** For a status on a frame without one. It has no signals. */
  epoch: Epoch | null;
  sensitivity?: Sensitivity;
  news?: NavigationNews;
  /** As the last status gave it. */
  protectionS?: number | null;
  /** During a maintenance window. */
  beforeWork?: BeforeWork;
  utc?: UtcClock;
  segments?: Segmenter;
}

export function startFuser(): FuserState {
  const never = Number.NEGATIVE_INFINITY;
  return {
    alerting: startAlerting(),
    track: startTrack(),
    checkedAtS: { position: never, time: never, signal: never },
    trust: null,
    statusAtS: never,
    heardAtMs: null,
    epoch: null,
  };
}

/** Adds the alert line, status and track points of one judged frame to `outputs`. */
export function fuse(state: FuserState, judged: Judged, rules: FusionRules, outputs: Outputs): void {
  const { frame } = judged;
  const linesBefore = outputs.alerts.length;
  addPlannedLines(state, judged, rules, outputs.alerts);
  const line = frame.maintenance ? null : updateAlert(state.alerting, judged, rules);
  if (line !== null) outputs.alerts.push(line);
  noteChecks(state.checkedAtS, judged, rules);
  state.sensitivity ??= startSensitivity();
  const { sensitivity } = state;
  noteSensitivity(sensitivity, judged, rules);
  const trust = trustOf(state.alerting, state.checkedAtS, judged, rules, smallestStepOf(sensitivity, judged, rules));
  extendTrack(state.track, judged, state.alerting.open, trust, outputs.tracks);
  state.utc ??= startUtcClock();
  const utcMs = utcOf(state.utc, frame, state.alerting.open);
  for (let index = linesBefore; index < outputs.alerts.length; index++) {
    const position = placeOf({
      site: frame.site,
      trustedPosition: state.track.position,
      epoch: frame.epoch ?? state.epoch,
    });
    Object.assign(outputs.alerts[index], { utcMs, position });
  }
  // Keeping every epoch's signals until the next would have the garbage collector move them all.
  if (frame.epoch?.signals.length === 0) state.epoch = frame.epoch;
  if (frame.control === null || state.heardAtMs === null) state.heardAtMs = frame.receivedAtMs;
  state.news ??= { digests: new Map(), untold: new Map() };
  noteNavigation(state.news, frame);

  const due = frame.timeS - state.statusAtS >= rules.statusS || frame.control !== null;
  const changed = !sameTrust(trust, state.trust) || hasOutgrown(state.protectionS ?? null, sensitivity, judged, rules);
  if (!due && outputs.alerts.length === linesBefore && !changed) return;
  const time = frame.kind === 'receiver' ? timeIntegrityOf(sensitivity, state.alerting, judged, rules) : null;
  state.protectionS = time?.protectionS;
  if (frame.epoch !== null) state.epoch = newEpoch({ ...frame.epoch, signals: [] });
  state.trust = trust;
  state.statusAtS = frame.timeS;
  const status: Status = {
    device: frame.device,
    kind: frame.kind,
    site: frame.site,
    timeS: frame.timeS,
    intervalS: frame.intervalS,
    gnssTimeMs: frame.gnssTimeMs,
    uptimeS: frame.uptimeS,
    receivedAtMs: frame.receivedAtMs,
    silentForS: Math.max(0, (frame.receivedAtMs ?? 0) - (state.heardAtMs ?? 0)) / 1000,
    trust,
    alert: line?.state === 'firing' ? line : currentAlert(state.alerting),
    votes: ([] as Vote[]).concat(...judged.ballots.map((ballot) => ballot.votes)),
    missingDetectors: missingDetectorsOf(judged),
    epoch: frame.epoch ?? state.epoch,
    trustedPosition: state.track.position,
    trustedUncertaintyM: state.track.uncertaintyM ?? null,
    trustedSource: state.track.source ?? null,
    time,
    navigation: homeOf({ site: frame.site, trustedPosition: state.track.position }) ? takeNews(state.news) : [],
    utcMs,
    segment: null,
    endedSegment: null,
  };
  state.segments ??= startSegmenter();
  addSegments(state.segments, status, rules);
  outputs.statuses.push(status);
}
