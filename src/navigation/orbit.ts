import { type Ecef, earthRotationRadps, type LatLon, lengthOf, radPerDeg, speedOfLightMps } from '../domain/geodesy.ts';
import type { Ephemeris } from '../domain/records.ts';
import { secondsPerWeek } from '../domain/time.ts';

export interface SatelliteState {
  positionM: Ecef;
  velocityMps: Ecef;
  /** Satellite clock minus system time, with the relativistic term and without the group delay. */
  clockBiasS: number;
  clockDriftSps: number;
}

/** A satellite as an antenna at rest sees it. */
export interface Sight {
  rangeM: number;
  rangeRateMps: number;
  /** The unit vector from the antenna to the satellite. */
  direction: Ecef;
  clockBiasS: number;
  clockDriftSps: number;
}

export interface LookAngles {
  elevationDeg: number;
  azimuthDeg: number;
}

/** The Earth's gravitational constant, as each system's specification fixes it. */
function gravitationM3ps2(satellite: string): number {
  return satellite[0] === 'E' ? 3.986004418e14 : 3.986005e14;
}

function eccentricAnomalyRad(meanAnomalyRad: number, eccentricity: number): number {
  let anomalyRad = meanAnomalyRad;
  for (let round = 0; round < 10; round++) {
    const stepRad =
      (meanAnomalyRad - anomalyRad + eccentricity * Math.sin(anomalyRad)) / (1 - eccentricity * Math.cos(anomalyRad));
    anomalyRad += stepRad;
    // Newton's method squares the error, so the next step would be below a micrometre of orbit.
    if (Math.abs(stepRad) < 1e-7) break;
  }
  return anomalyRad;
}

/** GPS, QZSS or Galileo, `earlierS` before `gpsS` (IS-GPS-200 table 20-IV and section 20.3.3.3.3.1). */
export function satelliteState(ephemeris: Ephemeris, gpsS: number, earlierS = 0): SatelliteState {
  const { eccentricity, sqrtA, cusRad, cucRad, crsM, crcM, cisRad, cicRad } = ephemeris;
  const gravitation = gravitationM3ps2(ephemeris.satellite);
  const axisM = sqrtA * sqrtA;
  const ageS = gpsS - ephemeris.toeGpsS - earlierS;
  const motionRadps = Math.sqrt(gravitation) / (axisM * sqrtA) + ephemeris.deltaNRadps;
  const anomalyRad = eccentricAnomalyRad(ephemeris.m0Rad + motionRadps * ageS, eccentricity);
  const sinAnomaly = Math.sin(anomalyRad);
  const cosAnomaly = Math.cos(anomalyRad);
  const radiusShare = 1 - eccentricity * cosAnomaly;
  const anomalyRadps = motionRadps / radiusShare;
  const minorShare = Math.sqrt(1 - eccentricity * eccentricity);

  const latitudeRad = Math.atan2(minorShare * sinAnomaly, cosAnomaly - eccentricity) + ephemeris.omegaRad;
  const latitudeRadps = (anomalyRadps * minorShare) / radiusShare;
  const sin2 = Math.sin(2 * latitudeRad);
  const cos2 = Math.cos(2 * latitudeRad);
  const argumentRad = latitudeRad + cusRad * sin2 + cucRad * cos2;
  const argumentRadps = latitudeRadps * (1 + 2 * (cusRad * cos2 - cucRad * sin2));
  const radiusM = axisM * radiusShare + crsM * sin2 + crcM * cos2;
  const radiusMps = axisM * eccentricity * sinAnomaly * anomalyRadps + 2 * latitudeRadps * (crsM * cos2 - crcM * sin2);
  const tiltRad = ephemeris.i0Rad + ephemeris.iDotRadps * ageS + cisRad * sin2 + cicRad * cos2;
  const tiltRadps = ephemeris.iDotRadps + 2 * latitudeRadps * (cisRad * cos2 - cicRad * sin2);
  const nodeRadps = ephemeris.omegaDotRadps - earthRotationRadps;
  const nodeRad = ephemeris.omega0Rad + nodeRadps * ageS - earthRotationRadps * (ephemeris.toeGpsS % secondsPerWeek);

  const cosArgument = Math.cos(argumentRad);
  const sinArgument = Math.sin(argumentRad);
  const alongM = radiusM * cosArgument;
  const acrossM = radiusM * sinArgument;
  const alongMps = radiusMps * cosArgument - acrossM * argumentRadps;
  const acrossMps = radiusMps * sinArgument + alongM * argumentRadps;
  const sinTilt = Math.sin(tiltRad);
  const cosTilt = Math.cos(tiltRad);
  const sinNode = Math.sin(nodeRad);
  const cosNode = Math.cos(nodeRad);
  const levelMps = acrossMps * cosTilt - acrossM * sinTilt * tiltRadps;
  const xM = alongM * cosNode - acrossM * cosTilt * sinNode;
  const yM = alongM * sinNode + acrossM * cosTilt * cosNode;

  const clockAgeS = gpsS - ephemeris.tocGpsS - earlierS;
  const relativityS = (-2 * Math.sqrt(gravitation) * eccentricity * sqrtA) / speedOfLightMps ** 2;
  return {
    positionM: [xM, yM, acrossM * sinTilt],
    velocityMps: [
      alongMps * cosNode - levelMps * sinNode - nodeRadps * yM,
      alongMps * sinNode + levelMps * cosNode + nodeRadps * xM,
      acrossMps * sinTilt + acrossM * cosTilt * tiltRadps,
    ],
    clockBiasS:
      ephemeris.af0S + (ephemeris.af1Sps + ephemeris.af2Sps2 * clockAgeS) * clockAgeS + relativityS * sinAnomaly,
    clockDriftSps: ephemeris.af1Sps + 2 * ephemeris.af2Sps2 * clockAgeS + relativityS * cosAnomaly * anomalyRadps,
  };
}

/** Halfway between the travel times from the zenith and from the horizon. */
const usualTravelS = 0.08;

/** For a signal that arrives at `gpsS`, allowing for its travel time and the Earth's turn meanwhile. */
export function sightOf(ephemeris: Ephemeris, gpsS: number, antennaM: Ecef): Sight {
  const roughM = satelliteState(ephemeris, gpsS, usualTravelS).positionM;
  const travelS = lengthOf(roughM[0] - antennaM[0], roughM[1] - antennaM[1], roughM[2] - antennaM[2]) / speedOfLightMps;
  const { positionM, velocityMps, clockBiasS, clockDriftSps } = satelliteState(ephemeris, gpsS, travelS);
  const turnRad = earthRotationRadps * travelS;
  const xM = positionM[0] + turnRad * positionM[1] - antennaM[0];
  const yM = positionM[1] - turnRad * positionM[0] - antennaM[1];
  const zM = positionM[2] - antennaM[2];
  const rangeM = lengthOf(xM, yM, zM);
  const xMps = velocityMps[0] + turnRad * velocityMps[1];
  const yMps = velocityMps[1] - turnRad * velocityMps[0];
  const recedingMps = (xM * xMps + yM * yMps + zM * velocityMps[2]) / rangeM;
  // The travel time changes with the satellite's speed in space, which includes the Earth's turn.
  const turningMps = (earthRotationRadps * (yM * positionM[0] - xM * positionM[1])) / rangeM;
  return {
    rangeM,
    rangeRateMps: recedingMps / (1 + (recedingMps + turningMps) / speedOfLightMps),
    direction: [xM / rangeM, yM / rangeM, zM / rangeM],
    clockBiasS,
    clockDriftSps,
  };
}

/** A vector's parts along the local axes at `place`. */
export function toEastNorthUp(place: LatLon, [x, y, z]: Ecef): [east: number, north: number, up: number] {
  const sinLatitude = Math.sin(place.latitudeDeg * radPerDeg);
  const cosLatitude = Math.cos(place.latitudeDeg * radPerDeg);
  const sinLongitude = Math.sin(place.longitudeDeg * radPerDeg);
  const cosLongitude = Math.cos(place.longitudeDeg * radPerDeg);
  const outward = x * cosLongitude + y * sinLongitude;
  return [
    y * cosLongitude - x * sinLongitude,
    z * cosLatitude - outward * sinLatitude,
    z * sinLatitude + outward * cosLatitude,
  ];
}

export function lookAngles(place: LatLon, direction: Ecef): LookAngles {
  const [east, north, up] = toEastNorthUp(place, direction);
  return {
    elevationDeg: Math.atan2(up, Math.sqrt(east * east + north * north)) / radPerDeg,
    azimuthDeg: (Math.atan2(east, north) / radPerDeg + 360) % 360,
  };
}

/** Of orbit and clock together, between their reference times. */
export function disagreementM(one: Ephemeris, other: Ephemeris): number {
  const gpsS = (one.toeGpsS + other.toeGpsS) / 2;
  const [a, b] = [satelliteState(one, gpsS), satelliteState(other, gpsS)];
  const clockM = speedOfLightMps * (a.clockBiasS - b.clockBiasS);
  return Math.hypot(clockM, ...a.positionM.map((metres, axis) => metres - b.positionM[axis]));
}
