import type { Vector3 } from '../../domain/records.ts';
import { type Fields, numbers } from '../vehicle/fields.ts';
import type { TimeOrder } from '../vehicle/time-order.ts';
import { airframeOf, attitudeOfQuaternion, known, positionOf, vectorOf } from '../vehicle/values.ts';
import { gnss, gnssTopics } from './gnss.ts';

/** Binds to a topic's fields, and returns what reads one message of it. */
export type Topic = (fields: Fields, order: TimeOrder) => (uptimeS: number) => void;

const microteslaPerGauss = 100;

function vector(fields: Fields, name: string): (scale?: number) => Vector3 | null {
  const [x, y, z] = numbers(fields, `${name}[0] ${name}[1] ${name}[2]`);
  return (scale) => vectorOf(x(), y(), z(), scale);
}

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

export const topics: ReadonlyMap<string, Topic> = new Map([
  ...gnssTopics.map((name): [string, Topic] => [name, gnss]),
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
  ['sensor_gnss', 'vehicle_gnss'],
  ['vehicle_imu', 'sensor_combined'],
]);
