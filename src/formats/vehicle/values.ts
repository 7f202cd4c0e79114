import { radPerDeg } from '../../domain/geodesy.ts';
import {
  type Airframe,
  type Attitude,
  type Epoch,
  type Fix,
  type FixMode,
  type FrontEnd,
  type Health,
  newAttitude,
  newEpoch,
  newFrontEnd,
  newHealth,
  newPosition,
  newVector3,
  type Position,
  type Vector3,
  type VendorFlag,
} from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import { gpsSToUtcMs, secondsPerWeek } from '../../domain/time.ts';

// Readers pass NaN for a value that is missing; these functions turn it into null.

export function known(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

/** For accuracies and levels, which autopilots leave at 0 when the receiver gives none. */
export function positive(value: number): number | null {
  return value > 0 ? known(value) : null;
}

/** MAVLink marks an unknown count with 255. */
export function satelliteCount(value: number): number | null {
  return value >= 0 && value < 255 ? Math.round(value) : null;
}

export function vectorOf(x: number, y: number, z: number, scale = 1): Vector3 | null {
  return Number.isFinite((x + y + z) * scale) ? newVector3({ x: x * scale, y: y * scale, z: z * scale }) : null;
}

export function attitudeOf(rollDeg: number, pitchDeg: number, yawDeg: number): Attitude | null {
  return Number.isFinite(rollDeg + pitchDeg) ? newAttitude({ rollDeg, pitchDeg, yawDeg: known(yawDeg) }) : null;
}

export function attitudeOfQuaternion(w: number, x: number, y: number, z: number): Attitude | null {
  const norm = w * w + x * x + y * y + z * z;
  return attitudeOf(
    Math.atan2(2 * (w * x + y * z), norm - 2 * (x * x + y * y)) / radPerDeg,
    Math.asin(clamp((2 * (w * y - z * x)) / norm, -1, 1)) / radPerDeg,
    Math.atan2(2 * (w * z + x * y), norm - 2 * (y * y + z * z)) / radPerDeg,
  );
}

/** Height in the standard atmosphere. */
export function pressureAltitudeM(pressurePa: number): number | null {
  return pressurePa > 0 ? known(44_330.77 * (1 - (pressurePa / 101_325) ** 0.190263)) : null;
}

/** Autopilots write 0, 0 for "no position". */
function isPlace(latitudeDeg: number, longitudeDeg: number): boolean {
  return Math.abs(latitudeDeg) <= 90 && Math.abs(longitudeDeg) <= 360 && (latitudeDeg !== 0 || longitudeDeg !== 0);
}

export function positionOf(latitudeDeg: number, longitudeDeg: number, altitudeM = Number.NaN): Position | null {
  if (!isPlace(latitudeDeg, longitudeDeg)) return null;
  return newPosition({ latitudeDeg, longitudeDeg, altitudeM: known(altitudeM) });
}

/** By MAVLink's GPS_FIX_TYPE, which ArduPilot's logs share; 0 and 1 are no fix. */
const fixModes: readonly (FixMode | undefined)[] = [
  undefined,
  undefined,
  'fix2d',
  'fix3d',
  'differential',
  'rtkFloat',
  'rtkFixed',
  'held',
  'differential',
];

/** Sets the fix's mode, or reports the fix as lost. */
export function epochOf(fixType: number, fix: Fix): Epoch {
  const mode = fixModes[fixType];
  if (mode === undefined || !isPlace(fix.latitudeDeg, fix.longitudeDeg)) return newEpoch({ fixLost: true });
  fix.mode = mode;
  return newEpoch({ fix });
}

export function setGroundVelocity(fix: Fix, speedMps: number, courseDeg: number): void {
  fix.velNorthMps = known(speedMps * Math.cos(courseDeg * radPerDeg));
  fix.velEastMps = known(speedMps * Math.sin(courseDeg * radPerDeg));
}

/** Null for week 0, which a receiver reports until it knows the date. */
export function gpsWeekTimeMs(week: number, timeOfWeekS: number): number | null {
  return week > 0 ? known(gpsSToUtcMs(week * secondsPerWeek + timeOfWeekS)) : null;
}

/** The fields of u-blox MON-HW, which autopilots pass on, and leave at 0 for other receivers. */
export function frontEndsOf(noiseLevel: number, jammingIndicator: number, agcCount: number): FrontEnd[] {
  if (!(noiseLevel > 0 || jammingIndicator > 0 || agcCount > 0)) return [];
  return [
    newFrontEnd({
      band: 'L1',
      noiseLevel: positive(noiseLevel),
      jammingIndicator: known(jammingIndicator),
      agcPercent: positive(agcCount / 81.91),
    }),
  ];
}

/** By MAVLink's GPS_JAMMING_STATE and GPS_SPOOFING_STATE, and by u-blox's states. */
const mavlinkFlags: readonly (VendorFlag | null)[] = [null, 'clear', 'mitigated', 'indicated'];
const ubloxFlags: readonly (VendorFlag | null)[] = [null, 'clear', 'indicated', 'critical'];
/** Of MAVLink's GPS_AUTHENTICATION_STATE. It has no state for a failed signature: 2 is an error in starting. */
const authenticated = 3;

/**
 * PX4's u-blox driver copies the receiver's states into fields that are named after MAVLink's. It is known by its
 * readings of the front end, or by saying nothing of authentication.
 */
export function integrityOf(
  jamming: number,
  spoofing: number,
  authentication: number,
  frontEnds: FrontEnd[] = [],
): Health {
  const flags = authentication > 0 && frontEnds.length === 0 ? mavlinkFlags : ubloxFlags;
  const authenticationFailed = authentication === authenticated ? false : null;
  return newHealth({ frontEnds, jamming: flags[jamming], spoofing: flags[spoofing], authenticationFailed });
}

/** By MAV_TYPE. */
export function airframeOf(type: number): Airframe | null {
  if (type === 1) return 'fixedWing';
  if (type === 10 || type === 11) return 'ground';
  if (type >= 19 && type <= 25) return 'vtol';
  return [2, 3, 4, 13, 14, 15, 29, 35, 43].includes(type) ? 'multirotor' : null;
}

/** The MAV_CMD numbers that fly to a place: waypoint, the loiters, land, spline waypoint, VTOL land. */
export const navigationCommands: ReadonlySet<number> = new Set([16, 17, 18, 19, 21, 31, 82, 85]);
