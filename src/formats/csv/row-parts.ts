import { wrapDeg } from '../../domain/geodesy.ts';
import {
  type Attitude,
  type ClockOffset,
  type Epoch,
  newClockOffset,
  newEpoch,
  newFix,
  newHealth,
  newSample,
  newSignal,
  type Sample,
  type Signal,
  type Vector3,
} from '../../domain/records.ts';
import {
  attitudeOf,
  attitudeOfQuaternion,
  epochOf,
  frontEndsOf,
  known,
  positionOf,
  positive,
  pressureAltitudeM,
  satelliteCount,
  setGroundVelocity,
  vectorOf,
} from '../vehicle/values.ts';
import type { Columns } from './columns.ts';
import type { Quantity } from './quantities.ts';

/** Reads one part of a record from the row at hand; null where the row has none. */
type Part<Value> = () => Value | null;

function fixPart(columns: Columns): Part<Epoch> {
  const [latitude, longitude, altitude] = columns.numbers('latitude_deg', 'longitude_deg', 'altitude_m');
  const [north, east, down] = columns.numbers('vel_north_mps', 'vel_east_mps', 'vel_down_mps');
  const [speed, course, satellites, hdop] = columns.numbers('speed_mps', 'course_deg', 'satellites', 'hdop');
  const [fixType, horizontal] = columns.numbers('fix_type', 'horizontal_accuracy_m');
  const [vertical, speedAccuracy] = columns.numbers('vertical_accuracy_m', 'speed_accuracy_mps');
  return () => {
    const [latitudeDeg, longitudeDeg, type] = [latitude(), longitude(), fixType()];
    if (Number.isNaN(latitudeDeg + longitudeDeg)) return type < 2 ? newEpoch({ fixLost: true }) : null;
    if (Math.abs(latitudeDeg) > 90 || Math.abs(longitudeDeg) > 360) {
      columns.problem ??= `${latitudeDeg}, ${longitudeDeg} is not a latitude and longitude in degrees`;
    }
    const fix = newFix({
      latitudeDeg,
      longitudeDeg,
      altitudeM: known(altitude()),
      velNorthMps: known(north()),
      velEastMps: known(east()),
      velDownMps: known(down()),
      satellites: satelliteCount(satellites()),
      hdop: positive(hdop()),
      horizontalAccuracyM: positive(horizontal()),
      verticalAccuracyM: positive(vertical()),
      speedAccuracyMps: positive(speedAccuracy()),
    });
    if (fix.velNorthMps === null) setGroundVelocity(fix, speed(), course());
    const epoch = epochOf(Number.isNaN(type) ? 3 : type, fix);
    if (columns.mapping.fused) fix.mode = 'fused';
    return epoch;
  };
}

export function epochPart(columns: Columns): Part<Epoch> {
  const fixNow = fixPart(columns);
  const [noise, indicator] = columns.numbers('noise_level', 'jamming_indicator');
  const [bias, drift] = columns.numbers('clock_bias_s', 'clock_drift_sps');
  return () => {
    const [clockBiasS, clockDriftSps] = [known(bias()), known(drift())];
    const epoch = fixNow() ?? (clockBiasS === null && clockDriftSps === null ? null : newEpoch());
    if (epoch === null) return null;
    const frontEnds = frontEndsOf(noise(), indicator(), Number.NaN);
    if (frontEnds.length > 0) epoch.health = newHealth({ frontEnds });
    epoch.clockBiasS = clockBiasS;
    epoch.clockDriftSps = clockDriftSps;
    return epoch;
  };
}

function vectorPart(columns: Columns, ...names: Quantity[]): Part<Vector3> {
  const [x, y, z] = columns.numbers(...names);
  const sign = columns.mapping.axes === 'ros' ? -1 : 1;
  return () => vectorOf(x(), sign * y(), sign * z());
}

function attitudePart(columns: Columns): Part<Attitude> {
  const [roll, pitch, yaw] = columns.numbers('roll_deg', 'pitch_deg', 'yaw_deg');
  const [w, x, y, z] = columns.numbers('quaternion_w', 'quaternion_x', 'quaternion_y', 'quaternion_z');
  const given: Part<Attitude> = columns.has('quaternion_w')
    ? () => attitudeOfQuaternion(w(), x(), y(), z())
    : () => attitudeOf(roll(), pitch(), yaw());
  if (columns.mapping.axes === 'aircraft') return given;
  return () => {
    const ros = given();
    return ros && attitudeOf(ros.rollDeg, -ros.pitchDeg, wrapDeg(90 - (ros.yawDeg ?? Number.NaN)));
  };
}

function flag(value: number): boolean | null {
  return Number.isNaN(value) ? null : value !== 0;
}

function isEmpty(sample: Sample): boolean {
  for (const name in sample) if (sample[name as keyof Sample] !== null) return false;
  return true;
}

export function samplePart(columns: Columns): Part<Sample> {
  const accel = vectorPart(columns, 'accel_x_mps2', 'accel_y_mps2', 'accel_z_mps2');
  const gyro = vectorPart(columns, 'gyro_x_radps', 'gyro_y_radps', 'gyro_z_radps');
  const mag = vectorPart(columns, 'mag_x_ut', 'mag_y_ut', 'mag_z_ut');
  const attitude = attitudePart(columns);
  const [baro, pressure, airspeed] = columns.numbers('baro_altitude_m', 'pressure_pa', 'airspeed_mps');
  const [armed, airborne] = columns.numbers('armed', 'airborne');
  const [toLatitude, toLongitude] = columns.numbers('waypoint_latitude_deg', 'waypoint_longitude_deg');
  const truth = columns.numbers('truth_latitude_deg', 'truth_longitude_deg', 'truth_altitude_m');
  return () => {
    const sample = newSample({
      accelMps2: accel(),
      gyroRadps: gyro(),
      magUt: mag(),
      baroAltitudeM: known(baro()) ?? pressureAltitudeM(pressure()),
      airspeedMps: known(airspeed()),
      attitude: attitude(),
      armed: flag(armed()),
      airborne: flag(airborne()),
      waypoint: positionOf(toLatitude(), toLongitude()),
      truth: positionOf(truth[0](), truth[1](), truth[2]()),
    });
    return isEmpty(sample) ? null : sample;
  };
}

/** A satellite is named as in RINEX, or by a bare GPS PRN; the signal is L1 C/A unless a column says otherwise. */
export function signalPart(columns: Columns): Part<Signal> {
  const [satelliteText, codeText] = [columns.text('satellite'), columns.text('code')];
  const [cn0, pseudorange, phase] = columns.numbers('cn0_dbhz', 'pseudorange_m', 'carrier_phase_cycles');
  const [doppler, lockTime] = columns.numbers('doppler_hz', 'lock_time_s');
  const [elevation, azimuth] = columns.numbers('elevation_deg', 'azimuth_deg');
  return () => {
    if (satelliteText() === '') return null;
    const name = /^([GRECJIS]?) ?(\d\d?)$/.exec(satelliteText().toUpperCase());
    const code = /^[CLDS]?(\d[A-Z])$/.exec(codeText().toUpperCase() || '1C');
    if (name === null || code === null) {
      columns.problem ??= 'the satellite and its code must be written as in RINEX 3, such as G07 and 1C';
      return null;
    }
    return newSignal({
      satellite: (name[1] || 'G') + name[2].padStart(2, '0'),
      code: code[1],
      cn0DbHz: positive(cn0()),
      pseudorangeM: positive(pseudorange()),
      carrierPhaseCycles: known(phase()),
      dopplerHz: known(doppler()),
      lockTimeS: known(lockTime()),
      elevationDeg: known(elevation()),
      azimuthDeg: known(azimuth()),
    });
  };
}

export function clockOffsetPart(columns: Columns): Part<ClockOffset> {
  const name = columns.text('reference');
  const [offset, uncertainty] = columns.numbers('reference_offset_s', 'reference_uncertainty_s');
  return () => {
    const offsetS = known(offset());
    if (offsetS === null) return null;
    return newClockOffset({ reference: name() || 'reference', offsetS, uncertaintyS: positive(uncertainty()) });
  };
}
