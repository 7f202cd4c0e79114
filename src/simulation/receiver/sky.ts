import { type Ecef, radPerDeg, speedOfLightMps, toEcef } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import type { Ephemeris, Signal } from '../../domain/records.ts';
import { lookAngles, type Sight, sightOf, toEastNorthUp } from '../../navigation/orbit.ts';
import { Channel, type Path } from './channel.ts';
import { broadcastAt, ephemerisLastsS } from './constellation.ts';
import type { Oscillator } from './oscillator.ts';
import type { Profile } from './profiles.ts';
import type { Route } from './route.ts';
import { knotsEveryS, sightTable } from './sight-table.ts';

interface Pass {
  ephemeris: Ephemeris;
  channels: Channel[];
  /** Null where the antenna moves, or the feed is too slow to gain by it. */
  table: ((gpsS: number) => Sight) | null;
}

const searchEveryS = 20;
const zenithTroposphereM = 2.4;
const zenithIonosphereM = 1.5;

/** The satellites that one receiver has in view, and what it measures of them. */
export class Sky {
  readonly #profile: Profile;
  readonly #route: Route;
  readonly #random: Random;
  readonly #stepS: number;
  readonly #passes = new Map<string, Pass>();
  #broadcast: Ephemeris[] = [];
  #searchedAtGpsS = Number.NEGATIVE_INFINITY;

  constructor(profile: Profile, route: Route, random: Random, stepS: number) {
    this.#profile = profile;
    this.#route = route;
    this.#random = random;
    this.#stepS = stepS;
  }

  get satellites(): number {
    return this.#passes.size;
  }

  /** Takes up risen satellites and drops set ones. Gives the ephemerides that the receiver has newly decoded. */
  search(gpsS: number): Ephemeris[] {
    if (gpsS - this.#searchedAtGpsS < searchEveryS) return [];
    const first = this.#broadcast.length === 0;
    if (Math.floor(gpsS / ephemerisLastsS) !== Math.floor(this.#searchedAtGpsS / ephemerisLastsS))
      this.#broadcast = broadcastAt(gpsS);
    this.#searchedAtGpsS = gpsS;
    const antennaM = this.#antennaM();
    const decoded: Ephemeris[] = [];
    for (const ephemeris of this.#broadcast) {
      const { satellite } = ephemeris;
      const { elevationDeg } = lookAngles(this.#route.point, sightOf(ephemeris, gpsS, antennaM).direction);
      const pass = this.#passes.get(satellite);
      if (elevationDeg < this.#profile.maskDeg) this.#passes.delete(satellite);
      else if (pass?.ephemeris !== ephemeris) {
        const channels = pass?.channels ?? this.#open(satellite, first ? this.#random.uniform(60, 6000) : 0);
        const table = this.#route.atRest && this.#stepS < knotsEveryS ? sightTable(ephemeris, antennaM) : null;
        this.#passes.set(satellite, { ephemeris, channels, table });
        decoded.push(ephemeris);
      }
    }
    return decoded;
  }

  /** When the receiver's own clock reads `gpsS`. */
  measure(gpsS: number, clock: Oscillator, codeBiasM: number): Signal[] {
    const { point, velNorthMps, velEastMps } = this.#route;
    const antennaM = this.#antennaM();
    const signals: Signal[] = [];
    for (const { ephemeris, channels, table } of this.#passes.values()) {
      const sight = table?.(gpsS) ?? sightOf(ephemeris, gpsS, antennaM);
      const [east, north, up] = toEastNorthUp(point, sight.direction);
      const rateMps = sight.rangeRateMps - east * velEastMps - north * velNorthMps;
      const clocksM = speedOfLightMps * (clock.biasS - sight.clockBiasS);
      const path: Path = {
        rangeM: sight.rangeM - rateMps * clock.biasS + clocksM + zenithTroposphereM / Math.sqrt(0.002 + up * up),
        rangeRateMps: rateMps + speedOfLightMps * (clock.driftSps - sight.clockDriftSps),
        // A thin shell at 350 km.
        ionosphereM: zenithIonosphereM / Math.sqrt(1 - 0.9 * (1 - up * up)),
        codeBiasM,
        elevationDeg: Math.asin(up) / radPerDeg,
        azimuthDeg: Math.atan2(-east, -north) / radPerDeg + 180,
        sinElevation: up,
      };
      for (const channel of channels) signals.push(channel.measure(path));
    }
    return signals;
  }

  #antennaM(): Ecef {
    return toEcef(this.#route.point, this.#route.altitudeM);
  }

  #open(satellite: string, lockTimeS: number): Channel[] {
    return this.#profile.codes[satellite[0]].map(
      (code) => new Channel(satellite, code, this.#profile, this.#random, this.#stepS, Math.round(lockTimeS)),
    );
  }
}
