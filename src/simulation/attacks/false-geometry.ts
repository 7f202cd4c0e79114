import { type Ecef, moved, type Offset, toEcef } from '../../domain/geodesy.ts';
import type { Ephemeris, Fix, InputRecord, Position } from '../../domain/records.ts';
import { utcMsToGpsS } from '../../domain/time.ts';
import { sightOf, toEastNorthUp } from '../../navigation/orbit.ts';

interface RangeChange {
  rangeM: number;
  rateMps: number;
}

export const noChange: RangeChange = { rangeM: 0, rateMps: 0 };
export const noOffset: Offset = { northM: 0, eastM: 0 };

export function displaceFix(fix: Fix, offset: Offset, rate: Offset): Fix {
  return {
    ...fix,
    ...moved(fix, offset.northM, offset.eastM),
    velNorthMps: fix.velNorthMps === null ? null : fix.velNorthMps + rate.northM,
    velEastMps: fix.velEastMps === null ? null : fix.velEastMps + rate.eastM,
  };
}

/** Works out how ranges change at a false position, from the ephemerides and positions in the stream. */
export class FalseGeometry {
  readonly #ephemerides = new Map<string, Ephemeris>();
  #place: Position | null = null;
  #gpsS: number | null = null;

  observe({ navigation, epoch, gnssTimeMs, site }: InputRecord): void {
    if (navigation?.ephemeris) this.#ephemerides.set(navigation.ephemeris.satellite, navigation.ephemeris);
    this.#place = epoch?.fix ?? this.#place ?? epoch?.stationPosition ?? site?.surveyed ?? null;
    if (gnssTimeMs !== null) this.#gpsS = utcMsToGpsS(gnssTimeMs);
  }

  /** East, north and up of the unit vector to a satellite, `aheadS` from now; null without its ephemeris. */
  directionOf(satellite: string, aheadS: number): [east: number, north: number, up: number] | null {
    const ephemeris = this.#ephemerides.get(satellite);
    const place = this.#place;
    if (ephemeris === undefined || place === null || this.#gpsS === null) return null;
    const { direction } = sightOf(ephemeris, this.#gpsS + aheadS, toEcef(place, place.altitudeM ?? 0));
    return toEastNorthUp(place, direction);
  }

  /** A satellite without an ephemeris is left as it is. */
  changeOf(satellite: string, offset: Offset, rate: Offset): RangeChange {
    const ephemeris = this.#ephemerides.get(satellite);
    const place = this.#place;
    if (ephemeris === undefined || place === null || this.#gpsS === null) return noChange;
    const at = ({ northM, eastM }: Offset): Ecef => toEcef(moved(place, northM, eastM), place.altitudeM ?? 0);
    const real = sightOf(ephemeris, this.#gpsS, at(noOffset));
    const forged = sightOf(ephemeris, this.#gpsS, at(offset));
    const [east, north] = toEastNorthUp(place, forged.direction);
    return {
      rangeM: forged.rangeM - real.rangeM,
      rateMps: forged.rangeRateMps - real.rangeRateMps - east * rate.eastM - north * rate.northM,
    };
  }
}
