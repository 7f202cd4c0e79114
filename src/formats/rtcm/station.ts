import { distanceM } from '../../domain/geodesy.ts';
import type { Position } from '../../domain/records.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import type { Draft } from '../epochs/draft.ts';
import { apartS } from '../epochs/message-clocks.ts';

/** A base's own fix lies this near to its declared position. */
const ownWithinM = 30;
/** An RTK fix is exact, so one that is any further away is another antenna's. */
const rtkWithinM = 1;
/** Corrections are of no use without their station's position, which is sent at least this often. */
const positionEveryS = 60;
/** Another station takes over when the first has been quiet for this long. */
const takeOverS = 2;
/** Its data may reach the caster this much later. */
const mostLagS = 30;

interface Sender {
  stationId: number;
  timeS: number;
  /** By the id of each other station: the time of its first message since this one's last. */
  rivals: Map<number, number>;
}

/** Says whose RTCM observations a stream holds: a rover's log has its base's, and a stream may have two stations'. */
export class Station {
  readonly #epochs: EpochAssembler;
  /** By message number, since some stations give each its own id. */
  readonly #senders = new Map<number, Sender>();
  #stationId: number | null = null;
  #position: Position | null = null;
  #positionIsNew = false;
  /** Whether the station is the receiver whose fixes the stream has; null until a fix and its position have shown it. */
  #own: boolean | null = null;
  /** A receiver that is corrected, or has no fix yet, may be a rover. */
  #mayBeRover = false;
  #firstS: number | null = null;
  #waited = false;
  #used = false;

  constructor(epochs: EpochAssembler) {
    this.#epochs = epochs;
    epochs.onClose = (draft) => this.#judge(draft);
  }

  declare(stationId: number, position: Position): void {
    if ([...this.#senders.values()].some(({ rivals }) => rivals.has(stationId))) return;
    if (this.#own && this.#position !== null && distanceM(this.#position, position) > ownWithinM) this.#own = null;
    this.#position = position;
    this.#positionIsNew = true;
  }

  /** Whether observations with this message number, station id and time are the device's own. */
  admits(type: number, stationId: number, timeS: number): boolean {
    const { context } = this.#epochs;
    this.#firstS ??= timeS;
    this.#waited ||= Math.abs(apartS(timeS, this.#firstS)) > positionEveryS;
    if (this.#own === false)
      context.warn("its RTCM observations are a base station's, away from its fixes, and are left out");
    else if (this.#isInDoubt()) context.reject("RTCM observations that may be a base station's");
    else if (!this.#follows(type, stationId, timeS)) context.reject('RTCM observations of a second station');
    else return true;
    return false;
  }

  #isInDoubt(): boolean {
    return this.#own === null && this.#mayBeRover && !this.#waited;
  }

  #follows(type: number, stationId: number, timeS: number): boolean {
    const sender = this.#senders.get(type) ?? { stationId, timeS, rivals: new Map<number, number>() };
    this.#senders.set(type, sender);
    this.#stationId ??= stationId;
    if (stationId !== sender.stationId) {
      if (!sender.rivals.has(stationId)) sender.rivals.set(stationId, timeS);
      const lagS = apartS(sender.timeS, timeS);
      // Of several, one whose time runs on from the first's is preferred.
      const waitS = Math.abs(lagS) < mostLagS ? takeOverS : 3 * takeOverS;
      const aloneS = Math.abs(apartS(timeS, sender.rivals.get(stationId) ?? timeS));
      if (aloneS < waitS || (lagS >= 0 && lagS < mostLagS)) return false;
      this.#epochs.close();
      this.#stationId = stationId;
      this.#position = null;
      // Its other messages follow at once.
      for (const other of this.#senders.values()) if (other.rivals.delete(stationId)) other.stationId = stationId;
    }
    sender.timeS = timeS;
    sender.rivals.clear();
    return true;
  }

  #judge(draft: Draft): void {
    const { epoch } = draft;
    const { fix, fixLost } = epoch;
    const rtk = fix?.mode === 'rtkFixed' || fix?.mode === 'rtkFloat';
    if (fix !== null || fixLost) this.#mayBeRover = fixLost || rtk || fix?.mode === 'differential';
    if (this.#firstS === null && this.#position === null) return;
    if (fix !== null && this.#position !== null) {
      const awayM = distanceM(fix, this.#position);
      // A spoofer can lead a base's fix away from its position, but cannot make it an RTK fix.
      if (rtk) this.#own = this.#own !== false && awayM < rtkWithinM;
      else if (this.#own === null) this.#own = awayM < ownWithinM;
      else if (!this.#own && !this.#mayBeRover && awayM < ownWithinM / 3) this.#own = true;
    }
    const observed = !this.#epochs.hasNativeMeasurements && [...draft.reports.keys()].some(isObservation);
    if (this.#own === false || (this.#isInDoubt() && !this.#used)) {
      epoch.restarted ||= this.#used && !this.#epochs.hasNativeMeasurements;
      this.#used = false;
      if (observed) leaveOut(draft);
      return;
    }
    this.#used ||= observed;
    // A station whose ranges were taken does not come into doubt by losing its fix.
    this.#waited ||= observed && fix !== null;
    if (observed) epoch.stationId = this.#stationId;
    if (this.#positionIsNew) epoch.stationPosition = this.#position;
    this.#positionIsNew = false;
  }
}

function isObservation(report: string): boolean {
  return report.startsWith('RTCM');
}

function leaveOut(draft: Draft): void {
  draft.measured.length = 0;
  draft.channels.length = 0;
  for (const report of draft.reports.keys()) if (isObservation(report)) draft.reports.delete(report);
}
