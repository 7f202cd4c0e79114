import { type InputRecord, type Navigation, newInputRecord } from '../domain/records.ts';
import { utcMsToGpsS } from '../domain/time.ts';

/** A broadcast orbit holds for two hours either side of its reference time. */
const reachS = 7200;

/** Writes the content of navigation files into devices' streams, each piece shortly before it is of use. */
export class NavigationFeed {
  readonly #general: Navigation[];
  readonly #orbits: Navigation[];
  readonly #next = new Map<string, number>();

  constructor(navigation: Navigation[]) {
    this.#general = navigation.filter((entry) => entry.ephemeris === null);
    this.#orbits = navigation
      .filter((entry) => entry.ephemeris !== null)
      .sort((one, other) => toeOf(one) - toeOf(other));
  }

  serve(records: InputRecord[]): InputRecord[] {
    if (this.#orbits.length === 0) return records;
    const served: InputRecord[] = [];
    for (const record of records) {
      const { device, kind, gnssTimeMs, epoch } = record;
      if (gnssTimeMs !== null && epoch?.signals.length) {
        for (const navigation of this.#due(device, utcMsToGpsS(gnssTimeMs)))
          served.push(newInputRecord({ device, kind, navigation }));
      }
      served.push(record);
    }
    return served;
  }

  #due(device: string, gpsS: number): Navigation[] {
    const orbits = this.#orbits;
    const due = this.#next.has(device) ? [] : [...this.#general];
    let next = this.#next.get(device) ?? 0;
    // A claimed time that went back needs its orbits again.
    if (next > 0 && toeOf(orbits[next - 1]) > gpsS + 2 * reachS) next = 0;
    for (; next < orbits.length && toeOf(orbits[next]) <= gpsS + reachS; next++) {
      if (toeOf(orbits[next]) >= gpsS - 2 * reachS) due.push(orbits[next]);
    }
    this.#next.set(device, next);
    return due;
  }
}

function toeOf({ ephemeris }: Navigation): number {
  return ephemeris?.toeGpsS ?? 0;
}
