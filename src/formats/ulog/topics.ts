import { type Epoch, type Health, newFix, newHealth, type Vector3, type VendorFlag } from '../../domain/records.ts';
import { type Field, type Fields, numbers } from '../vehicle/fields.ts';
import type { TimeOrder } from '../vehicle/time-order.ts';
import {
  airframeOf,
  attitudeOfQuaternion,
  authenticationFailed,
  epochOf,
  frontEndsOf,
  integrityFlags,
  known,
  positionOf,
  positive,
  satelliteCount,
  vectorOf,
} from '../vehicle/values.ts';

/** Binds to a topic's fields, and returns what reads one message of it. */
type Topic = (fields: Fields, order: TimeOrder) => (uptimeS: number) => void;

const microteslaPerGauss = 100;
/** `fix_type` counts as in MAVLink, but for this value. */
const extrapolated = 8;
/** Until PX4 took over MAVLink's states, together with `authentication_state`, it passed on u-blox's. */
const ubloxFlags: readonly (VendorFlag | null)[] = [null, 'clear', 'indicated', 'critical'];

function vector(fields: Fields, name: string): (scale?: number) => Vector3 | null {
  const [x, y, z] = numbers(fields, `${name}[0] ${name}[1] ${name}[2]`);
  return (scale) => vectorOf(x(), y(), z(), scale);
}

/** PX4 1.14 and older give the position in scaled integers, under other names. */
function renamed(fields: Fields, name: string, oldName: string, oldDivisor: number): Field {
  const old = fields.number(oldName);
  return fields.has(name) ? fields.number(name) : () => old() / oldDivisor;
}

function health(fields: Fields): () => Health | null {
  const [noise, indicator, gain] = numbers(fields, 'noise_per_ms jamming_indicator automatic_gain_control');
  const [jamming, spoofing, authentication] = numbers(fields, 'jamming_state spoofing_state authentication_state');
  const flags = fields.has('authentication_state') ? integrityFlags : ubloxFlags;
  return () => {
    const frontEnds = frontEndsOf(noise(), indicator(), gain());
    if (frontEnds.length === 0 && !(jamming() > 0 || spoofing() > 0 || authentication() > 0)) return null;
    return newHealth({
      frontEnds,
      jamming: flags[jamming()],
      spoofing: flags[spoofing()],
      authenticationFailed: authenticationFailed(authentication()),
    });
  };
}

function solution(fields: Fields): () => Epoch {
  const latitude = renamed(fields, 'latitude_deg', 'lat', 1e7);
  const longitude = renamed(fields, 'longitude_deg', 'lon', 1e7);
  const altitude = renamed(fields, 'altitude_msl_m', 'alt', 1e3);
  const ellipsoidal = renamed(fields, 'altitude_ellipsoid_m', 'alt_ellipsoid', 1e3);
  const [north, east, down, velocityValid] = numbers(fields, 'vel_n_m_s vel_e_m_s vel_d_m_s vel_ned_valid');
  const [fixType, satellites, hdop] = numbers(fields, 'fix_type satellites_used hdop');
  const [eph, epv, speedAccuracy] = numbers(fields, 'eph epv s_variance_m_s');
  return () => {
    const moving = velocityValid() !== 0;
    const fix = newFix({
      latitudeDeg: latitude(),
      longitudeDeg: longitude(),
      altitudeM: known(altitude()),
      geoidSeparationM: ellipsoidal() === 0 ? null : known(ellipsoidal() - altitude()),
      velNorthMps: moving ? known(north()) : null,
      velEastMps: moving ? known(east()) : null,
      velDownMps: moving ? known(down()) : null,
      satellites: satelliteCount(satellites()),
      hdop: positive(hdop()),
      horizontalAccuracyM: positive(eph()),
      verticalAccuracyM: positive(epv()),
      speedAccuracyMps: positive(speedAccuracy()),
    });
    const epoch = epochOf(fixType(), fix);
    if (fixType() === extrapolated) fix.mode = 'deadReckoning';
    return epoch;
  };
}

const gps: Topic = (fields, order) => {
  const [epochNow, healthNow, utcUs] = [solution(fields), health(fields), fields.number('time_utc_usec')];
  return (uptimeS) => {
    const record = order.recordAt(uptimeS);
    record.gnssTimeMs = positive(utcUs() / 1000);
    record.epoch = epochNow();
    record.epoch.health = healthNow();
  };
};

/** Says whether a sensor whose last value is repeated in each message has a new one. */
function freshness(fields: Fields, relativeTime: string): () => boolean {
  if (!fields.has(relativeTime)) return () => false;
  const [timeUs, relativeUs] = numbers(fields, `timestamp ${relativeTime}`);
  let lastUs = 0;
  return () => {
    const beforeUs = lastUs;
    lastUs = timeUs() + relativeUs();
    return lastUs !== beforeUs && relativeUs() !== 0x7fffffff;
  };
}

const sensorCombined: Topic = (fields, order) => {
  const [accel, gyro] = [vector(fields, 'accelerometer_m_s2'), vector(fields, 'gyro_rad')];
  // Up to PX4 1.7 this topic also holds the magnetometer and the barometer.
  const [mag, magIsNew] = [vector(fields, 'magnetometer_ga'), freshness(fields, 'magnetometer_timestamp_relative')];
  const [baro, baroIsNew] = [fields.number('baro_alt_meter'), freshness(fields, 'baro_timestamp_relative')];
  return (uptimeS) => {
    const sample = order.sampleAt(uptimeS);
    sample.accelMps2 = accel();
    sample.gyroRadps = gyro();
    if (magIsNew()) sample.magUt = mag(microteslaPerGauss);
    if (baroIsNew()) sample.baroAltitudeM = known(baro());
  };
};

const integratedImu: Topic = (fields, order) => {
  const [velocity, angle] = [vector(fields, 'delta_velocity'), vector(fields, 'delta_angle')];
  const [velocityUs, angleUs] = numbers(fields, 'delta_velocity_dt delta_angle_dt');
  return (uptimeS) => {
    const sample = order.sampleAt(uptimeS);
    sample.accelMps2 = velocity(1e6 / velocityUs());
    sample.gyroRadps = angle(1e6 / angleUs());
  };
};

const magnetometer: Topic = (fields, order) => {
  const mag = vector(fields, 'magnetometer_ga');
  return (uptimeS) => {
    order.sampleAt(uptimeS).magUt = mag(microteslaPerGauss);
  };
};

function scalar(name: string, target: 'baroAltitudeM' | 'airspeedMps'): Topic {
  return (fields, order) => {
    const value = fields.number(name);
    return (uptimeS) => {
      order.sampleAt(uptimeS)[target] = known(value());
    };
  };
}

const attitude: Topic = (fields, order) => {
  const [w, x, y, z] = numbers(fields, 'q[0] q[1] q[2] q[3]');
  return (uptimeS) => {
    order.sampleAt(uptimeS).attitude = attitudeOfQuaternion(w(), x(), y(), z());
  };
};

const status: Topic = (fields, order) => {
  const [armingState, systemType] = numbers(fields, 'arming_state system_type');
  return () => {
    const sample = order.latestSample();
    sample.armed = armingState() === 2;
    sample.airframe = airframeOf(systemType());
  };
};

const landDetected: Topic = (fields, order) => {
  const landed = fields.number('landed');
  return () => {
    order.latestSample().airborne = landed() === 0;
  };
};

const setpoints: Topic = (fields, order) => {
  const [valid, latitude, longitude, altitude] = numbers(fields, 'current.valid current.lat current.lon current.alt');
  return () => {
    const waypoint = valid() === 1 ? positionOf(latitude(), longitude(), altitude()) : null;
    if (waypoint !== null) order.latestSample().waypoint = waypoint;
  };
};

/** Both GPS topics are the receiver's own output. The filter's position is never read, since it follows a spoof. */
export const topics: ReadonlyMap<string, Topic> = new Map([
  ['vehicle_gps_position', gps],
  ['sensor_gps', gps],
  ['sensor_combined', sensorCombined],
  ['vehicle_imu', integratedImu],
  ['vehicle_magnetometer', magnetometer],
  ['vehicle_air_data', scalar('baro_alt_meter', 'baroAltitudeM')],
  ['airspeed', scalar('true_airspeed_m_s', 'airspeedMps')],
  ['vehicle_attitude', attitude],
  ['vehicle_status', status],
  ['vehicle_land_detected', landDetected],
  ['position_setpoint_triplet', setpoints],
]);

/** Topics that are read only while the log lacks the one that has the same data at a higher rate. */
export const supersededBy: ReadonlyMap<string, string> = new Map([
  ['sensor_gps', 'vehicle_gps_position'],
  ['vehicle_imu', 'sensor_combined'],
]);
