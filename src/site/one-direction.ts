// All of one transmitter's signals come from one direction, so their carrier differences between two antennas are equal.
// A true sky scatters them evenly. Phases are taken modulo half a cycle, which receivers may leave unresolved.
import type { Differences } from './differences.ts';

export interface Agreement {
  /** Less the logarithm of the chance that a true sky agrees so well. */
  nats: number;
  /** What one transmitter would give with these satellites. */
  reachNats: number;
}

const fewestSatellites = 4;
/** Of a phase difference, in half cycles: no closer agreement counts, and that of a weak signal. */
const leastNoise = 0.006;
const usualNoise = 0.02;
/** Some groups agree a little by chance, so each pays this to be added. */
const chanceNats = 2;

/** The logarithm of the volume of the unit ball. */
function logBall(dimensions: number): number {
  if (dimensions < 2) return dimensions * Math.LN2;
  return logBall(dimensions - 2) + Math.log((2 * Math.PI) / dimensions);
}

/** Of any `count` among `all` evenly scattered phases lying within a sum of `squares` of their mean. */
function natsOf(count: number, all: number, squares: number): number {
  const freedom = count - 1;
  let logChance =
    logBall(freedom) + (freedom / 2) * Math.log(squares + freedom * leastNoise ** 2) + Math.log(count) / 2;
  for (let left = 1; left <= all - count; left++) logChance += Math.log((count + left) / left);
  return -logChance;
}

/** The best run of neighbours around the circle, since a spoofer may hold only some of the satellites. */
function bestNatsOf(phases: number[]): number {
  const all = phases.length;
  phases.sort((one, other) => one - other);
  let best = 0;
  for (let first = 0; first < all; first++) {
    let [sum, squares] = [0, 0];
    for (let count = 1; count <= all; count++) {
      const place = first + count - 1;
      const phase = phases[place % all] + Math.floor(place / all) - phases[first];
      sum += phase;
      squares += phase * phase;
      if (count >= fewestSatellites) best = Math.max(best, natsOf(count, all, squares - (sum * sum) / count));
    }
  }
  return best;
}

function together(groupNats: number[]): number {
  return groupNats.reduce((sum, nats) => sum + Math.max(0, nats - chanceNats), chanceNats);
}

export function agreementOf({ groups }: Differences): Agreement {
  const phases = groups
    .map((group) =>
      group.flatMap(({ carrierCycles: cycles }) => (cycles === null ? [] : 2 * cycles - Math.floor(2 * cycles))),
    )
    .filter(({ length }) => length >= fewestSatellites);
  return {
    nats: together(phases.map(bestNatsOf)),
    reachNats: together(phases.map(({ length }) => natsOf(length, length, (length - 1) * usualNoise ** 2))),
  };
}
