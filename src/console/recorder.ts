import { isAlarm } from '../domain/alerts.ts';
import type { Judged, Outputs } from '../domain/outputs.ts';
import { type AspectTrust, type Frame, newAspectTrust, type Status, type Vote } from '../domain/records.ts';
import { ratioOf } from '../domain/votes.ts';
import { describeTime } from '../fusion/time-wording.ts';
import { History } from '../sinks/history.ts';
import { type Readings, wanderOf } from '../site/wander.ts';
import type { ReportedDevice, Sky } from './views.ts';

interface Check {
  vote: Vote;
  judged: number;
}

interface Recording extends Omit<ReportedDevice, 'history' | 'checks' | 'usualSky' | 'timeBound' | 'clocks'> {
  history: History;
  checks: Map<string, Check>;
  clocks: Map<string, Readings>;
  /** The latest. */
  status: Status | null;
  frames: number;
  /** The start is known from an epoch with a fix. */
  dated: boolean;
  trust: AspectTrust;
  trackRevision: number;
  /** The last skies at least `skyEveryS` apart, oldest first. */
  skies: Sky[];
  /** When the first alarm was raised. */
  alarmAtS: number | null;
}

/** About one row for each pixel of a plot. */
const historyRows = 1200;
const maxLines = 200;
const maxClocks = 4;
/** Three days of one reading a second. */
const maxReadings = 2 ** 18;
const skyEveryS = 10;
const maxSkies = 30;
/** Past the first limit a device is recorded from its first alert on, and past the second only counted. */
const maxQuietDevices = 30;
const maxDevices = 100;

function startRecording({ device, kind, timeS, uptimeS }: Frame): Recording {
  return {
    device,
    kind,
    start: { gnssTimeMs: null, uptimeS: uptimeS === null ? null : uptimeS - timeS },
    history: new History(historyRows),
    lines: [],
    unlistedLines: 0,
    checks: new Map(),
    alarmSky: null,
    clocks: new Map(),
    status: null,
    frames: 0,
    dated: false,
    trust: newAspectTrust({ position: 'unknown', time: 'unknown', signal: 'unknown' }),
    trackRevision: 0,
    skies: [],
    alarmAtS: null,
  };
}

function noteVote({ checks }: Recording, vote: Vote): void {
  const key = `${vote.detector} ${vote.check}`;
  const check = checks.get(key) ?? { vote, judged: 0 };
  checks.set(key, check);
  const ratio = ratioOf(vote);
  if (check.judged === 0 || (ratio !== null && ratio >= (ratioOf(check.vote) as number))) check.vote = vote;
  if (ratio !== null) check.judged++;
}

function noteSky(recording: Recording, { timeS, epoch }: Frame): void {
  if (!epoch || (epoch.signals.length === 0 && !epoch.signalsLost) || recording.alarmSky !== null) return;
  const sky = { timeS, signals: epoch.signals };
  if (recording.alarmAtS !== null && timeS >= recording.alarmAtS) recording.alarmSky = sky;
  else if (!(timeS - (recording.skies.at(-1)?.timeS ?? Number.NaN) < skyEveryS)) recording.skies.push(sky);
  if (recording.skies.length > maxSkies) recording.skies.shift();
}

/** A receiver that starts cold claims any time until it has a fix. */
function noteStart(recording: Recording, { gnssTimeMs, timeS, epoch }: Frame): void {
  if (gnssTimeMs === null || recording.dated) return;
  recording.dated = Boolean(epoch?.fix) && epoch?.timeValid !== false;
  if (recording.dated || recording.start.gnssTimeMs === null) recording.start.gnssTimeMs = gnssTimeMs - 1000 * timeS;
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
  const votes = ballots.flatMap((ballot) => ballot.votes);
  recording.frames++;
  noteStart(recording, frame);
  recording.history.add({ timeS: frame.timeS, epoch: frame.epoch, votes, trust: recording.trust }, true);
  for (const vote of votes) noteVote(recording, vote);
  noteSky(recording, frame);
  noteClocks(recording, frame);
}

function finish(recording: Recording): ReportedDevice {
  const { device, kind, start, lines, unlistedLines, alarmSky, history, checks, frames, skies, status, clocks } =
    recording;
  const onsetS = lines.find(isAlarm)?.onsetS ?? Number.POSITIVE_INFINITY;
  return {
    device,
    kind,
    start,
    lines,
    unlistedLines,
    alarmSky,
    history: history.view(),
    checks: [...checks.values()].map(({ vote, judged }) => ({
      vote: { ...vote, candidates: null },
      judgedShare: judged / frames,
    })),
    timeBound: status?.time ? describeTime(status.time, status.site) : null,
    clocks: [...clocks].map(([reference, readings]) => ({ reference, wander: wanderOf(readings) })),
    usualSky: skies.findLast((sky) => sky.timeS < onsetS) ?? null,
  };
}

/** Keeps what a report shows of one file, in memory that does not grow with its length. */
export class Recorder {
  readonly #recordings = new Map<string, Recording>();
  readonly #unlisted = new Set<string>();

  observe({ judged, alerts, statuses, tracks }: Outputs): void {
    const changes = new Map(statuses.map(({ device, timeS, trust }) => [`${timeS} ${device}`, trust]));
    const alerting = new Set(alerts.flatMap((alert) => alert.devices));
    for (const { frame } of judged) this.#admit(frame, alerting.has(frame.device));
    for (const line of alerts) {
      const recording = this.#recordings.get(line.devices[0]);
      if (recording === undefined) continue;
      if (isAlarm(line)) recording.alarmAtS ??= line.timeS;
      // Notices that come and go must not crowd out a late alarm.
      if (recording.lines.length < (isAlarm({ ...line, state: 'firing' }) ? 2 : 1) * maxLines)
        recording.lines.push(line);
      else recording.unlistedLines++;
    }
    for (const one of judged) {
      const recording = this.#recordings.get(one.frame.device);
      if (recording === undefined) continue;
      recording.trust = changes.get(`${one.frame.timeS} ${one.frame.device}`) ?? recording.trust;
      noteFrame(recording, one);
    }
    for (const status of statuses) {
      const recording = this.#recordings.get(status.device);
      if (recording !== undefined) recording.status = status;
    }
    for (const point of tracks) {
      const recording = this.#recordings.get(point.device);
      if (recording === undefined) continue;
      if (point.revision > recording.trackRevision) recording.history.clearTrustedFrom(point.timeS);
      recording.trackRevision = point.revision;
      recording.history.setTrusted(point.timeS, point);
    }
  }

  finish(): { devices: ReportedDevice[]; unlistedDevices: number } {
    return { devices: [...this.#recordings.values()].map(finish), unlistedDevices: this.#unlisted.size };
  }

  #admit(frame: Frame, alerting: boolean): void {
    if (this.#recordings.has(frame.device)) return;
    if (this.#recordings.size < (alerting ? maxDevices : maxQuietDevices)) {
      this.#recordings.set(frame.device, startRecording(frame));
      this.#unlisted.delete(frame.device);
    } else this.#unlisted.add(frame.device);
  }
}
