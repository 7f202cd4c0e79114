import { type Epoch, type Health, newFix } from '../../domain/records.ts';
import { either, type Field, type Fields, numbers } from '../vehicle/fields.ts';
import type { TimeOrder } from '../vehicle/time-order.ts';
import { epochOf, frontEndsOf, integrityOf, known, positive, satelliteCount } from '../vehicle/values.ts';

// PX4 has named these fields in three ways: SensorGps in scaled integers, SensorGps in degrees, and SensorGnss.

/** `fix_type` counts as in MAVLink, but for this value. */
const extrapolated = 8;
const oldestTimeUs = 60e6;

function coordinate(fields: Fields, integerName: string, divisor: number, name: string, newestName: string): Field {
  const integer = fields.number(integerName);
  return fields.has(integerName) ? () => integer() / divisor : either(fields, name, newestName);
}

function health(fields: Fields): () => Health | null {
  const noise = either(fields, 'noise_per_ms', 'noise');
  const [indicator, gain] = numbers(fields, 'jamming_indicator automatic_gain_control');
  const [jamming, spoofing, authentication] = numbers(fields, 'jamming_state spoofing_state authentication_state');
  return () => {
    const frontEnds = frontEndsOf(noise(), indicator(), gain());
    if (frontEnds.length === 0 && !(jamming() > 0 || spoofing() > 0 || authentication() > 0)) return null;
    return integrityOf(jamming(), spoofing(), authentication(), frontEnds);
  };
}

function solution(fields: Fields): () => Epoch {
  const latitude = coordinate(fields, 'lat', 1e7, 'latitude_deg', 'latitude');
  const longitude = coordinate(fields, 'lon', 1e7, 'longitude_deg', 'longitude');
  const altitude = coordinate(fields, 'alt', 1e3, 'altitude_msl_m', 'altitude_msl');
  const ellipsoidal = coordinate(fields, 'alt_ellipsoid', 1e3, 'altitude_ellipsoid_m', 'altitude_ellipsoid');
  const [north, east, down] = ['north', 'east', 'down'].map((axis) =>
    either(fields, `vel_${axis[0]}_m_s`, `vel_${axis}`),
  );
  const speedAccuracy = either(fields, 's_variance_m_s', 'speed_accuracy');
  const [fixType, satellites, hdop, eph, epv, velocityValid] = numbers(
    fields,
    'fix_type satellites_used hdop eph epv vel_ned_valid',
  );
  return () => {
    const hasVelocity = velocityValid() !== 0;
    const fix = newFix({
      latitudeDeg: latitude(),
      longitudeDeg: longitude(),
      altitudeM: known(altitude()),
      geoidSeparationM: ellipsoidal() === 0 ? null : known(ellipsoidal() - altitude()),
      velNorthMps: hasVelocity ? known(north()) : null,
      velEastMps: hasVelocity ? known(east()) : null,
      velDownMps: hasVelocity ? known(down()) : null,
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

/** The receiver's own output. The filter's position is never read, since it follows a spoof. */
export const gnssTopics: readonly string[] = ['vehicle_gnss', 'vehicle_gps_position', 'sensor_gnss', 'sensor_gps'];

function receiverFields(topic: Fields): Fields {
  const prefix = topic.has('receiver.fix_type') ? 'receiver.' : '';
  return { has: (name) => topic.has(prefix + name), number: (name) => topic.number(prefix + name) };
}

/** For the topics of single receivers, beside the one that is judged. */
export function otherGnss(topic: Fields, order: TimeOrder): (uptimeS: number) => void {
  const epochNow = solution(receiverFields(topic));
  return (uptimeS) => order.other.offer(uptimeS, epochNow());
}

export function gnss(topic: Fields, order: TimeOrder): (uptimeS: number) => void {
  const fields = receiverFields(topic);
  const [epochNow, healthNow, utcUs] = [solution(fields), health(fields), fields.number('time_utc_usec')];
  const relativeUs = fields.number('timestamp_time_relative');
  return (uptimeS) => {
    // Some drivers get the time only every few fixes, and say how old it is.
    const ageUs = Math.abs(relativeUs()) < oldestTimeUs ? -relativeUs() : 0;
    const epoch = epochNow();
    epoch.health = healthNow();
    order.addEpoch(uptimeS, epoch, utcUs() > 0 ? known((utcUs() + ageUs) / 1000) : null);
  };
}
