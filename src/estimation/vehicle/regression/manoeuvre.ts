import {
  distanceM,
  gravityMps2,
  type LatLon,
  lengthOf,
  type Offset,
  radPerDeg,
  sizeOf,
  wrapDeg,
} from '../../../domain/geodesy.ts';
import type { Attitude, Frame } from '../../../domain/records.ts';
import { clamp, smoothing } from '../../../domain/statistics.ts';
import { headsFor } from './coast.ts';

type Manoeuvre = ReturnType<typeof startManoeuvre>;

const gustMps2 = 1;
/** A vehicle may turn and speed up at once, and its attitude is an estimate. */
const shownMargin = 1.25;
/** A fixed-wing at 57 degrees of bank. */
const unknownMps2 = 15;
const turningDegps = 3;
const trimS = 5;
const vibrationS = 0.03;
const attitudeFreshS = 1.5;
/** Autopilots start a turn up to this long before a waypoint, and finish it as long after. */
const turnS = 5;

/** Bounds how hard the vehicle may be turning or braking, from everything but GNSS. */
export function startManoeuvre() {
  return {
    waypoint: null as LatLon | null,
    waypointAtS: Number.NEGATIVE_INFINITY,
    attitudeAtS: Number.NEGATIVE_INFINITY,
    yawDeg: null as number | null,
    /** The lean that has been holding speed against drag and wind, as acceleration north and east. */
    trimMps2: [0, 0],
    /** Forward specific force, now and as it has been: a wing or a launcher speeds up without leaning. */
    thrustMps2: 0,
    trimThrustMps2: 0,
    /** The largest recent acceleration that the attitude shows; it fades. */
    shownMps2: 0,
  };
}

function leanMps2(angleDeg: number): number {
  return gravityMps2 * Math.tan(clamp(wrapDeg(angleDeg), -75, 75) * radPerDeg);
}

function lean(state: Manoeuvre, attitude: Attitude, timeS: number, speedMps: number, fadeS: number): void {
  const { rollDeg, pitchDeg, yawDeg } = attitude;
  const stepS = Math.min(timeS - state.attitudeAtS, trimS);
  const [forward, right] = [-leanMps2(pitchDeg), leanMps2(rollDeg)];
  const [cos, sin] = [Math.cos((yawDeg ?? 0) * radPerDeg), Math.sin((yawDeg ?? 0) * radPerDeg)];
  const northMps2 = forward * cos - right * sin - state.trimMps2[0];
  const eastMps2 = forward * sin + right * cos - state.trimMps2[1];
  const turnDegps = yawDeg === null || state.yawDeg === null ? null : Math.abs(wrapDeg(yawDeg - state.yawDeg)) / stepS;
  // A bank that is held in a turn is no trim.
  const bankedMps2 = turnDegps === null || turnDegps > turningDegps ? Math.abs(right) : 0;
  const turningMps2 = Math.max(bankedMps2, speedMps * (turnDegps ?? 0) * radPerDeg);
  state.shownMps2 = Math.max(
    lengthOf(northMps2, eastMps2) + Math.abs(state.thrustMps2 - state.trimThrustMps2),
    Math.min(turningMps2, unknownMps2),
    state.shownMps2 * (1 - smoothing(stepS, fadeS)),
  );
  state.trimMps2[0] += smoothing(stepS, trimS) * northMps2;
  state.trimMps2[1] += smoothing(stepS, trimS) * eastMps2;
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

export function accelerationBoundMps2(state: Manoeuvre, timeS: number, at: LatLon, pace: Offset): number {
  const onLeg = headsFor(at, pace, state.waypoint);
  const turnDue =
    state.waypoint !== null &&
    (timeS - state.waypointAtS < turnS || (onLeg && distanceM(at, state.waypoint) < turnS * sizeOf(pace)));
  if (timeS - state.attitudeAtS > attitudeFreshS) return unknownMps2;
  return (turnDue ? 2 : 1) * gustMps2 + shownMargin * state.shownMps2;
}
