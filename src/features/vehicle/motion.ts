import { offsetFrom } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';

import { type Airflow, newAirflow, smoothAirflow } from './airflow.ts';
import { approach, lengthOf, minus, type Planar, planar } from './planar.ts';
import type { Sensors } from './sensors.ts';
import { breakTrail, newVelocitySteps, takeJump, type VelocitySteps, watchSteps } from './velocity-steps.ts';

/** The fixes of one flight against its other sensors, followed at the fix rate. */
export interface Motion {
  fix: Fix | null;
  fixAtS: number;
  velocityMps: Planar | null;
  /** The feed reports no velocity, so it is taken from the positions. */
  averaged: boolean;
  baroAltitudeM: number | null;
  airflow: Airflow;
  steps: VelocitySteps;
  /** The reported acceleration that the accelerometer does not show: lately, and over a long time. */
  pullMps2: Planar;
  pullBiasMps2: Planar;
  /** How much faster the position moves than the reported velocity says. */
  slipMps: Planar;
  /** The recent changes of GNSS height that the barometer did not share. */
  heightSlipM: number;
}

const shortestStepS = 0.08;
const longestStepS = 3;

/** Anything faster is a jump of the position, which is no drift. */
const fastestSlipMps = 25;

export function newMotion(): Motion {
  return {
    fix: null,
    fixAtS: 0,
    velocityMps: null,
    averaged: false,
    baroAltitudeM: null,
    airflow: newAirflow(),
    steps: newVelocitySteps(),
    pullMps2: planar(),
    pullBiasMps2: planar(),
    slipMps: planar(),
    heightSlipM: 0,
  };
}

function compare(motion: Motion, reportedMps: Planar | null, trackMps: Planar, sensors: Sensors, timeS: number): void {
  const stepS = timeS - motion.fixAtS;
  const velocityMps = reportedMps ?? trackMps;
  const averaged = reportedMps === null;
  if (averaged !== motion.averaged) breakTrail(motion.steps);
  motion.averaged = averaged;
  const { gainedMps, tiltGainedMps } = sensors;
  const smoothedMps = motion.airflow.stages[0]?.[0] ?? velocityMps;
  watchSteps(motion.steps, { timeS, stepS, velocityMps, smoothedMps, averaged, gainsMps: [gainedMps, tiltGainedMps] });
  if (motion.velocityMps === null) return;
  const changeMps = minus(velocityMps, motion.velocityMps);
  if (lengthOf(gainedMps) > 0) {
    const { north, east } = minus(changeMps, gainedMps);
    approach(motion.pullMps2, north / stepS, east / stepS, smoothing(stepS, 4));
    approach(motion.pullBiasMps2, north / stepS, east / stepS, smoothing(stepS, Math.min(motion.steps.learnedS, 60)));
  }
  const slipMps = averaged ? planar() : minus(trackMps, minus(velocityMps, changeMps, 0.5));
  approach(motion.slipMps, slipMps.north, slipMps.east, smoothing(stepS, 2.5));
}

export function takeFix(motion: Motion, fix: Fix, timeS: number, sensors: Sensors): void {
  const stepS = timeS - motion.fixAtS;
  if (motion.fix !== null && stepS < shortestStepS) return;
  const reportedMps =
    fix.velNorthMps === null || fix.velEastMps === null ? null : planar(fix.velNorthMps, fix.velEastMps);
  let velocityMps = reportedMps;
  if (motion.fix !== null && stepS <= longestStepS) {
    const { northM, eastM } = offsetFrom(motion.fix, fix);
    const trackMps = planar(northM / stepS, eastM / stepS);
    const jumpMps = minus(trackMps, reportedMps ?? motion.velocityMps ?? trackMps);
    if (lengthOf(jumpMps) > fastestSlipMps) takeJump(motion.steps, jumpMps);
    else {
      compare(motion, reportedMps, trackMps, sensors, timeS);
      velocityMps ??= trackMps;
    }
    const climbM = (fix.altitudeM ?? Number.NaN) - (motion.fix.altitudeM ?? Number.NaN);
    const slipM = climbM - ((sensors.baroAltitudeM ?? Number.NaN) - (motion.baroAltitudeM ?? Number.NaN));
    motion.heightSlipM = motion.heightSlipM * (1 - smoothing(stepS, 10)) + (clamp(slipM, -50, 50) || 0);
  } else {
    motion.airflow.stages = [];
    breakTrail(motion.steps);
  }
  if (velocityMps !== null) smoothAirflow(motion.airflow, velocityMps, sensors, stepS);
  motion.fix = fix;
  motion.fixAtS = timeS;
  motion.velocityMps = velocityMps;
  motion.baroAltitudeM = sensors.baroAltitudeM;
  sensors.gainedMps = planar();
  sensors.tiltGainedMps = planar();
}
