import type {
  Ephemeris,
  Epoch,
  Fix,
  InputRecord,
  Navigation,
  Position,
  Sample,
  Signal,
  Spectrum,
  Vector3,
} from './records.ts';

// Each limit is far beyond what a device can measure, and small enough for sums of squares to stay exact enough.

const lastTimeMs = Date.UTC(2200, 0);
const longestRunS = 1e9;
const mostHeightM = 1e8;
const mostSpeedMps = 2e4;
const mostRangeM = 1e10;
const mostOffsetS = 1e10;

/** Counts the values that the record at hand has lost. */
let dropped = 0;

function within(value: number | null, least: number, most: number): number | null {
  if (value === null || (value >= least && value <= most)) return value;
  dropped++;
  return null;
}

const isTime = (timeMs: number): boolean => timeMs >= 0 && timeMs <= lastTimeMs;

function upTo(value: number | null, mostSize: number): number | null {
  return within(value, -mostSize, mostSize);
}

/** For a part that means nothing without all of its values. */
function whole<Part>(part: Part, holds: boolean): Part | null {
  if (!holds) dropped++;
  return holds ? part : null;
}

function position<Place extends Position>(place: Place | null): Place | null {
  if (place === null) return null;
  place.altitudeM = upTo(place.altitudeM, mostHeightM);
  return whole(place, Math.abs(place.latitudeDeg) <= 90 && Math.abs(place.longitudeDeg) <= 360);
}

function boundFix(fix: Fix | null): Fix | null {
  if (fix === null) return null;
  fix.geoidSeparationM = upTo(fix.geoidSeparationM, 1000);
  fix.velNorthMps = upTo(fix.velNorthMps, mostSpeedMps);
  fix.velEastMps = upTo(fix.velEastMps, mostSpeedMps);
  fix.velDownMps = upTo(fix.velDownMps, mostSpeedMps);
  fix.satellites = within(fix.satellites, 0, 255);
  fix.hdop = within(fix.hdop, 0, 100);
  fix.horizontalAccuracyM = within(fix.horizontalAccuracyM, 0, 1e5);
  fix.verticalAccuracyM = within(fix.verticalAccuracyM, 0, 1e5);
  fix.speedAccuracyMps = within(fix.speedAccuracyMps, 0, mostSpeedMps);
  return position(fix);
}

function boundSignal(signal: Signal): void {
  signal.cn0DbHz = within(signal.cn0DbHz, 0, 100);
  signal.pseudorangeM = upTo(signal.pseudorangeM, mostRangeM);
  signal.carrierPhaseCycles = upTo(signal.carrierPhaseCycles, 10 * mostRangeM);
  signal.dopplerHz = upTo(signal.dopplerHz, 1e6);
  signal.glonassChannel = within(signal.glonassChannel, -7, 13);
  signal.lockTimeS = within(signal.lockTimeS, 0, longestRunS);
  signal.elevationDeg = upTo(signal.elevationDeg, 90);
  signal.azimuthDeg = upTo(signal.azimuthDeg, 360);
  signal.residualM = upTo(signal.residualM, 1e7);
  signal.codeVarianceM2 = within(signal.codeVarianceM2, 0, 1e6);
  signal.carrierVarianceCycles2 = within(signal.carrierVarianceCycles2, 0, 100);
  signal.multipathCorrectionM = upTo(signal.multipathCorrectionM, 1000);
  signal.carrierMultipathCorrectionCycles = upTo(signal.carrierMultipathCorrectionCycles, 10);
}

function isSpectrum({ centreHz, spanHz, levelsQuarterDb: levels }: Spectrum): boolean {
  const inBand = [centreHz, spanHz].every((frequencyHz) => frequencyHz >= 0 && frequencyHz < 1e10);
  return inBand && levels.length <= 4096 && levels.every((level) => Math.abs(level) <= 1000);
}

function boundEpoch(epoch: Epoch): void {
  epoch.fix = boundFix(epoch.fix);
  epoch.otherFix = boundFix(epoch.otherFix);
  epoch.stationPosition = position(epoch.stationPosition);
  epoch.clockBiasS = upTo(epoch.clockBiasS, 1e3);
  epoch.clockDriftSps = upTo(epoch.clockDriftSps, 1e-3);
  epoch.timeAccuracyS = within(epoch.timeAccuracyS, 0, 1e6);
  epoch.leapSeconds = upTo(epoch.leapSeconds, 128);
  epoch.timeOfDayS = within(epoch.timeOfDayS, 0, 86_401);
  epoch.runTimeS = within(epoch.runTimeS, 0, longestRunS);
  epoch.stationId = within(epoch.stationId, 0, 4095);
  for (const signal of epoch.signals) boundSignal(signal);
  for (const frontEnd of epoch.health?.frontEnds ?? []) {
    frontEnd.agcPercent = within(frontEnd.agcPercent, 0, 1000);
    frontEnd.agcDb = upTo(frontEnd.agcDb, 200);
    frontEnd.noiseLevel = within(frontEnd.noiseLevel, 0, 1e6);
    frontEnd.jammingIndicator = within(frontEnd.jammingIndicator, 0, 255);
    frontEnd.spectrum &&= whole(frontEnd.spectrum, isSpectrum(frontEnd.spectrum));
  }
}

function vector(value: Vector3 | null, mostSize: number): Vector3 | null {
  return value && whole(value, Math.abs(value.x) + Math.abs(value.y) + Math.abs(value.z) <= mostSize);
}

function boundSample(sample: Sample): void {
  const { attitude } = sample;
  sample.accelMps2 = vector(sample.accelMps2, 2000);
  sample.gyroRadps = vector(sample.gyroRadps, 200);
  sample.magUt = vector(sample.magUt, 1e4);
  sample.baroAltitudeM = upTo(sample.baroAltitudeM, 1e5);
  sample.airspeedMps = upTo(sample.airspeedMps, 2000);
  sample.waypoint = position(sample.waypoint);
  sample.truth = position(sample.truth);
  if (attitude === null) return;
  attitude.yawDeg = upTo(attitude.yawDeg, 720);
  sample.attitude = whole(attitude, Math.abs(attitude.rollDeg) <= 360 && Math.abs(attitude.pitchDeg) <= 360);
}

/** Over the ranges of the broadcast fields, so that a forged orbit is still judged. */
function fitsBroadcast(orbit: Ephemeris): boolean {
  const fit = (most: number, ...values: number[]): boolean => values.every((value) => Math.abs(value) <= most);
  return (
    fit(mostOffsetS, orbit.toeGpsS, orbit.tocGpsS) &&
    fit(1e4, orbit.sqrtA, orbit.crcM, orbit.crsM, orbit.issueOfData) &&
    fit(7, orbit.i0Rad, orbit.omega0Rad, orbit.omegaRad, orbit.m0Rad) &&
    fit(0.9, orbit.eccentricity, orbit.af0S) &&
    fit(1e-3, orbit.cucRad, orbit.cusRad, orbit.cicRad, orbit.cisRad, orbit.groupDelayS) &&
    fit(1e-5, orbit.deltaNRadps, orbit.omegaDotRadps, orbit.iDotRadps, orbit.af1Sps, orbit.af2Sps2)
  );
}

function boundNavigation(navigation: Navigation): void {
  const { ephemeris, leapSeconds, ionosphere } = navigation;
  navigation.ephemeris = ephemeris && whole(ephemeris, fitsBroadcast(ephemeris));
  const fits = (most: number) => (value: number) => Math.abs(value) <= most;
  navigation.ionosphere =
    ionosphere && whole(ionosphere, ionosphere.alpha.every(fits(1e-4)) && ionosphere.beta.every(fits(1e8)));
  if (leapSeconds === null) return;
  leapSeconds.future = upTo(leapSeconds.future, 128);
  leapSeconds.effectiveGpsS = upTo(leapSeconds.effectiveGpsS, mostOffsetS);
  navigation.leapSeconds = whole(leapSeconds, Math.abs(leapSeconds.current) <= 128);
}

/** Takes from a record each value that no device can have measured, and gives their number. */
export function dropImpossibleValues(record: InputRecord): number {
  const { epoch, sample, navigation, clockOffset, peer, contradiction, maintenance } = record;
  dropped = 0;
  record.gnssTimeMs = within(record.gnssTimeMs, 0, lastTimeMs);
  record.receivedAtMs = within(record.receivedAtMs, 0, lastTimeMs);
  // Some loggers count their uptime from 1970.
  record.uptimeS = upTo(record.uptimeS, mostOffsetS);
  record.monotonicS = upTo(record.monotonicS, mostOffsetS);
  if (epoch !== null) boundEpoch(epoch);
  if (sample !== null) boundSample(sample);
  if (navigation !== null) boundNavigation(navigation);
  if (clockOffset !== null) {
    clockOffset.uncertaintyS = within(clockOffset.uncertaintyS, 0, 1e3);
    record.clockOffset = whole(clockOffset, Math.abs(clockOffset.offsetS) <= mostOffsetS);
  }
  if (peer !== null) {
    peer.position = position(peer.position);
    for (const signal of peer.signals) boundSignal(signal);
    record.peer = whole(peer, isTime(peer.gnssTimeMs));
  }
  if (contradiction !== null) contradiction.needs = within(contradiction.needs, -1e6, 1e6);
  if (maintenance !== null)
    record.maintenance = whole(maintenance, [maintenance.fromMs, maintenance.toMs].every(isTime));
  return dropped;
}
