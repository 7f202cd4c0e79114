import { type LatLon, moved } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import type { Position } from '../../domain/records.ts';
import { Wander } from './wander.ts';

/** Where the antenna really is: at rest, or on a road that bends, at a speed that varies. */
export class Route {
  point: LatLon;
  readonly altitudeM: number;
  velNorthMps = 0;
  velEastMps = 0;
  readonly #stepS: number;
  readonly #cruiseMps: number;
  readonly #turnRadps: Wander;
  readonly #pace: Wander;
  #paceShare = 1;
  #headingRad: number;

  constructor(start: Position, cruiseMps: number, random: Random, stepS: number) {
    this.point = start;
    this.altitudeM = start.altitudeM ?? 0;
    this.#stepS = stepS;
    this.#cruiseMps = cruiseMps;
    this.#turnRadps = new Wander(random, 0.5 / (10 + cruiseMps + stepS), 15, stepS);
    this.#pace = new Wander(random, 0.3, 60, stepS);
    this.#headingRad = random.uniform(0, 2 * Math.PI);
    this.#steer();
  }

  get atRest(): boolean {
    return this.#cruiseMps === 0;
  }

  tick(): void {
    if (this.atRest) return;
    const { velNorthMps, velEastMps } = this;
    this.#steer();
    const halfS = this.#stepS / 2;
    this.point = moved(this.point, (velNorthMps + this.velNorthMps) * halfS, (velEastMps + this.velEastMps) * halfS);
  }

  #steer(): void {
    this.#headingRad += this.#turnRadps.next() * this.#stepS;
    this.#paceShare += (Math.max(0, 1 + this.#pace.next()) - this.#paceShare) * Math.min(1, this.#stepS / 5);
    this.velNorthMps = this.#cruiseMps * this.#paceShare * Math.cos(this.#headingRad);
    this.velEastMps = this.#cruiseMps * this.#paceShare * Math.sin(this.#headingRad);
  }
}
