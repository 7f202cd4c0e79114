import type { Ephemeris, Navigation } from '../domain/records.ts';

interface Orbits {
  current: Ephemeris;
  /** A navigation file's ephemeris that will fit better later. */
  next: Ephemeris | null;
  fromFile: boolean;
}

/** The ephemerides at hand for one device, by satellite. */
export type OrbitStore = Map<string, Orbits>;

const maxMisfitS = 4 * 3600;
const maxSatellites = 128;

/**
 * How far an ephemeris is from its best time. It serves four hours after its reference time; a GPS one also two hours
 * before, and a Galileo one, which is fitted to the future only, half an hour.
 */
function misfitS({ satellite, toeGpsS }: Ephemeris, gpsS: number): number {
  return gpsS >= toeGpsS ? gpsS - toeGpsS : (toeGpsS - gpsS) * (satellite[0] === 'E' ? 8 : 1.9);
}

/** A file's ephemerides outrank broadcast ones, which a spoofer can write. */
export function storeOrbit(store: OrbitStore, { ephemeris, fromFile }: Navigation, gpsS: number): void {
  if (ephemeris === null || !'GEJ'.includes(ephemeris.satellite[0])) return;
  const orbits = store.get(ephemeris.satellite);
  if (!orbits?.fromFile || (!fromFile && misfitS(orbits.current, gpsS) > maxMisfitS)) {
    if (store.size >= maxSatellites) store.delete(store.keys().next().value as string);
    store.set(ephemeris.satellite, { current: ephemeris, next: null, fromFile });
    return;
  }
  if (!fromFile) return;
  if (misfitS(ephemeris, gpsS) < misfitS(orbits.current, gpsS)) {
    orbits.current = ephemeris;
  } else if (ephemeris.toeGpsS > Math.max(gpsS, orbits.current.toeGpsS)) {
    if (orbits.next === null || orbits.next.toeGpsS < gpsS || ephemeris.toeGpsS < orbits.next.toeGpsS)
      orbits.next = ephemeris;
  }
}

/** Null unless the satellite is healthy and its ephemeris holds at that time. */
export function orbitAt(store: OrbitStore, satellite: string, gpsS: number): Ephemeris | null {
  const orbits = store.get(satellite);
  if (orbits === undefined) return null;
  if (orbits.next !== null && misfitS(orbits.next, gpsS) <= misfitS(orbits.current, gpsS)) {
    orbits.current = orbits.next;
    orbits.next = null;
  }
  const { current, fromFile } = orbits;
  // What a satellite is broadcasting already holds.
  const offS = fromFile ? misfitS(current, gpsS) : Math.abs(gpsS - current.toeGpsS);
  return current.healthy && offS <= maxMisfitS ? current : null;
}
