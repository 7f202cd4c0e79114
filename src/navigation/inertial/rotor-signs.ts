import { gravityMps2, noOffset, type Offset, offsetFrom, plus, radPerDeg, sizeOf } from '../../domain/geodesy.ts';
import type { Attitude, Fix } from '../../domain/records.ts';
import { newRotation, setEuler } from './rotation.ts';

/** Whether a vehicle that does not say what it is moves as only a multirotor can. */
export interface RotorSigns {
  /** `pace` is the way made in the second before, and `push` what the lean would add to that in a second. */
  last: { fix: Fix; timeS: number; baroM: number | null; pace: Offset | null; push: Offset } | null;
  /** How far it has risen straight up without a pause. */
  risenM: number;
  /** Seconds in which it sped up as it leaned, less those in which it sped up otherwise. */
  leanedS: number;
  topSpeedMps: number;
  /** It has not shown rotors, and wings, wheels or a hand may be moving it. */
  inDoubt: boolean;
}

const provenS = 2;
/** Higher than a hand lifts it. */
const provenM = 3.5;
/** One step alone may be the altimeter's. */
const longestRiseM = 3;
const walkingMps = 1.5;
const leastClimbMps = 0.5;
const deliberateMps2 = 0.6;
/** A fixed-wing also turns as it banks. It flies faster than this, or turns hard against the wind. */
const wingedMps = 8;
const wingedMps2 = 4;
/** A change of lean, of about 9 degrees, that no hovering multirotor makes without moving. */
const rockedMps2 = 1.5;
const rotation = newRotation();

export const startRotorSigns = (): RotorSigns => ({
  last: null,
  risenM: 0,
  leanedS: 0,
  topSpeedMps: 0,
  inDoubt: false,
});

const riseOf = (fromM: number | null, toM: number | null): number[] =>
  fromM === null || toM === null ? [] : [toM - fromM];
const isProven = ({ risenM, leanedS }: RotorSigns): boolean => risenM >= provenM || leanedS >= provenS;

/** Looks about once a second, since positions are differenced twice. */
export function noteMotion(signs: RotorSigns, timeS: number, fix: Fix, baroM: number | null, attitude: Attitude): void {
  const { last } = signs;
  const stepS = timeS - (last?.timeS ?? Number.NEGATIVE_INFINITY);
  if (isProven(signs) || stepS < 0.9) return;
  const { rollDeg, pitchDeg, yawDeg } = attitude;
  setEuler(rotation, rollDeg * radPerDeg, pitchDeg * radPerDeg, (yawDeg ?? 0) * radPerDeg);
  const push = { northM: -gravityMps2 * rotation[2], eastM: -gravityMps2 * rotation[5] };
  const pace = last && plus(noOffset, offsetFrom(last.fix, fix), 1 / stepS);
  signs.last = { fix, timeS, baroM, pace, push };
  if (last === null || pace === null) return;
  const gain = plus(noOffset, plus(pace, last.pace ?? pace, -1), 1 / stepS);
  const [speedMps, gainMps2] = [sizeOf(pace), sizeOf(gain)];
  // Either altimeter may wander by metres under a vehicle that stands.
  const risesM = [riseOf(last.fix.altitudeM, fix.altitudeM), riseOf(last.baroM, baroM)].flat();
  const riseM = risesM.length > 0 ? Math.min(...risesM, longestRiseM) : 0;
  signs.risenM = speedMps < walkingMps && riseM > leastClimbMps * stepS ? signs.risenM + riseM : 0;
  // Part of the lean goes into drag.
  const asLeaned = sizeOf(plus(last.push, gain, -1.3)) < 0.8 * gainMps2;
  if (gainMps2 > deliberateMps2 && gainMps2 < wingedMps2 && speedMps < wingedMps)
    signs.leanedS = Math.max(0, signs.leanedS + (asLeaned ? 1 : -1));
  const aheadMps = pace.northM * rotation[0] + pace.eastM * rotation[3];
  signs.topSpeedMps = Math.max(signs.topSpeedMps, Math.min(speedMps, sizeOf(last.pace ?? pace)));
  const driven = signs.topSpeedMps > wingedMps || (speedMps > walkingMps && aheadMps > speedMps / 2);
  const rocked = speedMps < walkingMps / 3 && sizeOf(plus(push, last.push, -1)) > rockedMps2;
  signs.inDoubt = !isProven(signs) && (driven || rocked);
}
