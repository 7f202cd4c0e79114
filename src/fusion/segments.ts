// Thins a device's statuses for the history. It is part of fusion, so that every way of running gives the same.

import { epochMeasures, epochMerges, highest, type Merge, measuresOf } from '../domain/epoch-measures.ts';
import { distanceM } from '../domain/geodesy.ts';
import { newPosition, newSegment, type Position, type Segment, type Status } from '../domain/records.ts';
import type { FusionRules } from './rules.ts';
import { isJudgement, lifetimeS, sameTrust } from './trust.ts';

export interface Segmenter {
  open: Segment | null;
  /** When each detector last judged a status, on the timeline. */
  judgedAtS: Map<string, number>;
}

const longestS = { receiver: 60, vehicle: 30 };
/** The first minutes of an alert are kept more finely. */
const earlyS = 600;
const longestEarlyS = 10;
/** Half a cell of the interference map. */
const farthestM = 500;
/** Some checks judge only some epochs, and a status shows one. */
const coversS = 30;

export function startSegmenter(): Segmenter {
  return { open: null, judgedAtS: new Map() };
}

/** A feed of raw measurements has no fix, but may state where its station is. */
export function placeOf({
  site,
  trustedPosition,
  epoch,
}: Pick<Status, 'site' | 'trustedPosition' | 'epoch'>): Position | null {
  return site.surveyed ?? trustedPosition ?? epoch?.stationPosition ?? null;
}

function ratiosOf({ judgedAtS }: Segmenter, status: Status, rules: FusionRules): Segment['ratios'] {
  const now = new Map<string, number>();
  for (const vote of status.votes) {
    if (!isJudgement(vote) || rules.shadow.has(vote.detector)) continue;
    now.set(vote.detector, Math.max(now.get(vote.detector) ?? 0, vote.statistic / vote.threshold));
    judgedAtS.set(vote.detector, status.timeS);
  }
  if (status.silentForS > 0) judgedAtS.clear();
  const oldestS = status.timeS - coversS - lifetimeS(status, rules.statusS);
  const ratios: Segment['ratios'] = {};
  for (const [detector, atS] of judgedAtS) if (atS >= oldestS) ratios[detector] = now.get(detector) ?? 0;
  return ratios;
}

function merged(merge: Merge, earlier: number | null, later: number | null): number | null {
  const value = merge(earlier ?? Number.NaN, later ?? Number.NaN);
  return Number.isNaN(value) ? null : value;
}

/** Of no length. */
function segmentAt(atMs: number, status: Status, ratios: Segment['ratios']): Segment {
  const { device, kind, timeS, trust, alert, time } = status;
  const epoch = status.silentForS > 0 ? null : status.epoch;
  const segment = newSegment({
    device,
    kind,
    site: status.site.name,
    fromMs: atMs,
    toMs: atMs,
    timeS,
    trust,
    cause: alert?.cause,
    severity: alert?.severity,
    ratios,
    position: placeOf(status),
    uncertaintyM: status.site.surveyed ? null : status.trustedUncertaintyM,
    estimated: !status.site.surveyed && (status.trustedSource ?? 'gnss') !== 'gnss',
    reportedPosition: epoch?.fix && newPosition(epoch.fix),
    timeErrorS: merged(highest, time?.errorS ?? null, alert?.timeErrorS ?? null),
    protectionS: time?.protectionS,
  });
  const measured = epoch && measuresOf(epoch);
  if (measured) for (const name of epochMeasures) segment[name] = Number.isNaN(measured[name]) ? null : measured[name];
  return segment;
}

function goesOn(open: Segment, next: Segment, { alert, timeS }: Status): boolean {
  const early = alert !== null && alert.severity !== 'info' && timeS - alert.onsetS < earlyS;
  const detectors = Object.keys(next.ratios);
  return (
    next.toMs - open.fromMs < 1000 * (early ? longestEarlyS : longestS[next.kind]) &&
    sameTrust(open.trust, next.trust) &&
    open.cause === next.cause &&
    open.severity === next.severity &&
    open.site === next.site &&
    detectors.length === Object.keys(open.ratios).length &&
    detectors.every((detector) => detector in open.ratios) &&
    (open.position && next.position
      ? distanceM(open.position, next.position) < farthestM
      : open.position === next.position)
  );
}

/** A copy, since earlier statuses hold the original. */
function extended(open: Segment, next: Segment): Segment {
  const segment = { ...open, toMs: next.toMs, ratios: next.ratios };
  for (const detector in next.ratios) next.ratios[detector] = Math.max(next.ratios[detector], open.ratios[detector]);
  for (const name of epochMeasures) segment[name] = merged(epochMerges[name], open[name], next[name]);
  segment.timeErrorS = merged(highest, open.timeErrorS, next.timeErrorS);
  segment.protectionS = merged(highest, open.protectionS, next.protectionS);
  return segment;
}

/** Sets the status's segments. They leave a gap where the last status had gone stale. */
export function addSegments(state: Segmenter, status: Status, rules: FusionRules): void {
  const { open } = state;
  const nowMs = status.utcMs ?? Math.round(1000 * status.timeS);
  const joins = open !== null && Math.abs(nowMs - open.toMs) <= 1000 * lifetimeS(status, rules.statusS);
  const next = segmentAt(joins ? Math.max(nowMs, open.toMs) : nowMs, status, ratiosOf(state, status, rules));
  if (joins && goesOn(open, next, status)) state.open = extended(open, next);
  else {
    status.endedSegment = joins ? { ...open, toMs: next.fromMs } : open;
    state.open = next;
  }
  status.segment = state.open;
}
