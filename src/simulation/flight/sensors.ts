import { gravityMps2, radPerDeg, wrapDeg } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import type { Attitude, Vector3 } from '../../domain/records.ts';
import type { Rotation } from '../../navigation/inertial/rotation.ts';
import { Wander } from '../receiver/wander.ts';
import type { Body, Triple } from './airframes.ts';
import type { FixError } from './attacks.ts';

/** Each axis gets the full scale and bias error, with a random sign. */
export interface ImuGrade {
  gyroScale: number;
  gyroBiasDegPerH: number;
  gyroNoiseDegpsPerRootHz: number;
  accelScale: number;
  accelBiasUg: number;
  accelNoiseUgPerRootHz: number;
}

/** The two ends of the range in table 5 of the ConvNet and Kalman filter paper. */
export const imuGrades: Record<'best' | 'worst', ImuGrade> = {
  best: {
    gyroScale: 0.01,
    gyroBiasDegPerH: 10,
    gyroNoiseDegpsPerRootHz: 0.01,
    accelScale: 0.001,
    accelBiasUg: 100,
    accelNoiseUgPerRootHz: 100,
  },
  worst: {
    gyroScale: 0.05,
    gyroBiasDegPerH: 100,
    gyroNoiseDegpsPerRootHz: 0.1,
    accelScale: 0.01,
    accelBiasUg: 1000,
    accelNoiseUgPerRootHz: 500,
  },
};

type Triad = (truth: Triple) => Vector3;

function triad(random: Random, scaleError: number, bias: number, noise: number): Triad {
  const gains = [0, 1, 2].map(() => 1 + random.pick([-scaleError, scaleError]));
  const biases = [0, 1, 2].map(() => random.pick([-bias, bias]));
  return (truth) => ({
    x: random.normal(gains[0] * truth[0] + biases[0], noise),
    y: random.normal(gains[1] * truth[1] + biases[1], noise),
    z: random.normal(gains[2] * truth[2] + biases[2], noise),
  });
}

function toBody(r: Rotation, north: number, east: number, down: number): Triple {
  return [
    r[0] * north + r[3] * east + r[6] * down,
    r[1] * north + r[4] * east + r[7] * down,
    r[2] * north + r[5] * east + r[8] * down,
  ];
}

/** Everything but GNSS. The IMU is read every `stepS`, the others every `slowStepS`. */
export class Sensors {
  readonly #random: Random;
  readonly #stepS: number;
  readonly #gyro: Triad;
  readonly #accel: Triad;
  readonly #mag: Triad;
  readonly #fieldUt: Triple;
  readonly #baroDriftM: Wander;
  readonly #attitudeErrorsDeg: Wander[];

  constructor(random: Random, grade: ImuGrade, stepS: number, slowStepS: number) {
    const rootHz = Math.sqrt(1 / stepS);
    const microG = 1e-6 * gravityMps2;
    const declinationRad = random.uniform(-10, 10) * radPerDeg;
    this.#random = random;
    this.#stepS = stepS;
    this.#gyro = triad(
      random,
      grade.gyroScale,
      (grade.gyroBiasDegPerH * radPerDeg) / 3600,
      grade.gyroNoiseDegpsPerRootHz * radPerDeg * rootHz,
    );
    this.#accel = triad(
      random,
      grade.accelScale,
      grade.accelBiasUg * microG,
      grade.accelNoiseUgPerRootHz * microG * rootHz,
    );
    this.#mag = triad(random, 0.01, 0.3, 0.3);
    this.#fieldUt = [21 * Math.cos(declinationRad), 21 * Math.sin(declinationRad), 43];
    this.#baroDriftM = new Wander(random, 1, 200, slowStepS);
    this.#attitudeErrorsDeg = [0.5, 0.5, 2].map((deviation) => new Wander(random, deviation, 30, slowStepS));
  }

  /** The mean over the step that has just ended. */
  gyro({ eulerRad, eulerRadps: [rollRate, pitchRate, yawRate] }: Body): Vector3 {
    const roll = eulerRad[0] - (rollRate * this.#stepS) / 2;
    const pitch = eulerRad[1] - (pitchRate * this.#stepS) / 2;
    const levelRate = yawRate * Math.cos(pitch);
    return this.#gyro([
      rollRate - yawRate * Math.sin(pitch),
      pitchRate * Math.cos(roll) + levelRate * Math.sin(roll),
      levelRate * Math.cos(roll) - pitchRate * Math.sin(roll),
    ]);
  }

  accel({ rotation, velocityMps: now }: Body, before: Triple): Vector3 {
    const hz = 1 / this.#stepS;
    return this.#accel(
      toBody(rotation, (now[0] - before[0]) * hz, (now[1] - before[1]) * hz, (now[2] - before[2]) * hz - gravityMps2),
    );
  }

  mag({ rotation }: Body): Vector3 {
    return this.#mag(toBody(rotation, ...this.#fieldUt));
  }

  baro({ positionM }: Body): number {
    return this.#random.normal(this.#baroDriftM.next() - positionM[2], 0.15);
  }

  airspeed({ velocityMps: velocity }: Body, windMps: Triple): number {
    return this.#random.normal(
      Math.hypot(velocity[0] - windMps[0], velocity[1] - windMps[1], velocity[2] - windMps[2]),
      0.4,
    );
  }

  attitude({ eulerRad }: Body): Attitude {
    const [rollDeg, pitchDeg, yawDeg] = this.#attitudeErrorsDeg.map(
      (error, axis) => eulerRad[axis] / radPerDeg + error.next(),
    );
    return { rollDeg, pitchDeg, yawDeg: wrapDeg(yawDeg) };
  }
}

/** An honest receiver's error: mostly slow, as from the atmosphere and multipath. `errorM` is its horizontal RMS. */
export function gnssErrors(
  random: Random,
  errorM: number,
  stepS: number,
): () => FixError & { upM: number; downMps: number } {
  const axisM = errorM / Math.SQRT2;
  const [north, east, up] = [axisM, axisM, 2 * axisM].map((deviation) => new Wander(random, deviation, 300, stepS));
  const [northRate, eastRate, downRate] = [0.05, 0.05, 0.1].map((deviation) => new Wander(random, deviation, 1, stepS));
  return () => ({
    northM: north.next(),
    eastM: east.next(),
    upM: up.next(),
    northMps: random.normal(northRate.next(), 0.04),
    eastMps: random.normal(eastRate.next(), 0.04),
    downMps: random.normal(downRate.next(), 0.08),
  });
}
