import { smoothing } from '../../domain/statistics.ts';

/** The usual value and scatter of one of a receiver's health fields. */
export interface Level {
  value: number;
  usual: number;
  variance: number;
  atS: number;
  learnedS: number;
  /** The time that the latest reading stands for. */
  unlearnedS: number;
}

const memoryS = 60;
const readyS = 5;
/** Autopilots pass some fields on only every 2 to 5 s. */
const freshS = 6;

export function startLevel(): Level {
  return { value: 0, usual: 0, variance: 0, atS: Number.NEGATIVE_INFINITY, learnedS: 0, unlearnedS: 0 };
}

export function observe(level: Level, value: number | null, timeS: number): void {
  if (value === null) return;
  if (level.atS === Number.NEGATIVE_INFINITY) level.usual = value;
  else level.unlearnedS = Math.min(timeS - level.atS, freshS);
  level.value = value;
  level.atS = timeS;
}

/** Takes the latest reading into the usual level, once it is known not to be suspect. */
export function learn(level: Level): void {
  const stepS = level.unlearnedS;
  if (stepS <= 0) return;
  const weight = smoothing(stepS, Math.min(level.learnedS + stepS, memoryS));
  const deviation = level.value - level.usual;
  level.usual += weight * deviation;
  level.variance = (1 - weight) * (level.variance + weight * deviation * deviation);
  level.learnedS += stepS;
  level.unlearnedS = 0;
}

export function isKnown(level: Level, timeS: number): boolean {
  return level.learnedS >= readyS && timeS - level.atS <= freshS;
}

/** How far the field has moved up (1) or down (-1): 1 where it passes both `least` and four times its scatter. */
export function departure(level: Level, timeS: number, direction: 1 | -1, least: number): number {
  if (!isKnown(level, timeS)) return 0;
  return Math.max(0, direction * (level.value - level.usual)) / Math.max(least, 4 * Math.sqrt(level.variance), 1e-9);
}
