import { radPerDeg } from '../../domain/geodesy.ts';
import { type FixMode, newFrontEnd } from '../../domain/records.ts';
import type { Broadcasts } from '../broadcast/broadcasts.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { type Draft, healthOf } from '../epochs/draft.ts';
import { setEcefPosition, setEcefVelocity } from '../epochs/fixes.ts';
import { rank } from '../epochs/message-clocks.ts';
import { Fields } from '../fields.ts';
import * as sbf from './blocks.ts';
import { Meas3 } from './meas3.ts';
import { Measurements } from './measurements.ts';
import * as navigation from './navigation.ts';
import { satelliteOfSvid } from './satellites.ts';

type Take = (block: Fields, name: string) => void;

const modeOfType: Record<number, FixMode | undefined> = {
  2: 'differential',
  3: 'held',
  4: 'rtkFixed',
  5: 'rtkFloat',
  6: 'differential',
  7: 'rtkFixed',
  8: 'rtkFloat',
};
const bandOfFrontEnd = 'L1 GLO-L1 E6 L2 GLO-L2 L5 E5b E5 L1 L2 MSS B1 B3 S B3-E6'.split(' ');
/** The modes of an RFStatus band. Mode 1 is a notch filter that the user set. */
const mitigated = 2;
const unmitigated = 8;
const osnmaAuthenticating = 6;

/** Maps Septentrio's SBF blocks to epochs and navigation data. */
export class SbfMapping {
  readonly #epochs: EpochAssembler;
  readonly #measurements = new Measurements();
  readonly #meas3 = new Meas3();
  #hasMeasEpoch = false;
  #upTime = 0;
  readonly #blocks: Map<number, [name: string, take: Take]>;

  constructor(epochs: EpochAssembler, broadcasts: Broadcasts) {
    this.#epochs = epochs;
    this.#blocks = new Map<number, [string, Take]>([
      [4000, ['MeasExtra', (block, name) => this.#measExtra(block, name)]],
      [4001, ['DOP', (block, name) => this.#dop(block, name)]],
      [4002, ['GALNav', (block) => navigation.galNav(block, broadcasts)]],
      [4006, ['PVTCartesian', (block, name) => this.#pvt(block, name, false)]],
      [4007, ['PVTGeodetic', (block, name) => this.#pvt(block, name, true)]],
      [4012, ['SatVisibility', (block) => this.#locate(sbf.satVisibility(block))]],
      [4013, ['ChannelStatus', (block) => this.#locate(sbf.channelStatus(block))]],
      [4014, ['ReceiverStatus', (block, name) => this.#receiverStatus(block, name)]],
      [4017, ['GPSRawCA', (block) => navigation.rawLnav(block, broadcasts)]],
      [4023, ['GALRawINAV', (block) => navigation.rawInav(block, broadcasts)]],
      [4027, ['MeasEpoch', (block, name) => this.#measEpoch(block, name)]],
      [4066, ['QZSRawL1CA', (block) => navigation.rawLnav(block, broadcasts)]],
      [4092, ['RFStatus', (block, name) => this.#rfStatus(block, name)]],
      [4109, ['Meas3Ranges', (block, name) => this.#meas3Ranges(block, name)]],
      [4110, ['Meas3CN0HiRes', (block) => this.#meas3.refineCn0(block)]],
      [4111, ['Meas3Doppler', (block) => this.#meas3.addDoppler(block)]],
      [4245, ['GALAuthStatus', (block, name) => this.#galAuthStatus(block, name)]],
      [5891, ['GPSNav', (block) => navigation.gpsNav(block, broadcasts)]],
      [5893, ['GPSIon', (block) => navigation.gpsIon(block, broadcasts)]],
      [5894, ['GPSUtc', (block) => navigation.gpsUtc(block, broadcasts)]],
      [5914, ['ReceiverTime', (block, name) => this.#receiverTime(block, name)]],
    ]);
  }

  take(bytes: Buffer, start: number, length: number): void {
    const number = bytes.readUInt16LE(start + 4) & 0x1fff;
    const known = this.#blocks.get(number);
    this.#epochs.context.saw(known?.[0] ?? `SBF ${number}`);
    known?.[1](new Fields(bytes, start, length), known[0]);
  }

  /** All blocks are stamped by the receiver's clock. */
  #draftOf(block: Fields, name: string): Draft {
    const { tow, wnc } = sbf.timeStamp(block);
    const draft =
      tow === null ? this.#epochs.current(name) : this.#epochs.at(name, 'measuredTowS', tow / 1000, rank.ranges);
    draft.time.week ??= wnc;
    if (tow === null || wnc === null) draft.epoch.timeValid = false;
    return draft;
  }

  #measEpoch(block: Fields, name: string): void {
    const measurements = sbf.measEpoch(block);
    this.#hasMeasEpoch = true;
    const draft = this.#draftOf(block, name);
    this.#epochs.beginNativeMeasurements(draft, name);
    this.#measurements.takeEpoch(draft, measurements);
  }

  #measExtra(block: Fields, name: string): void {
    this.#measurements.takeExtras(this.#draftOf(block, name), sbf.measExtra(block));
  }

  /** MeasEpoch says the same, and MeasExtra adds to that alone. */
  #meas3Ranges(block: Fields, name: string): void {
    const signals = this.#hasMeasEpoch ? null : this.#meas3.ranges(block);
    if (signals === null) return;
    const draft = this.#draftOf(block, name);
    this.#epochs.beginNativeMeasurements(draft, name);
    this.#measurements.takeClockJumps(draft, block.u1(15));
    draft.measured.push(...signals);
  }

  #pvt(block: Fields, name: string, geodetic: boolean): void {
    const { type, position, velocity, undulation, rxClkBias, rxClkDrift, ...rest } = sbf.pvt(block);
    const { binaryFix, epoch } = this.#draftOf(block, name);
    const { fix } = binaryFix;
    binaryFix.valid = type !== 0 && position !== null;
    if (position === null) return;
    if (geodetic) {
      fix.latitudeDeg = position[0] / radPerDeg;
      fix.longitudeDeg = position[1] / radPerDeg;
      binaryFix.ellipsoidalHeightM = position[2];
      if (velocity !== null)
        [fix.velNorthMps, fix.velEastMps, fix.velDownMps] = [velocity[0], velocity[1], 0 - velocity[2]];
    } else {
      setEcefPosition(binaryFix, position);
      if (velocity !== null) setEcefVelocity(binaryFix, velocity);
    }
    fix.geoidSeparationM = undulation;
    fix.mode = rest.twoDimensional ? 'fix2d' : (modeOfType[type] ?? 'fix3d');
    fix.satellites = rest.nrSv;
    // The block gives two standard deviations, in centimetres.
    fix.horizontalAccuracyM = rest.hAccuracy && rest.hAccuracy / 200;
    fix.verticalAccuracyM = rest.vAccuracy && rest.vAccuracy / 200;
    epoch.clockBiasS = rxClkBias && rxClkBias / 1e3;
    epoch.clockDriftSps = rxClkDrift && rxClkDrift / 1e6;
  }

  #dop(block: Fields, name: string): void {
    const { hdop } = sbf.dop(block);
    this.#draftOf(block, name).binaryFix.fix.hdop = hdop && hdop / 100;
  }

  #receiverTime(block: Fields, name: string): void {
    const { deltaLs, syncLevel } = sbf.receiverTime(block);
    this.#draftOf(block, name).epoch.timeValid = (syncLevel & 7) === 7;
    if (deltaLs !== null) this.#epochs.clock.setLeapSeconds(deltaLs, true);
  }

  #locate(directions: ReturnType<typeof sbf.satVisibility>): void {
    for (const { svid, elevationDeg, azimuthDeg } of directions) {
      const satellite = satelliteOfSvid[svid];
      if (satellite !== undefined) this.#epochs.locate(satellite, elevationDeg, azimuthDeg);
    }
  }

  #receiverStatus(block: Fields, name: string): void {
    const { upTime, agcStates, antennaOvercurrent } = sbf.receiverStatus(block);
    // The first status after a restart must not join the last epoch before it.
    const draft = upTime < this.#upTime ? this.#draftOf(block, name) : this.#epochs.current(name);
    const health = healthOf(draft);
    this.#upTime = upTime;
    draft.epoch.runTimeS = upTime;
    if (antennaOvercurrent) health.antenna = 'short';
    health.frontEnds = agcStates
      .filter(({ antenna, gain }) => antenna === 0 && gain !== null)
      .map(({ frontEnd, gain }) => newFrontEnd({ band: bandOfFrontEnd[frontEnd] ?? `RF${frontEnd}`, agcDb: gain }));
  }

  #rfStatus(block: Fields, name: string): void {
    const { modes, misleading, inauthentic } = sbf.rfStatus(block);
    const health = healthOf(this.#epochs.current(name));
    if (modes.includes(unmitigated)) health.jamming = 'indicated';
    else health.jamming = modes.includes(mitigated) ? 'mitigated' : 'clear';
    health.spoofing = misleading ? 'indicated' : 'clear';
    if (inauthentic) health.authenticationFailed = true;
  }

  #galAuthStatus(block: Fields, name: string): void {
    const { status, someInauthentic } = sbf.galAuthStatus(block);
    if (status === osnmaAuthenticating) healthOf(this.#epochs.current(name)).authenticationFailed ||= someInauthentic;
  }
}
