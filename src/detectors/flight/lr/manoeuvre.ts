import { distanceM, gravityMps2, type LatLon, radPerDeg, wrapDeg } from '../../../domain/geodesy.ts';
import type { Attitude, Frame } from '../../../domain/records.ts';
import { clamp, smoothing } from '../../../domain/statistics.ts';
import { lengthOf } from '../observations.ts';

/** Bounds how hard the vehicle may be turning or braking, from everything but GNSS. */
export interface Manoeuvre {
  waypoint: LatLon | null;
  waypointAtS: number;
  attitudeAtS: number;
  yawDeg: number | null;
  /** The lean that has been holding speed against drag and wind, as acceleration north and east. */
  trimNorthMps2: number;
  trimEastMps2: number;
  /** Forward specific force, now and as it has been: a wing or a launcher speeds up without leaning. */
  thrustMps2: number;
  trimThrustMps2: number;
  /** The largest recent acceleration that the attitude shows; it fades. */
  shownMps2: number;
}

const gustMps2 = 1;
/** A vehicle may turn and speed up at once, and its attitude is an estimate. */
const shownMargin = 1.25;
const unknownMps2 = 12;
/** On a leg of a mission, an autopilot changes speed no harder than this. */
const onLegMps2 = 4;
const turningDegps = 3;
const trimS = 5;
const vibrationS = 0.03;
const attitudeFreshS = 1.5;
/** Autopilots start a turn up to this long before a waypoint, and finish it as long after. */
const turnS = 5;

export function startManoeuvre(): Manoeuvre {
  const never = Number.NEGATIVE_INFINITY;
  return {
    waypoint: null,
    waypointAtS: never,
    attitudeAtS: never,
    yawDeg: null,
    trimNorthMps2: 0,
    trimEastMps2: 0,
    thrustMps2: 0,
    trimThrustMps2: 0,
    shownMps2: 0,
  };
}

function leanMps2(angleDeg: number): number {
  return gravityMps2 * Math.tan(clamp(wrapDeg(angleDeg), -75, 75) * radPerDeg);
}

function lean(
  state: Manoeuvre,
  { rollDeg, pitchDeg, yawDeg }: Attitude,
  timeS: number,
  speedMps: number,
  fadeS: number,
): void {
  const stepS = Math.min(timeS - state.attitudeAtS, trimS);
  const [forward, right] = [-leanMps2(pitchDeg), leanMps2(rollDeg)];
  const [cos, sin] = [Math.cos((yawDeg ?? 0) * radPerDeg), Math.sin((yawDeg ?? 0) * radPerDeg)];
  const northMps2 = forward * cos - right * sin - state.trimNorthMps2;
  const eastMps2 = forward * sin + right * cos - state.trimEastMps2;
  const turnDegps = yawDeg === null || state.yawDeg === null ? null : Math.abs(wrapDeg(yawDeg - state.yawDeg)) / stepS;
  // A bank that is held in a turn is no trim.
  const bankedMps2 = turnDegps === null || turnDegps > turningDegps ? Math.abs(right) : 0;
  const turningMps2 = Math.max(bankedMps2, speedMps * (turnDegps ?? 0) * radPerDeg);
  state.shownMps2 = Math.max(
    lengthOf(northMps2, eastMps2) + Math.abs(state.thrustMps2 - state.trimThrustMps2),
    Math.min(turningMps2, unknownMps2),
    state.shownMps2 * (1 - smoothing(stepS, fadeS)),
  );
  state.trimNorthMps2 += smoothing(stepS, trimS) * northMps2;
  state.trimEastMps2 += smoothing(stepS, trimS) * eastMps2;
  state.yawDeg = yawDeg;
  state.attitudeAtS = timeS;
}

/** A manoeuvre is remembered for about `fadeS`, which must outlast the prediction that it spoils. */
export function followManoeuvre(state: Manoeuvre, frame: Frame, speedMps: number, fadeS: number): void {
  let attitude: Attitude | null = null;
  let forwardMps2 = 0;
  let forces = 0;
  for (const { sample } of frame.samples) {
    attitude = sample.attitude ?? attitude;
    if (sample.accelMps2 !== null) forwardMps2 += (sample.accelMps2.x - forwardMps2) / ++forces;
    const { waypoint } = sample;
    if (waypoint === null) continue;
    if (waypoint.latitudeDeg !== state.waypoint?.latitudeDeg || waypoint.longitudeDeg !== state.waypoint.longitudeDeg) {
      state.waypoint = waypoint;
      state.waypointAtS = frame.timeS;
    }
  }
  if (forces > 0) {
    // A few samples are mostly vibration, so they count for less.
    state.thrustMps2 += smoothing(Math.min(frame.stepS, forces * vibrationS), 0.3) * (forwardMps2 - state.thrustMps2);
    state.trimThrustMps2 += smoothing(frame.stepS, trimS) * (state.thrustMps2 - state.trimThrustMps2);
  }
  if (attitude !== null && frame.timeS - state.attitudeAtS > 0.05) lean(state, attitude, frame.timeS, speedMps, fadeS);
}

/** `onLeg` says that the vehicle is heading for its waypoint. */
export function accelerationBoundMps2(
  state: Manoeuvre,
  timeS: number,
  at: LatLon,
  speedMps: number,
  onLeg: boolean,
): number {
  const turnDue =
    state.waypoint !== null &&
    (timeS - state.waypointAtS < turnS || (onLeg && distanceM(at, state.waypoint) < turnS * speedMps));
  if (timeS - state.attitudeAtS > attitudeFreshS) return onLeg && !turnDue ? onLegMps2 : unknownMps2;
  return (turnDue ? 2 : 1) * gustMps2 + shownMargin * state.shownMps2;
}
