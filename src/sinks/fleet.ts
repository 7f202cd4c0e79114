import { isAlarm } from '../domain/alerts.ts';
import {
  type Aspect,
  type AspectTrust,
  newTimeIntegrity,
  type Status,
  type TimeIntegrity,
  type TrackPoint,
  type Trust,
} from '../domain/records.ts';
import { coarsenessOf, describeTime } from '../fusion/time-wording.ts';
import { lifetimeS } from '../fusion/trust.ts';
import { History } from './history.ts';
import { keepSparsely, type Sky, type Spectra, skyOf, spectraOf } from './snapshots.ts';

/** A status as its topic holds it. */
export interface EncodedStatus {
  bytes: Buffer;
  decode(bytes: Buffer): Status;
}

export interface Member {
  /** Without votes and epoch once it is `encoded`; `wholeStatusOf` gives them. */
  status: Status;
  encoded: (EncodedStatus & { length: number }) | null;
  /** The last before its silence. */
  lastSky: Sky | null;
  /** When the status was made, on this process's monotonic clock. */
  madeAtMs: number;
  history: History;
  /** Of the track, as its last point gave it. */
  trackRevision: number | null;
  spectra: Spectra | null;
  /** The last few without an alert, oldest first. */
  usualSpectra: Spectra[];
}

/** The answer to "may I trust this now?". */
export interface TrustAnswer extends Partial<Omit<TimeIntegrity, 'reference'>> {
  device: string;
  aspect: Aspect | null;
  trusted: boolean;
  reason: string;
  ageS: number | null;
  toleranceS?: number;
  /** The figures on time, as a sentence. */
  bound?: string;
}

export const aspects: readonly Aspect[] = ['position', 'time', 'signal'];

/** Ten minutes of statuses. */
const historyRows = 120;
const stale = (trust: Trust): Trust => (trust === 'trusted' ? 'unknown' : trust);

const usualSpectra = 4;

function newMember(status: Status): Member {
  const history = new History(historyRows);
  return {
    status,
    encoded: null,
    lastSky: null,
    madeAtMs: 0,
    history,
    trackRevision: null,
    spectra: null,
    usualSpectra: [],
  };
}

export function wholeStatusOf({ status, encoded }: Member): Status {
  return encoded?.length ? encoded.decode(encoded.bytes.subarray(0, encoded.length)) : status;
}

/** The latest word on every device, and how far it can still be believed. */
export class Fleet {
  readonly members = new Map<string, Member>();
  readonly #statusS: number;

  /** `statusS` is how often an unchanged status is repeated. */
  constructor(statusS: number) {
    this.#statusS = statusS;
  }

  take(status: Status): void {
    // The wall clock may follow a spoofed receiver, so it can make a status older but never keep it young.
    const delayMs = status.receivedAtMs === null ? 0 : Math.max(0, Date.now() - status.receivedAtMs);
    const madeAtMs = performance.now() - delayMs;
    const member = this.members.get(status.device) ?? newMember(status);
    if (member.status === status) this.members.set(status.device, member);
    member.lastSky =
      status.silentForS > 0 ? (member.lastSky ?? skyOf(member.status.timeS, wholeStatusOf(member).epoch)) : null;
    member.status = status;
    member.madeAtMs = madeAtMs;
    if (member.encoded !== null) member.encoded.length = 0;
    const { history } = member;
    const { timeS, votes, trust, time, trustedPosition } = status;
    const alert = status.alert?.severity === 'info' ? null : status.alert;
    const epoch = status.silentForS > 0 ? null : status.epoch;
    const intervalS = Math.max(this.#statusS, status.intervalS);
    history.add({ timeS, intervalS, epoch, votes, trust, time }, alert !== null);
    if (alert !== null && alert.cause !== 'silent') for (const atS of [alert.onsetS, alert.timeS]) history.mark(atS);
    if (trustedPosition !== null) {
      const [uncertaintyM, source] = [status.trustedUncertaintyM ?? null, status.trustedSource ?? 'gnss'];
      history.setTrusted({ ...trustedPosition, timeS, uncertaintyM, source });
    }
    const spectra = spectraOf(timeS, epoch);
    member.spectra = spectra ?? member.spectra;
    if (spectra !== null && alert === null) keepSparsely(member.usualSpectra, spectra, usualSpectra);
  }

  /** Keeps a status that has been taken as its bytes: its objects would last just long enough to be moved twice. */
  keepEncoded(status: Status, { bytes, decode }: EncodedStatus): void {
    const member = this.members.get(status.device);
    if (member?.status !== status) return;
    const room = member.encoded?.bytes.length ?? 0;
    // A status with new ephemerides is twice as large as those that follow it for hours.
    if (member.encoded === null || room < bytes.length || room > 1.6 * bytes.length)
      member.encoded = { bytes: Buffer.alloc(Math.ceil(1.1 * bytes.length)), decode, length: 0 };
    member.encoded.bytes.set(bytes);
    member.encoded.length = bytes.length;
    member.status = { ...status, votes: [], epoch: null, navigation: [], segment: null, endedSegment: null };
  }

  /** A status gives the trusted position of its time. A new revision of the track replaces those since the onset. */
  revise(point: TrackPoint): void {
    const member = this.members.get(point.device);
    if (member === undefined || point.revision === 0) return;
    if (point.revision !== member.trackRevision && point.timeS < member.status.timeS)
      member.history.clearTrusted(point.timeS, member.status.timeS - 1);
    member.trackRevision = point.revision;
    member.history.setTrusted(point);
  }

  /** Since the device's last record that a status tells of. */
  ageS({ status, madeAtMs }: Member): number {
    return (performance.now() - madeAtMs) / 1000 + status.silentForS;
  }

  isStale(member: Member): boolean {
    return !(this.ageS(member) <= lifetimeS(member.status, this.#statusS));
  }

  /** Trust lapses with age; distrust does not. */
  trustOf(member: Member): AspectTrust {
    const { trust } = member.status;
    if (!this.isStale(member)) return trust;
    return { position: stale(trust.position), time: stale(trust.time), signal: stale(trust.signal) };
  }

  /** 0 for a device that needs no attention. */
  troubleOf(member: Member): number {
    const { alert } = member.status;
    if (alert === null || alert.severity === 'info') return this.isStale(member) ? 2 : Number(alert !== null);
    return isAlarm(alert) ? 4 + Number(alert.severity === 'critical') : 3;
  }

  /** With no `aspect`, both time and position must be trusted. */
  answer(device: string, aspect: Aspect | null): TrustAnswer {
    const member = this.members.get(device);
    const ageS = member ? Math.round(10 * this.ageS(member)) / 10 : null;
    const reason = member ? this.#doubtOf(member, aspect === null ? ['time', 'position'] : [aspect]) : 'no such device';
    const answer = { device, aspect, trusted: reason === null, reason: reason ?? 'its checks pass', ageS };
    if (aspect !== 'time' || member === undefined) return answer;
    const { site } = member.status;
    const time = this.timeOf(member);
    const { reference: _, ...figures } = time;
    return { ...answer, ...figures, toleranceS: site.timeToleranceS, bound: describeTime(time, site) };
  }

  /** Stale figures bound nothing. */
  timeOf(member: Member): TimeIntegrity {
    return (this.isStale(member) ? null : member.status.time) ?? newTimeIntegrity();
  }

  #doubtOf(member: Member, asked: Aspect[]): string | null {
    const { trust, alert } = member.status;
    if (this.isStale(member)) return 'its data is stale';
    const doubted = asked.find((aspect) => trust[aspect] !== 'trusted');
    if (doubted === undefined) return null;
    if (trust[doubted] !== 'unknown' && alert) return alert.summary;
    return (doubted === 'time' ? coarsenessOf(member.status) : null) ?? `no check can judge its ${doubted} now`;
  }
}
