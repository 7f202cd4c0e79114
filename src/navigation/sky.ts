import { type Ecef, fromEcef, type LatLon, speedOfLightMps, toEcef } from '../domain/geodesy.ts';
import type { Ephemeris, Ionosphere, Navigation, Signal } from '../domain/records.ts';
import { ionosphereDelayM, troposphereDelayM } from './atmosphere.ts';
import type { Range } from './least-squares.ts';
import { lookAngles, sightOf, toEastNorthUp } from './orbit.ts';
import { type OrbitStore, orbitAt, storeOrbit } from './orbit-store.ts';

export interface Place extends LatLon {
  /** Above the ellipsoid. */
  heightM: number;
}

/** A satellite at one instant, seen from the anchor. */
interface Knot {
  /** The L1 pseudorange that a perfect receiver clock would measure. */
  rangeM: number;
  rateMps: number;
  east: number;
  north: number;
  up: number;
}

/** A stretch of a satellite's pass. Interpolating it costs a tenth of computing the orbit, and is right to a centimetre. */
interface Arc {
  fromS: number;
  toeGpsS: number;
  from: Knot;
  to: Knot;
}

/** What one device's ephemerides predict around a place near its antenna. */
export interface Sky {
  orbits: OrbitStore;
  ionosphere: Ionosphere | null;
  anchor: Place | null;
  arcs: Map<string, Arc>;
}

const arcS = 120;

export function startSky(): Sky {
  return { orbits: new Map(), ionosphere: null, anchor: null, arcs: new Map() };
}

export function learnNavigation(sky: Sky, navigation: Navigation, gpsS: number): void {
  sky.ionosphere = navigation.ionosphere ?? sky.ionosphere;
  storeOrbit(sky.orbits, navigation, gpsS);
  if (navigation.ephemeris !== null && !navigation.fromFile) sky.arcs.delete(navigation.ephemeris.satellite);
}

export function moveAnchor(sky: Sky, anchor: Place): void {
  sky.anchor = anchor;
  sky.arcs.clear();
}

/** The point that lies this far along the local axes, at any distance. */
export function placeFrom(anchor: Place, eastM: number, northM: number, upM: number): Place {
  const along = (axis: Ecef): number => {
    const [east, north, up] = toEastNorthUp(anchor, axis);
    return east * eastM + north * northM + up * upM;
  };
  const [xM, yM, zM] = toEcef(anchor, anchor.heightM);
  const { latitudeDeg, longitudeDeg, altitudeM } = fromEcef([
    xM + along([1, 0, 0]),
    yM + along([0, 1, 0]),
    zM + along([0, 0, 1]),
  ]);
  return { latitudeDeg, longitudeDeg, heightM: altitudeM };
}

function knotOf(sky: Sky, anchor: Place, ephemeris: Ephemeris, gpsS: number): Knot {
  const sight = sightOf(ephemeris, gpsS, toEcef(anchor, anchor.heightM));
  const [east, north, up] = toEastNorthUp(anchor, sight.direction);
  const look = lookAngles(anchor, sight.direction);
  const delayM =
    troposphereDelayM(anchor.heightM, look.elevationDeg) + ionosphereDelayM(sky.ionosphere, anchor, look, gpsS);
  return {
    rangeM: sight.rangeM + delayM - speedOfLightMps * (sight.clockBiasS - ephemeris.groupDelayS),
    rateMps: sight.rangeRateMps - speedOfLightMps * sight.clockDriftSps,
    east,
    north,
    up,
  };
}

function arcOf(sky: Sky, satellite: string, gpsS: number): Arc | null {
  const known = sky.arcs.get(satellite);
  if (known !== undefined && gpsS >= known.fromS && gpsS <= known.fromS + arcS) return known;
  const ephemeris = orbitAt(sky.orbits, satellite, gpsS);
  if (ephemeris === null || sky.anchor === null) return null;
  for (const [name, { fromS }] of sky.arcs) if (Math.abs(gpsS - fromS) > 3 * arcS) sky.arcs.delete(name);
  const continues = known?.toeGpsS === ephemeris.toeGpsS && gpsS > known.fromS && gpsS <= known.fromS + 2 * arcS;
  const fromS = continues ? known.fromS + arcS : gpsS;
  const arc: Arc = {
    fromS,
    toeGpsS: ephemeris.toeGpsS,
    from: continues ? known.to : knotOf(sky, sky.anchor, ephemeris, fromS),
    to: knotOf(sky, sky.anchor, ephemeris, fromS + arcS),
  };
  sky.arcs.set(satellite, arc);
  return arc;
}

/** How a measured pseudorange differs from the one predicted at the anchor; null without an ephemeris. */
export function rangeOf(sky: Sky, { satellite, cn0DbHz }: Signal, pseudorangeM: number, tagS: number): Range | null {
  const arc = arcOf(sky, satellite, tagS);
  if (arc === null) return null;
  const { from, to } = arc;
  // Hermite's cubic through both ends.
  const share = (tagS - arc.fromS) / arcS;
  const meanMps = (to.rangeM - from.rangeM) / arcS;
  const bendMps = (1 - share) * (from.rateMps - meanMps) - share * (to.rateMps - meanMps);
  const missM = pseudorangeM - from.rangeM - share * arcS * (meanMps + (1 - share) * bendMps);
  // An orbit that cannot be, such as one of radius 0.
  if (!Number.isFinite(missM)) return null;
  const rateMps = from.rateMps + share * (to.rateMps - from.rateMps);
  const up = from.up + share * (to.up - from.up);
  // Errors grow towards the horizon, and noise and reflections as the signal weakens.
  const weakness = cn0DbHz === null || cn0DbHz >= 38 ? 0 : ((38 - cn0DbHz) / 5) ** 2;
  return {
    satellite,
    east: from.east + share * (to.east - from.east),
    north: from.north + share * (to.north - from.north),
    up,
    rateMps,
    // The time tag is off by the receiver's clock bias, which is nearly all of the miss.
    missM: missM * (1 + rateMps / speedOfLightMps),
    weight: 1 / (0.7 + 0.3 / Math.max(up * up, 0.01) + weakness),
  };
}

/** The sine of a satellite's elevation at the anchor; null without an ephemeris. */
export function riseOf(sky: Sky, satellite: string, gpsS: number): number | null {
  return arcOf(sky, satellite, gpsS)?.from.up ?? null;
}
