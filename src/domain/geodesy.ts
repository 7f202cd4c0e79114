import type { Position } from './records.ts';

export const speedOfLightMps = 299_792_458;
export const gravityMps2 = 9.80665;
export const earthRotationRadps = 7.2921151467e-5;
export const radPerDeg: number = Math.PI / 180;

const equatorRadiusM = 6_378_137;
const eccentricitySquared = 6.69437999014e-3;

export type LatLon = Pick<Position, 'latitudeDeg' | 'longitudeDeg'>;
export type Ecef = [xM: number, yM: number, zM: number];

export interface Offset {
  northM: number;
  eastM: number;
}

export const noOffset: Offset = { northM: 0, eastM: 0 };

/** Several times as fast as Math.hypot. */
export function lengthOf(x: number, y: number, z = 0): number {
  return Math.sqrt(x * x + y * y + z * z);
}

export function sizeOf({ northM, eastM }: Offset): number {
  return lengthOf(northM, eastM);
}

export function plus(one: Offset, other: Offset, times = 1): Offset {
  return { northM: one.northM + times * other.northM, eastM: one.eastM + times * other.eastM };
}

function primeVerticalRadiusM(sinLatitude: number): number {
  return equatorRadiusM / Math.sqrt(1 - eccentricitySquared * sinLatitude * sinLatitude);
}

/** The length of one degree of latitude (north) and of longitude (east). */
export function metresPerDegree(latitudeDeg: number): Offset {
  const latitudeRad = latitudeDeg * radPerDeg;
  const radiusM = primeVerticalRadiusM(Math.sin(latitudeRad));
  const stretch = radiusM / equatorRadiusM;
  return {
    northM: radiusM * (1 - eccentricitySquared) * stretch * stretch * radPerDeg,
    eastM: radiusM * Math.cos(latitudeRad) * radPerDeg,
  };
}

/** Into -180 to 180. */
export function wrapDeg(angleDeg: number): number {
  return angleDeg - 360 * Math.round(angleDeg / 360);
}

/** Where `point` lies on the map around `origin`; the inverse of `moved`. */
export function offsetFrom(origin: LatLon, point: LatLon): Offset {
  const scale = metresPerDegree(origin.latitudeDeg);
  return {
    northM: (point.latitudeDeg - origin.latitudeDeg) * scale.northM,
    eastM: wrapDeg(point.longitudeDeg - origin.longitudeDeg) * scale.eastM,
  };
}

export function moved(origin: LatLon, northM: number, eastM: number): LatLon {
  const scale = metresPerDegree(origin.latitudeDeg);
  return {
    latitudeDeg: origin.latitudeDeg + northM / scale.northM,
    longitudeDeg: wrapDeg(origin.longitudeDeg + eastM / scale.eastM),
  };
}

export function toEcef(point: LatLon, ellipsoidalHeightM: number): Ecef {
  const sinLatitude = Math.sin(point.latitudeDeg * radPerDeg);
  const radiusM = primeVerticalRadiusM(sinLatitude);
  const fromAxisM = (radiusM + ellipsoidalHeightM) * Math.cos(point.latitudeDeg * radPerDeg);
  return [
    fromAxisM * Math.cos(point.longitudeDeg * radPerDeg),
    fromAxisM * Math.sin(point.longitudeDeg * radPerDeg),
    (radiusM * (1 - eccentricitySquared) + ellipsoidalHeightM) * sinLatitude,
  ];
}

/** The result's `altitudeM` is ellipsoidal. */
export function fromEcef([xM, yM, zM]: Ecef): Position & { altitudeM: number } {
  const fromAxisM = Math.sqrt(xM * xM + yM * yM);
  let liftedZM = zM;
  let radiusM = equatorRadiusM;
  for (let round = 0; round < 6; round++) {
    const sinLatitude = liftedZM / (Math.sqrt(fromAxisM * fromAxisM + liftedZM * liftedZM) || 1);
    radiusM = primeVerticalRadiusM(sinLatitude);
    liftedZM = zM + radiusM * eccentricitySquared * sinLatitude;
  }
  return {
    latitudeDeg: Math.atan2(liftedZM, fromAxisM) / radPerDeg,
    longitudeDeg: Math.atan2(yM, xM) / radPerDeg,
    altitudeM: Math.sqrt(fromAxisM * fromAxisM + liftedZM * liftedZM) - radiusM,
  };
}

/** The straight line between two points on the ellipsoid, at any distance. */
export function distanceM(from: LatLon, to: LatLon): number {
  const one = toEcef(from, 0);
  const other = toEcef(to, 0);
  return lengthOf(one[0] - other[0], one[1] - other[1], one[2] - other[2]);
}
