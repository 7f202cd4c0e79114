import { type Airframe, type Fix, type Health, newFix, newHealth } from '../../domain/records.ts';
import type { ReaderContext } from '../format.ts';
import { either, type Field, type Fields, numbers } from '../vehicle/fields.ts';
import { TimeOrder } from '../vehicle/time-order.ts';
import {
  attitudeOf,
  epochOf,
  frontEndsOf,
  gpsWeekTimeMs,
  known,
  navigationCommands,
  positionOf,
  positive,
  pressureAltitudeM,
  satelliteCount,
  setGroundVelocity,
  vectorOf,
} from '../vehicle/values.ts';

export interface LogFields extends Fields {
  text(name: string): () => string;
}

/** What one message leaves for later ones. */
interface Log {
  order: TimeOrder;
  /** By receiver: the latest fix, which its GPA message completes. */
  fixes: (Fix | undefined)[];
  healths: (Health | undefined)[];
  /** The receiver that the autopilot flies by. */
  inUse: number | null;
  seen: Set<'GPS' | 'BARO'>;
}

/** Binds to a message's fields, and returns what reads one such message. */
type Message = (fields: LogFields, log: Log) => (instance: number) => void;

const microteslaPerMilligauss = 0.1;

/** Old logs have `TimeMS`, which in their GPS message is the time of week, with the uptime in `T`. */
function uptime(fields: Fields): Field {
  const [name, perSecond] = fields.has('TimeUS') ? ['TimeUS', 1e6] : [fields.has('T') ? 'T' : 'TimeMS', 1e3];
  const time = fields.number(name);
  return () => time() / perSecond;
}

/** A sample for the message at hand. The oldest logs give most messages no time. */
function sampler(fields: Fields, { order }: Log): TimeOrder['latestSample'] {
  const timeS = uptime(fields);
  return fields.has('TimeUS') || fields.has('TimeMS') ? () => order.sampleAt(timeS()) : () => order.latestSample();
}

const gps: Message = (fields, log) => {
  const [status, satellites, hdop] = numbers(fields, 'Status NSats HDop');
  const [latitude, longitude, altitude, speed, course, down] = numbers(fields, 'Lat Lng Alt Spd GCrs VZ');
  const [timeS, week, timeOfWeekMs] = [uptime(fields), either(fields, 'GWk', 'Week'), either(fields, 'GMS', 'TimeMS')];
  const used = fields.number('U');
  return (instance) => {
    const fix = newFix({
      latitudeDeg: latitude(),
      longitudeDeg: longitude(),
      altitudeM: known(altitude()),
      velDownMps: known(down()),
      satellites: satelliteCount(satellites()),
      hdop: positive(hdop()),
    });
    setGroundVelocity(fix, speed(), course());
    const epoch = epochOf(status(), fix);
    if (used() > 0 || (log.inUse === null && (used() !== 0 || instance === 0))) log.inUse = instance;
    // Old logs do not say which is in use.
    else if (Number.isNaN(used())) log.inUse = Math.min(log.inUse ?? instance, instance);
    epoch.health = log.healths[instance] ?? null;
    if (instance === log.inUse) log.order.addEpoch(timeS(), epoch, gpsWeekTimeMs(week(), timeOfWeekMs() / 1000));
    else log.order.other.offer(timeS(), epoch);
    log.healths[instance] = undefined;
    log.fixes[instance] = fix;
    log.seen.add('GPS');
  };
};

const accuracy: Message = (fields, log) => {
  const [horizontal, vertical, speed, hasVerticalVelocity] = numbers(fields, 'HAcc VAcc SAcc VV');
  return (instance) => {
    const fix = log.fixes[instance];
    if (fix === undefined) return;
    fix.horizontalAccuracyM = positive(horizontal());
    fix.verticalAccuracyM = positive(vertical());
    fix.speedAccuracyMps = positive(speed());
    if (hasVerticalVelocity() === 0) fix.velDownMps = null;
  };
};

const ubloxMonitor: Message = (fields, log) => {
  const [noise, indicator, gain] = numbers(fields, 'noisePerMS jamInd agcCnt');
  return (instance) => {
    const frontEnds = frontEndsOf(noise(), indicator(), gain());
    // Each receiver's front end has levels of its own.
    for (const frontEnd of instance > 0 ? frontEnds : []) frontEnd.band += ' of GPS 2';
    log.healths[instance] = newHealth({ frontEnds });
  };
};

const imu: Message = (fields, log) => {
  const [gyroX, gyroY, gyroZ, accelX, accelY, accelZ] = numbers(fields, 'GyrX GyrY GyrZ AccX AccY AccZ');
  const sampleNow = sampler(fields, log);
  return () => {
    const sample = sampleNow();
    sample.gyroRadps = vectorOf(gyroX(), gyroY(), gyroZ());
    sample.accelMps2 = vectorOf(accelX(), accelY(), accelZ());
  };
};

const magnetometer: Message = (fields, log) => {
  const [x, y, z] = numbers(fields, 'MagX MagY MagZ');
  const sampleNow = sampler(fields, log);
  return () => {
    sampleNow().magUt = vectorOf(x(), y(), z(), microteslaPerMilligauss);
  };
};

/** From the pressure, since the logged altitude is set back to 0 on arming. */
const barometer: Message = (fields, log) => {
  const [pressurePa, sampleNow] = [fields.number('Press'), sampler(fields, log)];
  return () => {
    sampleNow().baroAltitudeM = pressureAltitudeM(pressurePa());
    log.seen.add('BARO');
  };
};

/** Stands in for the barometer in logs without one. */
const controlTuning: Message = (fields, log) => {
  const [altitude, sampleNow] = [either(fields, 'BAlt', 'BarAlt'), sampler(fields, log)];
  return () => {
    const overdue = log.seen.has('GPS') && !log.seen.has('BARO');
    if (overdue && Number.isFinite(altitude())) sampleNow().baroAltitudeM = altitude();
  };
};

const airspeed: Message = (fields, log) => {
  const [speed, sampleNow] = [fields.number('Airspeed'), sampler(fields, log)];
  return () => {
    sampleNow().airspeedMps = known(speed());
  };
};

const attitude: Message = (fields, log) => {
  const [roll, pitch, yaw] = numbers(fields, 'Roll Pitch Yaw');
  const sampleNow = sampler(fields, log);
  return () => {
    sampleNow().attitude = attitudeOf(roll(), pitch(), yaw());
  };
};

/** By ArduPilot's LogEvent: armed, disarmed, land complete, not landed. */
const events = new Map<number, { armed?: boolean; airborne?: boolean }>([
  [10, { armed: true }],
  [11, { armed: false, airborne: false }],
  [18, { airborne: false }],
  [28, { airborne: true }],
]);

const event: Message = (fields, { order }) => {
  const id = fields.number('Id');
  return () => {
    const change = events.get(id());
    if (change !== undefined) Object.assign(order.latestSample(), change);
  };
};

function state(name: string, target: 'armed' | 'airborne'): Message {
  return (fields, { order }) => {
    const value = fields.number(name);
    return () => {
      if (value() >= 0) order.latestSample()[target] = value() > 0;
    };
  };
}

const missionItem: Message = (fields, { order }) => {
  const [command, latitude, longitude] = numbers(fields, 'CId Lat Lng');
  return () => {
    const waypoint = navigationCommands.has(command()) ? positionOf(latitude(), longitude()) : null;
    if (waypoint !== null) order.latestSample().waypoint = waypoint;
  };
};

const banners: readonly [RegExp, Airframe][] = [
  [/^(Ardu|APM:)Copter/, 'multirotor'],
  [/^(Ardu|APM:)Plane/, 'fixedWing'],
  [/^(Ardu|APM:)Rover/, 'ground'],
  [/^QuadPlane/, 'vtol'],
];

const banner: Message = (fields, { order }) => {
  const text = fields.text('Message');
  return () => {
    const airframe = banners.find(([pattern]) => pattern.test(text()))?.[1];
    if (airframe !== undefined) order.latestSample().airframe = airframe;
  };
};

/** Before ArduPilot 4.1, the second receiver has messages of its own. */
const receiverMessages = new Map<string, Message>([
  ['GPS', gps],
  ['GPS2', gps],
  ['GPA', accuracy],
  ['GPA2', accuracy],
  ['UBX1', ubloxMonitor],
]);

const messages = new Map<string, Message>([
  ...receiverMessages,
  ['IMU', imu],
  ['MAG', magnetometer],
  ['BARO', barometer],
  ['CTUN', controlTuning],
  ['ARSP', airspeed],
  ['ATT', attitude],
  ['EV', event],
  ['ARM', state('ArmState', 'armed')],
  ['STAT', state('isFlying', 'airborne')],
  ['CMD', missionItem],
  ['MISE', missionItem],
  ['MSG', banner],
]);

export interface FlightLog {
  /** What reads one message of this type; null for a type that is not used. */
  bind(name: string, fields: LogFields): (() => void) | null;
  end(cut: boolean): void;
}

/** Maps DataFlash messages, binary or text, to records. */
export function flightLog(context: ReaderContext): FlightLog {
  const log: Log = { order: new TimeOrder(context), fixes: [], healths: [], inUse: null, seen: new Set() };
  return {
    bind(name: string, fields: LogFields): (() => void) | null {
      const read = messages.get(name)?.(fields, log);
      if (read === undefined) return null;
      // Since ArduPilot 4.1 all sensors of a kind share one message. Of receivers, number 2 is the blend of the two.
      const instance = either(fields, 'I', 'Instance');
      const ofReceiver = receiverMessages.has(name);
      let lowest = Number.POSITIVE_INFINITY;
      return () => {
        const number = name.endsWith('2') ? 1 : instance() || 0;
        if (ofReceiver ? number !== 0 && number !== 1 : number > lowest) return;
        lowest = number;
        context.saw(name);
        read(number);
      };
    },
    end(cut: boolean): void {
      log.order.end();
      if (cut) context.warn('the log is truncated in its last message');
      if (!log.seen.has('GPS')) context.warn('the log has no GNSS data: it holds no GPS message (see LOG_BITMASK)');
    },
  };
}
