import {
  type AntennaState,
  type Epoch,
  type FixMode,
  newFrontEnd,
  newSignal,
  type Signal,
} from '../../domain/records.ts';
import { parseTime, reorderS, secondsPerDay, unwrap } from '../../domain/time.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { type Draft, type FixDraft, healthOf } from '../epochs/draft.ts';
import { noDilution, setGroundVelocity } from '../epochs/fixes.ts';
import { primaryCode } from '../epochs/satellites.ts';
import { numberingOfSystem } from '../nmea/satellites.ts';
import { codeOf, glonassChannelOf, satelliteOf } from '../ubx/satellites.ts';
import type { Report } from './report.ts';

const msPerDay = 1000 * secondsPerDay;
const modeOfStatus: Record<number, FixMode | undefined> = {
  2: 'differential',
  3: 'rtkFixed',
  4: 'rtkFloat',
  5: 'deadReckoning',
  6: 'fused',
  7: 'held',
};
const antennaOfStatus: Record<number, AntennaState | undefined> = { 1: 'ok', 2: 'open', 3: 'short' };
/** How far a sky view may be ahead of the last fix and still begin the next epoch. */
const skyLeadMs = 60_000;
/** One for each NMEA sentence that has a position. */
const maxFixReportsPerEpoch = 12;
const untimedEpochS = 0.9;
const galileo = 2;
/** The bias of a clock without drift moves by less between two reports. */
const standingBiasNs = 50;

function timeMsOf(report: Report): number | null {
  return parseTime(report.text('time') ?? '') || null;
}

/** Where the receiver gives none, gpsd multiplies an earlier HDOP, of two decimals, by 4.75 m or 19 m. */
function statedAccuracyM(ephM: number | null): number | null {
  return ephM === null || Math.abs(unwrap(ephM, 0.0475, 0)) < 0.0006 ? null : ephM;
}

function setFix(draft: FixDraft, report: Report, mode: number): void {
  const latitudeDeg = report.number('lat');
  const longitudeDeg = report.number('lon');
  if (mode === 1) draft.valid = false;
  if (mode < 2 || latitudeDeg === null || longitudeDeg === null) return;
  const { fix } = draft;
  draft.valid = true;
  fix.latitudeDeg = latitudeDeg;
  fix.longitudeDeg = longitudeDeg;
  fix.mode = modeOfStatus[report.number('status') ?? 0] ?? (mode === 2 ? 'fix2d' : 'fix3d');
  fix.altitudeM = report.number('altMSL') ?? report.number('alt') ?? fix.altitudeM;
  fix.geoidSeparationM = report.number('geoidSep') ?? fix.geoidSeparationM;
  fix.horizontalAccuracyM = statedAccuracyM(report.number('eph')) ?? fix.horizontalAccuracyM;
  fix.verticalAccuracyM = report.number('epv') ?? fix.verticalAccuracyM;
  setGroundVelocity(fix, report.number('speed'), report.number('track'));
  fix.velNorthMps = report.number('velN') ?? fix.velNorthMps;
  fix.velEastMps = report.number('velE') ?? fix.velEastMps;
  // gpsd's climb is often only the difference of two heights, and is left out.
  fix.velDownMps = report.number('velD') ?? fix.velDownMps;
}

/** gpsd numbers constellations and signals as u-blox does. Old versions give only the NMEA number. */
function signalOf(entry: Report, fourIsE1: boolean): Signal | null {
  const gnssId = entry.integer('gnssid');
  const satellite =
    gnssId === null
      ? numberingOfSystem[1]?.[entry.integer('PRN') ?? 0]
      : satelliteOf(gnssId, entry.integer('svid') ?? 0);
  if (satellite === undefined) return null;
  const sigId = entry.integer('sigid') ?? 0;
  const primary = gnssId === null || (fourIsE1 && gnssId === galileo && sigId === 4);
  const code = primary ? primaryCode(satellite) : codeOf(gnssId, sigId);
  if (code === undefined) return null;
  const signal = newSignal({ satellite, code });
  signal.glonassChannel = glonassChannelOf(gnssId ?? 0, entry.integer('freqid') ?? Number.NaN);
  signal.cn0DbHz = entry.number('ss') || entry.number('snr') || null;
  signal.elevationDeg = entry.number('el');
  signal.azimuthDeg = entry.number('az');
  signal.used = entry.flag('used');
  signal.residualM = signal.used ? entry.number('prRes') : null;
  return signal;
}

function isTrackedE1(entry: Report): boolean {
  return entry.integer('gnssid') === galileo && (entry.integer('sigid') ?? 0) <= 1 && (entry.number('ss') ?? 0) > 0;
}

/** Maps the TPV and SKY reports of one of gpsd's devices. It sends several of each per epoch, each fuller than the last. */
export class GpsdMapping {
  readonly epochs: EpochAssembler;
  #timeMs: number | null = null;
  /** Until its first fix, a receiver's time is a guess. */
  #timeSet = false;
  #mode = 0;
  #positions: number[] = [];
  /** The last bias that came with a drift. */
  #biasNs: number | null = null;
  #hadBias = false;
  /** gpsd 3.27 gives an NMEA receiver's Galileo E1 the number that u-blox has for E5a, which no receiver tracks alone. */
  #namesE1 = false;

  constructor(epochs: EpochAssembler) {
    this.epochs = epochs;
  }

  tpv(report: Report): void {
    const timeMs = timeMsOf(report);
    const mode = report.number('mode') ?? 0;
    if (this.#repeatsEarlierFix(report, timeMs)) return;
    if (timeMs === null && this.#beginsUntimedEpoch(mode)) this.epochs.close();
    this.#mode = mode;
    const draft = this.#draftAt('TPV', timeMs);
    const { epoch } = draft;
    setFix(draft.binaryFix, report, mode);
    this.#timeSet ||= mode >= 2;
    epoch.timeValid = this.#timeSet ? null : false;
    const leapSeconds = report.integer('leapseconds');
    if (leapSeconds !== null) this.epochs.clock.setLeapSeconds(leapSeconds, true);
    this.#setClock(epoch, report);
    // gpsd leaves this out both when it is zero and when it has none, so absent stays unknown.
    const jammingIndicator = report.number('jam');
    if (jammingIndicator !== null) healthOf(draft).frontEnds = [newFrontEnd({ band: 'L1', jammingIndicator })];
    const antenna = antennaOfStatus[report.number('ant') ?? 0];
    if (antenna !== undefined) healthOf(draft).antenna = antenna;
  }

  sky(report: Report): void {
    // Its time can be left over from an earlier epoch.
    const timeMs = timeMsOf(report);
    const leadMs = timeMs === null ? 0 : timeMs - (this.#timeMs ?? timeMs - 1);
    const entries = report.list('satellites') ?? (report.number('nSat') === 0 ? [] : null);
    const begins = leadMs > 0 && (leadMs <= skyLeadMs || this.epochs.count('TPV') === 0);
    const draft = this.#draftAt(entries === null ? 'SKY without satellites' : 'SKY', begins ? timeMs : null);
    if (!this.#timeSet && begins) draft.epoch.timeValid = false;
    const { fix } = draft.binaryFix;
    // A view without a time can be that of the next epoch, whose loss of the fix must not make this one look poor.
    const hdop = report.number('hdop') ?? noDilution;
    if (hdop < noDilution) fix.hdop = hdop;
    if (entries === null) return;
    fix.satellites = (report.integer('uSat') ?? entries.filter((entry) => entry.flag('used')).length) || null;
    this.#namesE1 ||= entries.some(isTrackedE1);
    draft.inView = entries.map((entry) => signalOf(entry, !this.#namesE1)).filter((signal) => signal !== null);
    // A view that gpsd builds from NMEA lacks whole constellations when sentences were lost.
    draft.reports = new Map([['SKY', false], ...draft.inView.map(({ satellite }) => [satellite[0], false] as const)]);
  }

  /** Where a receiver's messages are a cycle apart, gpsd reports a position again under an earlier time. */
  #repeatsEarlierFix(report: Report, timeMs: number | null): boolean {
    const position = (report.number('lat') ?? 0) + (report.number('lon') ?? 0);
    const recent = this.#positions;
    this.#positions = [position, ...recent.slice(0, maxFixReportsPerEpoch)];
    const behindMs = timeMs === null ? 0 : (this.#timeMs ?? timeMs) - timeMs;
    if (behindMs <= 0 || behindMs > 1000 * reorderS) return false;
    // A position that stands still would be repeated under a false time too.
    return recent.includes(position) && recent.some((other) => other !== position);
  }

  /** `clockbias` is also gpsd's name for the offset of a timing receiver's pulse, which comes without a drift. */
  #setClock(epoch: Epoch, report: Report): void {
    const [biasNs, driftNsps] = [report.number('clockbias'), report.number('clockdrift')];
    if (driftNsps !== null) epoch.clockDriftSps = driftNsps / 1e9;
    if (biasNs === null) return;
    // A drift of zero is left out too, but then the bias stands still.
    if (driftNsps === null && Math.abs(biasNs - (this.#biasNs ?? biasNs)) > standingBiasNs) return;
    epoch.clockReset ||= driftNsps !== null && this.#biasNs === null && this.#hadBias;
    if (driftNsps !== null || this.#biasNs !== null) this.#biasNs = biasNs;
    this.#hadBias = true;
    epoch.clockBiasS = biasNs / 1e9;
  }

  /**
   * Without a time, a new epoch shows in a fix that is lost or found, or in the time that has passed. Too few epochs leave a gap,
   * which is harmless; too many would make the time seem set back when it returns.
   */
  #beginsUntimedEpoch(mode: number): boolean {
    const reports = this.epochs.count('untimed TPV');
    return mode >= 2 !== this.#mode >= 2 || this.epochs.openForS > untimedEpochS || reports >= maxFixReportsPerEpoch;
  }

  #draftAt(message: string, timeMs: number | null): Draft {
    if (timeMs === null) return this.epochs.join(`untimed ${message}`);
    this.#timeMs = timeMs;
    const midnightMs = msPerDay * Math.floor(timeMs / msPerDay);
    const draft = this.epochs.at(message, 'utcOfDayS', (timeMs - midnightMs) / 1000);
    draft.time.utcMidnightMs ??= midnightMs;
    return draft;
  }
}
