import { radPerDeg } from '../../domain/geodesy.ts';
import { randomFor } from '../../domain/random.ts';
import type { Signal } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import type { FalseGeometry } from './false-geometry.ts';

/** The unit vector to a satellite, and how fast it turns. */
export interface LineOfSight {
  east: number;
  north: number;
  up: number;
  eastPerS: number;
  northPerS: number;
  upPerS: number;
}

type Direction = [east: number, north: number, up: number];

interface Followed extends LineOfSight {
  atS: number;
  aimedAtS: number;
  /** It has followed an ephemeris from the first. */
  exact: boolean;
}

const aimEveryS = 10;
/** Feeds round their angles to whole degrees, and those steps must not show in the ranges. */
const settlingS = 300;
/** A satellite that has not been asked for in this long is looked up afresh. */
const forgottenS = 120;

function directionAt(elevationDeg: number, azimuthDeg: number): Direction {
  const level = Math.cos(elevationDeg * radPerDeg);
  const azimuthRad = azimuthDeg * radPerDeg;
  return [level * Math.sin(azimuthRad), level * Math.cos(azimuthRad), Math.sin(elevationDeg * radPerDeg)];
}

function reportedDirection(satellite: string, signals: readonly Signal[]): Direction | null {
  for (const { satellite: name, elevationDeg, azimuthDeg } of signals)
    if (name === satellite && elevationDeg !== null && azimuthDeg !== null)
      return directionAt(elevationDeg, azimuthDeg);
  return null;
}

/** Strong satellites stand high. */
function madeUpDirection(satellite: string, signals: readonly Signal[]): Direction {
  const strongest = (among: readonly Signal[]): number => Math.max(0, ...among.map(({ cn0DbHz }) => cn0DbHz ?? 0));
  const weakerDb = strongest(signals) - strongest(signals.filter((signal) => signal.satellite === satellite));
  const random = randomFor(satellite, 1);
  return directionAt(clamp(75 * Math.exp(-weakerDb / 7) + random.uniform(-8, 8), 7, 85), random.uniform(0, 360));
}

/** Smooth directions to the satellites: from the ephemeris, else from the feed's angles, else made up. */
export class LinesOfSight {
  readonly #geometry: FalseGeometry;
  readonly #lines = new Map<string, Followed>();

  constructor(geometry: FalseGeometry) {
    this.#geometry = geometry;
  }

  /** Valid until the next call for that satellite. */
  to(satellite: string, timeS: number, signals: readonly Signal[]): LineOfSight {
    let line = this.#lines.get(satellite);
    if (line === undefined || timeS - line.atS > forgottenS) line = this.#find(satellite, timeS, signals);
    const stepS = timeS - line.atS;
    line.east += line.eastPerS * stepS;
    line.north += line.northPerS * stepS;
    line.up += line.upPerS * stepS;
    line.atS = timeS;
    if (timeS - line.aimedAtS >= aimEveryS) this.#aim(line, satellite, Math.max(aimEveryS, stepS), signals);
    return line;
  }

  #find(satellite: string, atS: number, signals: readonly Signal[]): Followed {
    const orbit = this.#geometry.directionOf(satellite, 0);
    const [east, north, up] = orbit ?? reportedDirection(satellite, signals) ?? madeUpDirection(satellite, signals);
    const aimedAtS = Number.NEGATIVE_INFINITY;
    const line = { east, north, up, eastPerS: 0, northPerS: 0, upPerS: 0, atS, aimedAtS, exact: orbit !== null };
    this.#lines.set(satellite, line);
    return line;
  }

  #aim(line: Followed, satellite: string, stepS: number, signals: readonly Signal[]): void {
    const withinS = line.exact ? stepS : settlingS;
    const { east, north, up } = line;
    const aim = this.#geometry.directionOf(satellite, withinS) ??
      reportedDirection(satellite, signals) ?? [east, north, up];
    line.eastPerS = (aim[0] - east) / withinS;
    line.northPerS = (aim[1] - north) / withinS;
    line.upPerS = (aim[2] - up) / withinS;
    line.aimedAtS = line.atS;
  }
}
