/** A 3 x 3 matrix, row by row, that takes body axes (forward, right, down) to north, east, down. */
export type Rotation = Float64Array;

export function newRotation(): Rotation {
  return Float64Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1);
}

const turn = newRotation();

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

export function yawOf(r: Rotation): number {
  return Math.atan2(r[3], r[0]);
}

/** r = a b. Either may be `r` itself. */
export function multiply(r: Rotation, a: Rotation, b: Rotation): void {
  const { 0: b0, 1: b1, 2: b2, 3: b3, 4: b4, 5: b5, 6: b6, 7: b7, 8: b8 } = b;
  for (let row = 0; row < 9; row += 3) {
    const first = a[row];
    const second = a[row + 1];
    const third = a[row + 2];
    r[row] = first * b0 + second * b3 + third * b6;
    r[row + 1] = first * b1 + second * b4 + third * b7;
    r[row + 2] = first * b2 + second * b5 + third * b8;
  }
}

/** The rotation about a vector by its length, as a unit quaternion gives it; exact to the fifth order. */
function turnOf(xRad: number, yRad: number, zRad: number): Rotation {
  const halfTangent = 0.5 + (xRad * xRad + yRad * yRad + zRad * zRad) / 24;
  const x = xRad * halfTangent;
  const y = yRad * halfTangent;
  const z = zRad * halfTangent;
  const scale = 2 / (1 + x * x + y * y + z * z);
  turn[0] = 1 - scale * (y * y + z * z);
  turn[1] = scale * (x * y - z);
  turn[2] = scale * (x * z + y);
  turn[3] = scale * (x * y + z);
  turn[4] = 1 - scale * (x * x + z * z);
  turn[5] = scale * (y * z - x);
  turn[6] = scale * (x * z - y);
  turn[7] = scale * (y * z + x);
  turn[8] = 1 - scale * (x * x + y * y);
  return turn;
}

export function turnAboutBody(r: Rotation, forwardRad: number, rightRad: number, downRad: number): void {
  multiply(r, r, turnOf(forwardRad, rightRad, downRad));
}

export function turnAboutEarth(r: Rotation, northRad: number, eastRad: number, downRad: number): void {
  multiply(r, turnOf(northRad, eastRad, downRad), r);
}

/** One component in north, east, down of a vector in body axes. */
export function toEarth(r: Rotation, axis: number, forward: number, right: number, down: number): number {
  return r[3 * axis] * forward + r[3 * axis + 1] * right + r[3 * axis + 2] * down;
}
