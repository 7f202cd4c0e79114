// What the events share: how they come and go, and how they differ between satellites.
import { radPerDeg } from '../../domain/geodesy.ts';
import { type Random, randomFor } from '../../domain/random.ts';
import type { Signal } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import type { Distortion, Scene, SignalChange } from '../attacks/distortion.ts';
import { SignalMap } from '../attacks/signal-map.ts';

export const lost: SignalChange = { lost: true };

/** From 0 up to 1 and back, with smooth edges of the given lengths. */
export function envelope(sinceS: number, lengthS: number, riseS: number, fallS = riseS): number {
  return Math.sin((Math.PI / 2) * clamp(Math.min(sinceS / riseS, (lengthS - sinceS) / fallS), 0, 1)) ** 2;
}

/** Gives each satellite, or each signal, a value of its own that stays the same. */
export function each<T>(of: 'satellite' | 'signal', random: Random, draw: (own: Random) => T): (signal: Signal) => T {
  const seed = random.integer(1e6);
  const values = new SignalMap<T>();
  return (signal) =>
    values.ensure(signal, () => draw(randomFor(signal.satellite + (of === 'signal' ? signal.code : ''), seed)));
}

/** Smooth noise of unit variance that changes over about `periodS`. */
export function ripple(random: Random, periodS: number): (timeS: number) => number {
  const waves = [0.37, 1, 2.3].map((share) => [(share * random.uniform(4, 8)) / periodS, random.uniform(0, 7)]);
  return (timeS) => 0.82 * waves.reduce((sum, [radps, rad]) => sum + Math.sin(radps * timeS + rad), 0);
}

/** How far a satellite lies inside a patch of the sky: 0 outside, 1 well inside. */
export function patch(random: Random, radiusDeg: number): (signal: Signal, scene: Scene, turnRad?: number) => number {
  const azimuthRad = random.uniform(0, 2 * Math.PI);
  const elevationRad = random.uniform(10, 60) * radPerDeg;
  return ({ satellite }, scene, turnRad = 0) => {
    const { east, north, up } = scene.lineOfSight(satellite);
    const level = east * Math.sin(azimuthRad + turnRad) + north * Math.cos(azimuthRad + turnRad);
    const awayDeg = Math.acos(clamp(level * Math.cos(elevationRad) + up * Math.sin(elevationRad), -1, 1)) / radPerDeg;
    return clamp((radiusDeg - awayDeg) / 15, 0, 1);
  };
}

/** No signal until `untilS`; the channels then find theirs one by one, by the end. */
export function reacquiring(random: Random, untilS: number, lengthS: number): (sinceS: number) => Distortion {
  const foundS = each('satellite', random, (own) => own.uniform(untilS, lengthS));
  return (sinceS) =>
    sinceS < untilS ? { lost: true } : { changeOf: (signal) => (sinceS < foundS(signal) ? lost : null) };
}
