/** A 3 x 3 matrix, row by row, that takes body axes (forward, right, down) to north, east, down. */
export type Rotation = Float64Array;

export function newRotation(): Rotation {
  return Float64Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1);
}

export function setEuler(r: Rotation, rollRad: number, pitchRad: number, yawRad: number): void {
  const sinRoll = Math.sin(rollRad);
  const cosRoll = Math.cos(rollRad);
  const sinPitch = Math.sin(pitchRad);
  const cosPitch = Math.cos(pitchRad);
  const sinYaw = Math.sin(yawRad);
  const cosYaw = Math.cos(yawRad);
  r[0] = cosPitch * cosYaw;
  r[1] = sinRoll * sinPitch * cosYaw - cosRoll * sinYaw;
  r[2] = cosRoll * sinPitch * cosYaw + sinRoll * sinYaw;
  r[3] = cosPitch * sinYaw;
  r[4] = sinRoll * sinPitch * sinYaw + cosRoll * cosYaw;
  r[5] = cosRoll * sinPitch * sinYaw - sinRoll * cosYaw;
  r[6] = -sinPitch;
  r[7] = sinRoll * cosPitch;
  r[8] = cosRoll * cosPitch;
}

/** Into -pi to pi. */
export function wrapRad(angleRad: number): number {
  return angleRad - 2 * Math.PI * Math.round(angleRad / (2 * Math.PI));
}
