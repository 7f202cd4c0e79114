import { type LatLon, radPerDeg, speedOfLightMps } from '../domain/geodesy.ts';
import type { Ionosphere } from '../domain/records.ts';
import { clamp } from '../domain/statistics.ts';
import { secondsPerDay } from '../domain/time.ts';
import type { LookAngles } from './orbit.ts';

const zenithDelayM = 2.4;
const scaleHeightM = 7500;

/** A standard atmosphere, with the mapping function of RTCA DO-229, appendix A.4.2.4. */
export function troposphereDelayM(heightM: number, elevationDeg: number): number {
  const sinElevation = Math.sin(elevationDeg * radPerDeg);
  const slant = 1.001 / Math.sqrt(0.002001 + sinElevation * sinElevation);
  return zenithDelayM * Math.exp(-Math.max(0, heightM) / scaleHeightM) * slant;
}

function polynomial(coefficients: number[], value: number): number {
  return coefficients.reduceRight((sum, coefficient) => sum * value + coefficient, 0);
}

/** On L1 (IS-GPS-200, figure 20-4, where angles are in semicircles). Without coefficients, the delay of a quiet night. */
export function ionosphereDelayM(model: Ionosphere | null, place: LatLon, look: LookAngles, gpsS: number): number {
  const elevation = Math.max(0, look.elevationDeg) / 180;
  const slantM = (1 + 16 * (0.53 - elevation) ** 3) * speedOfLightMps;
  const nightS = 5e-9;
  if (model === null) return slantM * nightS;
  const azimuthRad = look.azimuthDeg * radPerDeg;
  const earthAngle = 0.0137 / (elevation + 0.11) - 0.022;
  const latitude = clamp(place.latitudeDeg / 180 + earthAngle * Math.cos(azimuthRad), -0.416, 0.416);
  const longitude = place.longitudeDeg / 180 + (earthAngle * Math.sin(azimuthRad)) / Math.cos(latitude * Math.PI);
  const magneticLatitude = latitude + 0.064 * Math.cos((longitude - 1.617) * Math.PI);
  const localS = (43_200 * longitude + gpsS) % secondsPerDay;
  const phaseRad = (2 * Math.PI * (localS - 50_400)) / Math.max(72_000, polynomial(model.beta, magneticLatitude));
  if (Math.abs(phaseRad) >= 1.57) return slantM * nightS;
  const peakS = Math.max(0, polynomial(model.alpha, magneticLatitude));
  return slantM * (nightS + peakS * (1 - phaseRad ** 2 / 2 + phaseRad ** 4 / 24));
}
