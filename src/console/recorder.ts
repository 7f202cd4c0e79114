import { gravityOf, isAlarm } from '../domain/alerts.ts';
import { instantOf } from '../domain/event-time.ts';
import type { Judged, Outputs } from '../domain/outputs.ts';
import { type Alert, type Frame, newAspectTrust, type Status, type Vote } from '../domain/records.ts';
import { ratioOf } from '../domain/votes.ts';
import { describeTime } from '../fusion/time-wording.ts';
import { type Case, caseAfter } from '../sinks/alert-tracker.ts';
import { History } from '../sinks/history.ts';
import { keepSparsely, type Sky, type Spectra, skyOf, spectraOf } from '../sinks/snapshots.ts';
import { type Readings, wanderOf } from '../site/wander.ts';
import { caseNow, offsetOf, placeOfStatus } from './figures.ts';
import type { CaseView, ReportedDevice } from './views.ts';
import { titled } from './wording.ts';

interface Check {
  vote: Vote;
  judged: number;
}

/** The last few before the first alarm, oldest first, and the first one under it. */
interface Snapshots<Snapshot> {
  before: Snapshot[];
  alarmed: Snapshot | null;
}

interface Recording extends Pick<ReportedDevice, 'device' | 'at' | 'startMs' | 'axis' | 'lines' | 'unlistedLines'> {
  history: History;
  checks: Map<string, Check>;
  clocks: Map<string, Readings>;
  /** The latest. */
  status: Status | null;
  frames: number;
  /** Of its first frame. A replay from saved state does not begin at 0. */
  firstS: number;
  trackRevision: number;
  skies: Snapshots<Sky>;
  spectra: Snapshots<Spectra>;
  /** When the first alarm was raised. */
  alarmAtS: number | null;
}

/** About one row for each pixel of a plot. */
const historyRows = 1200;
/** An hour of epochs around the alerts, for the first devices that have any. */
const detailRows = 3600;
const laterDetailRows = 400;
const maxLines = 200;
const maxCases = 3;
const maxClocks = 4;
/** Three days of one reading a second. */
const maxReadings = 2 ** 18;
const maxSnapshots = 30;
const maxOffsets = 100;
/** Arrival is late by up to this much. */
const jitterS = 1;
/** Past each of these limits, a device is recorded only from an alert of the next grade on. */
const maxDevices = { quiet: 30, alerting: 60, alarmed: 80, critical: 100 };
const unknownTrust = newAspectTrust({ position: 'unknown', time: 'unknown', signal: 'unknown' });

function startRecording({ device, timeS }: Frame, detailed: boolean): Recording {
  return {
    device,
    at: null,
    startMs: null,
    axis: { clock: 'elapsed', offsets: [] },
    history: new History(historyRows, detailed ? detailRows : laterDetailRows),
    lines: [],
    unlistedLines: 0,
    checks: new Map(),
    clocks: new Map(),
    status: null,
    frames: 0,
    firstS: timeS,
    trackRevision: 0,
    skies: { before: [], alarmed: null },
    spectra: { before: [], alarmed: null },
    alarmAtS: null,
  };
}

function limitFor(line: Alert): number {
  if (!isAlarm(line)) return maxDevices.alerting;
  return line.severity === 'critical' ? maxDevices.critical : maxDevices.alarmed;
}

function noteLine(recording: Recording, line: Alert): void {
  if (isAlarm(line)) recording.alarmAtS ??= line.timeS;
  if (line.severity !== 'info') for (const timeS of [line.onsetS, line.timeS]) recording.history.mark(timeS);
  // Notices that come and go must not crowd out a late alarm.
  if (recording.lines.length < (isAlarm({ ...line, state: 'firing' }) ? 2 : 1) * maxLines) recording.lines.push(line);
  else recording.unlistedLines++;
}

function noteVote({ checks }: Recording, vote: Vote): void {
  const key = `${vote.detector} ${vote.check}`;
  const check = checks.get(key) ?? { vote, judged: 0 };
  checks.set(key, check);
  const ratio = ratioOf(vote);
  if (check.judged === 0 || (ratio !== null && ratio >= (ratioOf(check.vote) as number))) check.vote = vote;
  if (ratio !== null) check.judged++;
}

function noteSnapshot<Snapshot extends { timeS: number }>(
  snapshots: Snapshots<Snapshot>,
  next: Snapshot | null,
  alarmAtS: number | null,
): void {
  if (next === null || snapshots.alarmed !== null) return;
  if (alarmAtS !== null && next.timeS >= alarmAtS) snapshots.alarmed = next;
  else keepSparsely(snapshots.before, next, maxSnapshots);
}

/** A receiver that starts cold has no date until it has a fix. */
function noteStatus(recording: Recording, status: Status): void {
  recording.status = status;
  recording.at ??= placeOfStatus(status);
  if (status.utcMs !== null && (recording.startMs === null || recording.at === null))
    recording.startMs = status.utcMs - 1000 * (status.timeS - recording.firstS);
  const { clock } = instantOf(status);
  if (clock !== recording.axis.clock && clock !== 'elapsed') recording.axis = { clock, offsets: [] };
  const { offsets } = recording.axis;
  const offsetS = offsetOf(status);
  const isNew = !(Math.abs(offsetS - (offsets.at(-1)?.[1] ?? Number.NaN)) < jitterS);
  if (isNew && clock === recording.axis.clock && offsets.length < maxOffsets) offsets.push([status.timeS, offsetS]);
}

function noteClocks({ clocks }: Recording, { clockOffsets, timeS }: Frame): void {
  for (const { reference, offsetS } of clockOffsets) {
    if (!clocks.has(reference) && clocks.size < maxClocks) clocks.set(reference, { timesS: [], offsetsS: [] });
    const readings = clocks.get(reference);
    if (!readings || readings.timesS.length >= maxReadings || readings.timesS.at(-1) === timeS) continue;
    readings.timesS.push(timeS);
    readings.offsetsS.push(offsetS);
  }
}

function noteFrame(recording: Recording, { frame, ballots }: Judged): void {
  const { timeS, intervalS, epoch } = frame;
  const { trust = unknownTrust, time = null } = recording.status ?? {};
  const votes = ballots.flatMap((ballot) => ballot.votes);
  recording.frames++;
  recording.history.add({ timeS, intervalS, epoch, votes, trust, time }, true);
  for (const vote of votes) noteVote(recording, vote);
  noteSnapshot(recording.skies, skyOf(timeS, epoch), recording.alarmAtS);
  noteSnapshot(recording.spectra, spectraOf(timeS, epoch), recording.alarmAtS);
  noteClocks(recording, frame);
}

function casesOf({ lines, status }: Recording): CaseView[] {
  const cases = new Map<string, Case>();
  for (const line of lines) cases.set(line.id, caseAfter(cases.get(line.id), line));
  return [...cases.values()]
    .filter(({ worst }) => worst.severity !== 'info')
    .sort((one, other) => gravityOf(other.worst) - gravityOf(one.worst))
    .slice(0, maxCases)
    .map((each) =>
      status?.alert?.id === each.latest.id ? caseNow({ ...each, latest: status.alert }, status, null) : each,
    );
}

function finish(recording: Recording): ReportedDevice {
  const { device, at, startMs, axis, lines, unlistedLines, checks, frames, skies, spectra, status } = recording;
  const history = recording.history.view();
  const { uncheckedS } = recording.history;
  const checkedShare = 1 - (uncheckedS && uncheckedS / (history.endS - (history.timeS[0] as number)));
  const cases = casesOf(recording);
  const alarmOnsetS = lines.find(isAlarm)?.onsetS;
  const usual = <Snapshot extends { timeS: number }>({ before }: Snapshots<Snapshot>): Snapshot | null =>
    before.findLast(({ timeS }) => timeS < (alarmOnsetS ?? Number.POSITIVE_INFINITY)) ?? null;
  const alarmed = alarmOnsetS !== undefined;
  return {
    device,
    site: status?.site.name ?? null,
    at,
    startMs,
    axis,
    history,
    uncheckedS,
    lines,
    unlistedLines,
    cases,
    onsetS: cases[0]?.worst.onsetS ?? null,
    checks: [...checks.values()].map(({ vote, judged }) => ({
      vote: { ...vote, candidates: null },
      judgedShare: (checkedShare * judged) / frames,
    })),
    timeToleranceS: status?.time ? status.site.timeToleranceS : null,
    timeBound: status?.time ? `at the end, ${describeTime(status.time, status.site)}` : null,
    clocks: [...recording.clocks].map(([reference, readings]) => ({ reference, wander: wanderOf(readings) })),
    skies: titled({ [alarmed ? 'Sky before' : 'Sky']: usual(skies), 'Sky at the first alarm': skies.alarmed }),
    spectra: titled({ [alarmed ? 'before' : 'latest']: usual(spectra), 'at the first alarm': spectra.alarmed }),
  };
}

/** Keeps what a report shows of one file, in memory that does not grow with its length. */
export class Recorder {
  readonly #recordings = new Map<string, Recording>();
  readonly #unlisted = new Set<string>();

  observe({ judged, alerts, statuses, tracks }: Outputs): void {
    const changes = new Map(statuses.map((status) => [`${status.timeS} ${status.device}`, status]));
    const limits = new Map<string, number>();
    for (const line of alerts) limits.set(line.devices[0], Math.max(limits.get(line.devices[0]) ?? 0, limitFor(line)));
    for (const { frame } of judged) this.#admit(frame, limits.get(frame.device) ?? maxDevices.quiet);
    for (const line of alerts) {
      const recording = this.#recordings.get(line.devices[0]);
      if (recording !== undefined) noteLine(recording, line);
    }
    for (const one of judged) {
      const recording = this.#recordings.get(one.frame.device);
      if (recording === undefined) continue;
      const status = changes.get(`${one.frame.timeS} ${one.frame.device}`);
      if (status !== undefined) noteStatus(recording, status);
      noteFrame(recording, one);
    }
    for (const point of tracks) {
      const recording = this.#recordings.get(point.device);
      if (recording === undefined) continue;
      if (point.revision > recording.trackRevision) recording.history.clearTrusted(point.timeS);
      recording.trackRevision = point.revision;
      recording.history.setTrusted(point);
    }
  }

  finish(): { devices: ReportedDevice[]; unlistedDevices: number } {
    const troubleOf = ({ cases, uncheckedS }: ReportedDevice): number =>
      cases.length > 0 ? gravityOf(cases[0].worst) : -1 / (1 + uncheckedS);
    const devices = [...this.#recordings.values()].map(finish).sort((one, other) => troubleOf(other) - troubleOf(one));
    return { devices, unlistedDevices: this.#unlisted.size };
  }

  #admit(frame: Frame, limit: number): void {
    if (this.#recordings.has(frame.device)) return;
    const { size } = this.#recordings;
    if (size < limit) {
      this.#recordings.set(frame.device, startRecording(frame, size < maxDevices.quiet));
      this.#unlisted.delete(frame.device);
    } else this.#unlisted.add(frame.device);
  }
}
