// Field offsets follow the wire order of https://mavlink.io/en/messages/common.html
import { gravityMps2, radPerDeg } from '../../domain/geodesy.ts';
import {
  type Airframe,
  type Epoch,
  type Health,
  newFix,
  newSample,
  type Position,
  type Sample,
} from '../../domain/records.ts';
import {
  airframeOf,
  attitudeOf,
  attitudeOfQuaternion,
  epochOf,
  integrityOf,
  known,
  navigationCommands,
  positionOf,
  positive,
  pressureAltitudeM,
  satelliteCount,
  setGroundVelocity,
  vectorOf,
} from '../vehicle/values.ts';
import type { MessageName } from './frames.ts';

/** What a vehicle's messages leave for later ones. */
export interface VehicleState {
  airframe: Airframe | null;
  mission: Map<number, Position>;
  /** Of the first receiver and of the second. */
  healths: (Health | null)[];
  /** Vehicles send one IMU in several messages; only the finest is read. */
  imuRank: number;
  firstReceiverId: number;
}

export function newVehicleState(): VehicleState {
  return { airframe: null, mission: new Map(), healths: [null, null], imuRank: 0, firstReceiverId: 255 };
}

/** More than an autopilot stores. */
const maxMissionItems = 4096;
const unknown16 = 0xffff;
/** By MAV_FRAME; only 0 and 5 give the altitude above sea level. */
const globalFrames = new Set([0, 3, 5, 6, 10, 11]);

export function isAutopilot(heartbeat: DataView): boolean {
  const [groundStation, noAutopilot] = [6, 8];
  return heartbeat.getUint8(4) !== groundStation && heartbeat.getUint8(5) !== noAutopilot;
}

/** Where GPS_RAW_INT and GPS2_RAW have their dilution, their fix type and their ellipsoidal height. */
const gpsOffsets = [
  [20, 28, 30],
  [24, 32, 37],
];

export function gpsEpoch(payload: DataView, state: VehicleState, receiver: number): Epoch {
  const [dilutionAt, typeAt, heightAt] = gpsOffsets[receiver];
  const hundredths = (at: number): number => {
    const value = payload.getUint16(at, true);
    return value === unknown16 ? Number.NaN : value / 100;
  };
  const accuracy = (at: number): number | null => positive(payload.getInt32(at, true) / 1000);
  const [altitudeMm, ellipsoidalMm] = [payload.getInt32(16, true), payload.getInt32(heightAt, true)];
  const fix = newFix({
    latitudeDeg: payload.getInt32(8, true) / 1e7,
    longitudeDeg: payload.getInt32(12, true) / 1e7,
    altitudeM: altitudeMm / 1000,
    geoidSeparationM: ellipsoidalMm === 0 ? null : (ellipsoidalMm - altitudeMm) / 1000,
    satellites: satelliteCount(payload.getUint8(typeAt + 1)),
    hdop: positive(hundredths(dilutionAt)),
    horizontalAccuracyM: accuracy(heightAt + 4),
    verticalAccuracyM: accuracy(heightAt + 8),
    speedAccuracyMps: accuracy(heightAt + 12),
  });
  setGroundVelocity(fix, hundredths(dilutionAt + 4), hundredths(dilutionAt + 6));
  const epoch = epochOf(payload.getUint8(typeAt), fix);
  epoch.health = state.healths[receiver];
  state.healths[receiver] = null;
  return epoch;
}

/** Takes in MISSION_ITEM or MISSION_ITEM_INT, whether the vehicle sends it or receives it. */
export function storeMissionItem(payload: DataView, scaled: boolean, { mission }: VehicleState): void {
  const coordinate = (at: number): number => (scaled ? payload.getInt32(at, true) / 1e7 : payload.getFloat32(at, true));
  const [index, command, frame] = [payload.getUint16(28, true), payload.getUint16(30, true), payload.getUint8(34)];
  const isFenceOrRally = payload.getUint8(37) !== 0;
  if (isFenceOrRally || index >= maxMissionItems) return;
  const altitudeM = frame === 0 || frame === 5 ? payload.getFloat32(24, true) : Number.NaN;
  const place = positionOf(coordinate(16), coordinate(20), altitudeM);
  if (place !== null && globalFrames.has(frame) && navigationCommands.has(command)) mission.set(index, place);
  else mission.delete(index);
}

interface SampleMessage {
  /** What its first field is: `time_boot_ms`, or `time_usec`, which counts from boot or from 1970. */
  time: 'bootMs' | 'us' | null;
  read(payload: DataView, state: VehicleState): Sample | null;
}

function isFinestImu(state: VehicleState, rank: number, instance: number): boolean {
  if (instance !== 0 || rank < state.imuRank) return false;
  state.imuRank = rank;
  return true;
}

function integerImu(payload: DataView, start: number): Sample {
  const vector = (at: number, scale: number): ReturnType<typeof vectorOf> =>
    vectorOf(payload.getInt16(at, true), payload.getInt16(at + 2, true), payload.getInt16(at + 4, true), scale);
  const magUt = vector(start + 12, 0.1);
  return newSample({
    accelMps2: vector(start, gravityMps2 / 1000),
    gyroRadps: vector(start + 6, 0.001),
    magUt: magUt?.x || magUt?.y || magUt?.z ? magUt : null,
  });
}

function highResolutionImu(payload: DataView): Sample {
  const updated = payload.getUint16(60, true) || unknown16;
  const vector = (at: number, scale: number): ReturnType<typeof vectorOf> =>
    vectorOf(payload.getFloat32(at, true), payload.getFloat32(at + 4, true), payload.getFloat32(at + 8, true), scale);
  // The field is defined in hectopascals, and PX4 fills it in pascals.
  const pressure = payload.getFloat32(44, true);
  return newSample({
    accelMps2: updated & 0x7 ? vector(8, 1) : null,
    gyroRadps: updated & 0x38 ? vector(20, 1) : null,
    magUt: updated & 0x1c0 ? vector(32, 100) : null,
    baroAltitudeM: updated & 0x200 ? pressureAltitudeM(pressure < 2000 ? 100 * pressure : pressure) : null,
  });
}

function heartbeat(payload: DataView, state: VehicleState): Sample {
  state.airframe = airframeOf(payload.getUint8(4));
  return newSample({ armed: payload.getUint8(6) >= 128, airframe: state.airframe });
}

function integrity(payload: DataView, state: VehicleState): null {
  const receiverId = payload.getUint8(8);
  state.firstReceiverId = Math.min(state.firstReceiverId, receiverId);
  const health = integrityOf(payload.getUint8(10), payload.getUint8(11), payload.getUint8(9));
  state.healths[Number(receiverId !== state.firstReceiverId)] = health;
  return null;
}

function attitude(payload: DataView): Sample {
  const degrees = (at: number): number => payload.getFloat32(at, true) / radPerDeg;
  return newSample({ attitude: attitudeOf(degrees(4), degrees(8), degrees(12)) });
}

function quaternion(payload: DataView): Sample {
  const part = (at: number): number => payload.getFloat32(at, true);
  return newSample({ attitude: attitudeOfQuaternion(part(4), part(8), part(12), part(16)) });
}

function toward(waypoint: Position | null | undefined): Sample | null {
  return waypoint ? newSample({ waypoint }) : null;
}

/** Only winged vehicles: multirotors put their ground speed into this field. */
function airspeed(payload: DataView, { airframe }: VehicleState): Sample | null {
  const winged = airframe === 'fixedWing' || airframe === 'vtol';
  return winged ? newSample({ airspeedMps: known(payload.getFloat32(0, true)) }) : null;
}

function landedState(payload: DataView): Sample | null {
  const [undefinedState, onGround] = [0, 1];
  return payload.getUint8(1) === undefinedState ? null : newSample({ airborne: payload.getUint8(1) !== onGround });
}

export const sampleMessages: Partial<Record<MessageName, SampleMessage>> = {
  HEARTBEAT: { time: null, read: heartbeat },
  RAW_IMU: {
    time: 'us',
    read: (payload, state) => (isFinestImu(state, 1, payload.getUint8(26)) ? integerImu(payload, 8) : null),
  },
  SCALED_IMU: { time: 'bootMs', read: (payload, state) => (isFinestImu(state, 2, 0) ? integerImu(payload, 4) : null) },
  HIGHRES_IMU: {
    time: 'us',
    read: (payload, state) => (isFinestImu(state, 3, payload.getUint8(62)) ? highResolutionImu(payload) : null),
  },
  SCALED_PRESSURE: {
    time: 'bootMs',
    read: (payload) => newSample({ baroAltitudeM: pressureAltitudeM(100 * payload.getFloat32(4, true)) }),
  },
  ATTITUDE: { time: 'bootMs', read: attitude },
  ATTITUDE_QUATERNION: { time: 'bootMs', read: quaternion },
  // The filter's position follows a spoof, so only this message's clock is read.
  GLOBAL_POSITION_INT: { time: 'bootMs', read: () => null },
  POSITION_TARGET_GLOBAL_INT: {
    time: null,
    read: (payload) => toward(positionOf(payload.getInt32(4, true) / 1e7, payload.getInt32(8, true) / 1e7)),
  },
  MISSION_CURRENT: { time: null, read: (payload, { mission }) => toward(mission.get(payload.getUint16(0, true))) },
  VFR_HUD: { time: null, read: airspeed },
  EXTENDED_SYS_STATE: { time: null, read: landedState },
  GNSS_INTEGRITY: { time: null, read: integrity },
};
