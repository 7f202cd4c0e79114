import type { Airframe, Sample } from '../../domain/records.ts';

/** What carries the filter from one fix to the next: the IMU, or on a slow link a multirotor's attitude. */
export type Mode = 'strapdown' | 'tilt';

/** What a vehicle's telemetry offers, and what it says about the vehicle. */
export interface Feed {
  mode: Mode | null;
  slowImu: boolean;
  attitudeHz: number;
  countedFromS: number;
  accels: number;
  gyros: number;
  attitudes: number;
  airframe: Airframe | null;
  /** It has measured a speed at which wings fly. */
  hasPitot: boolean;
  /** Nothing says that it can hover, and its pitot tube has not yet shown such a speed. */
  awaitsLaunch: boolean;
  armed: boolean | null;
  airborne: boolean | null;
}

/** Below this, a multirotor's vibration aliases into the integrals, and its attitude is the better guide. */
const fastImuHz = 20;
const slowestImuHz = 7;
const slowestAttitudeHz = 1.8;
/** The mode in use is kept at a somewhat lower rate, so that a link near a limit does not switch back and forth. */
const keptFactor = 1.4;
const flyingSpeedMps = 8;

export function startFeed(timeS: number): Feed {
  return {
    mode: null,
    slowImu: false,
    attitudeHz: 0,
    countedFromS: timeS,
    accels: 0,
    gyros: 0,
    attitudes: 0,
    airframe: null,
    hasPitot: false,
    awaitsLaunch: false,
    armed: null,
    airborne: null,
  };
}

export function noteSample(feed: Feed, sample: Sample): void {
  if (sample.accelMps2 !== null) feed.accels++;
  if (sample.gyroRadps !== null) feed.gyros++;
  if (sample.attitude !== null && sample.attitude.yawDeg !== null) feed.attitudes++;
  feed.airframe = sample.airframe ?? feed.airframe;
  feed.armed = sample.armed ?? feed.armed;
  feed.airborne = sample.airborne ?? feed.airborne;
  if (sample.airspeedMps === null) return;
  // A multirotor's "airspeed" is its GNSS speed under another name.
  if (sample.airspeedMps > flyingSpeedMps && feed.airframe !== 'multirotor') feed.hasPitot = true;
  feed.awaitsLaunch = !feed.hasPitot && (feed.airframe ?? 'fixedWing') === 'fixedWing';
}

/** Chooses the mode from the rates of the last seconds. */
export function chooseMode(feed: Feed, timeS: number): void {
  const spanS = timeS - feed.countedFromS;
  if (spanS < (feed.mode === null ? 1 : 10)) return;
  const imuHz = (Math.min(feed.accels, feed.gyros) / spanS) * (feed.mode === 'strapdown' ? keptFactor : 1);
  feed.attitudeHz = feed.attitudes / spanS;
  const attitudeHz = feed.attitudeHz * (feed.mode === 'tilt' ? keptFactor : 1);
  // A vehicle that does not say what it is gets taken for a multirotor only when there is no other way to follow it.
  const hovers = feed.airframe === 'multirotor' || (feed.airframe === null && !feed.hasPitot && imuHz < slowestImuHz);
  if (imuHz >= fastImuHz) feed.mode = 'strapdown';
  else if (hovers && attitudeHz >= slowestAttitudeHz) feed.mode = 'tilt';
  else feed.mode = imuHz >= slowestImuHz ? 'strapdown' : null;
  feed.slowImu = imuHz < fastImuHz;
  feed.countedFromS = timeS;
  feed.accels = 0;
  feed.gyros = 0;
  feed.attitudes = 0;
}
