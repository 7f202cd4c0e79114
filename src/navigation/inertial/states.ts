/** Where each part of the filter's state starts. The first 15 are the classic error state of a strapdown INS. */
export const at = {
  /** North and east of the filter's origin, and down from sea level, in m. */
  position: 0,
  velocity: 3,
  /** A small rotation about north, east and down that has not yet been folded into the attitude. */
  attitude: 6,
  accelBias: 9,
  gyroBias: 12,
  gyroScale: 15,
  /** North and east, in m/s. It also takes up whatever else is slowly wrong with the air velocity. */
  wind: 18,
  /** Forward and right: air velocity as sensed, over the true one. */
  airGain: 20,
  /** Forward and right: air velocity sensed at rest, as from an IMU that is mounted askew. */
  airOffset: 22,
  /** How old a fix is when it is logged, in s. */
  lag: 24,
  compassOffset: 25,
  baroOffset: 26,
  /** North and east: the part of the wind that dies away in seconds. */
  gust: 27,
} as const;

export const stateCount = 29;
