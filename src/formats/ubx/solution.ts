import type { FixMode } from '../../domain/records.ts';
import { secondsPerDay, unwrap } from '../../domain/time.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { midnightMs } from '../epochs/clock.ts';
import type { Draft, FixDraft } from '../epochs/draft.ts';
import { setEcefPosition, setEcefVelocity } from '../epochs/fixes.ts';
import type { Fields } from '../fields.ts';
import { setSpoofing } from './health.ts';
import * as ubx from './messages.ts';

const modeOfFixType: readonly (FixMode | undefined)[] = [undefined, 'deadReckoning', 'fix2d', 'fix3d', 'fused', 'held'];
/** Position messages have no status of their own; without a fix, their accuracy grows to kilometres. */
const noFixAccuracyM = 1000;

/** The draft of the navigation epoch with this iTOW. */
export function solvedAt(epochs: EpochAssembler, name: string, iTOW: number): Draft {
  return epochs.at(name, 'solvedTowS', iTOW / 1000);
}

/** Bit 0 of `flags` is gnssFixOK and bit 1 diffSoln, in NAV-PVT, NAV-SOL and NAV-STATUS alike. */
function setStatus(draft: FixDraft, fixType: number, flags: number, carrSoln = 0): void {
  const mode = modeOfFixType[fixType];
  // A timing receiver clears gnssFixOK in some firmware while it holds its position.
  draft.valid = mode !== undefined && ((flags & 1) === 1 || mode === 'held');
  if (mode !== 'fix3d') draft.fix.mode = mode ?? 'fix3d';
  else if (carrSoln > 0) draft.fix.mode = carrSoln === 1 ? 'rtkFloat' : 'rtkFixed';
  else if (draft.fix.mode === 'fix3d' && flags & 2) draft.fix.mode = 'differential';
}

function setPosition({ fix }: FixDraft, { lat, lon, height, hMSL, hAcc, vAcc }: ubx.Llh): void {
  fix.latitudeDeg = lat / 1e7;
  fix.longitudeDeg = lon / 1e7;
  fix.altitudeM = hMSL / 1000;
  fix.geoidSeparationM = (height - hMSL) / 1000;
  fix.horizontalAccuracyM = hAcc / 1000;
  fix.verticalAccuracyM = vAcc / 1000;
}

function setUtc(epochs: EpochAssembler, { time, epoch }: Draft, utc: ubx.Utc, iTOW: number, valid: boolean): void {
  epoch.timeValid = valid && epoch.timeValid !== false;
  time.utcMidnightMs = midnightMs(utc.year, utc.month, utc.day);
  if (time.utcMidnightMs === null) return;
  time.utcOfDayS = 3600 * utc.hour + 60 * utc.min + utc.sec + utc.nano / 1e9;
  const leapSeconds = Math.round(unwrap(iTOW / 1000 - time.utcOfDayS, secondsPerDay, 0));
  if (Math.abs(leapSeconds) < 128) epochs.clock.setLeapSeconds(leapSeconds, null);
}

export function navPvt(payload: Fields, epochs: EpochAssembler, name: string): void {
  const pvt = ubx.navPvt(payload);
  const draft = solvedAt(epochs, name, pvt.iTOW);
  setUtc(epochs, draft, pvt.utc, pvt.iTOW, (pvt.valid & 7) === 7);
  draft.epoch.timeAccuracyS = pvt.tAcc / 1e9;
  const { fix } = draft.binaryFix;
  setStatus(draft.binaryFix, pvt.fixType, pvt.flags, pvt.flags >> 6);
  if (pvt.invalidLlh) return;
  if (epochs.count('NAV-HPPOSLLH') === 0 || fix.altitudeM === null) setPosition(draft.binaryFix, pvt.llh);
  fix.satellites = pvt.numSV;
  fix.velNorthMps = pvt.velN / 1000;
  fix.velEastMps = pvt.velE / 1000;
  fix.velDownMps = pvt.velD / 1000;
  fix.speedAccuracyMps = pvt.sAcc / 1000;
}

export function navPosllh(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, llh } = ubx.navPosllh(payload);
  const { binaryFix } = solvedAt(epochs, name, iTOW);
  if (binaryFix.fix.altitudeM === null && llh.hAcc / 1000 < noFixAccuracyM) setPosition(binaryFix, llh);
}

export function navHpposllh(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, llh, invalidLlh } = ubx.navHpposllh(payload);
  const { binaryFix } = solvedAt(epochs, name, iTOW);
  if (!invalidLlh && llh.hAcc / 1000 < noFixAccuracyM) setPosition(binaryFix, llh);
}

export function navPosecef(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, ecef, accuracy } = ubx.navEcef(payload);
  const { binaryFix } = solvedAt(epochs, name, iTOW);
  if (accuracy < noFixAccuracyM) setEcefPosition(binaryFix, ecef);
}

export function navVelecef(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, ecef } = ubx.navEcef(payload);
  setEcefVelocity(solvedAt(epochs, name, iTOW).binaryFix, ecef);
}

export function navVelned(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, velN, velE, velD, sAcc } = ubx.navVelned(payload);
  const { fix } = solvedAt(epochs, name, iTOW).binaryFix;
  if (epochs.count('NAV-PVT') > 0) return;
  fix.velNorthMps = velN / 100;
  fix.velEastMps = velE / 100;
  fix.velDownMps = velD / 100;
  fix.speedAccuracyMps = sAcc / 100;
}

export function navSol(payload: Fields, epochs: EpochAssembler, name: string): void {
  const sol = ubx.navSol(payload);
  const { binaryFix, time, epoch } = solvedAt(epochs, name, sol.iTOW);
  if (sol.flags & 4) time.week = sol.week;
  if ((sol.flags & 12) !== 12) epoch.timeValid = false;
  setStatus(binaryFix, sol.gpsFix, sol.flags);
  setEcefPosition(binaryFix, sol.position);
  setEcefVelocity(binaryFix, sol.velocity);
  binaryFix.fix.satellites ??= sol.numSV;
  binaryFix.fix.horizontalAccuracyM ??= sol.pAcc / 100;
  binaryFix.fix.speedAccuracyMps ??= sol.sAcc / 100;
}

export function navStatus(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, gpsFix, flags, spoofDetState, msss } = ubx.navStatus(payload);
  const draft = solvedAt(epochs, name, iTOW);
  if (draft.binaryFix.valid === null) setStatus(draft.binaryFix, gpsFix, flags);
  setSpoofing(draft, spoofDetState);
  draft.epoch.runTimeS = msss / 1000;
}

export function navDop(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, hDOP } = ubx.navDop(payload);
  solvedAt(epochs, name, iTOW).binaryFix.fix.hdop = hDOP / 100;
}

export function navClock(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, clkB, clkD, tAcc } = ubx.navClock(payload);
  const { epoch } = solvedAt(epochs, name, iTOW);
  epoch.clockBiasS = clkB / 1e9;
  epoch.clockDriftSps = clkD / 1e9;
  epoch.timeAccuracyS ??= tAcc / 1e9;
}

export function navTimegps(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, week, leapS, valid, tAcc } = ubx.navTimegps(payload);
  const { time, epoch } = solvedAt(epochs, name, iTOW);
  if (valid & 2) time.week = week;
  epochs.clock.setLeapSeconds(leapS, (valid & 4) !== 0);
  epoch.timeValid = (valid & 7) === 7 && epoch.timeValid !== false;
  epoch.timeAccuracyS ??= tAcc / 1e9;
}

export function navTimeutc(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, tAcc, utc, valid } = ubx.navTimeutc(payload);
  const draft = solvedAt(epochs, name, iTOW);
  setUtc(epochs, draft, utc, iTOW, (valid & 7) === 7);
  draft.epoch.timeAccuracyS ??= tAcc / 1e9;
}

export function navEoe(payload: Fields, epochs: EpochAssembler, name: string): void {
  solvedAt(epochs, name, ubx.navEoe(payload).iTOW);
}
