import { smoothing } from '../../domain/statistics.ts';

/** The usual value and scatter of one of a receiver's health fields. */
export interface Level {
  value: number;
  atS: number;
  usual: number;
  variance: number;
  learnedS: number;
  /** The time that the latest reading stands for. */
  unlearnedS: number;
}

const memoryS = 120;
const warmUpS = 5;

export function startLevel(): Level {
  return { value: 0, atS: Number.NEGATIVE_INFINITY, usual: 0, variance: 0, learnedS: 0, unlearnedS: 0 };
}

export function observe(level: Level, value: number | null, timeS: number): void {
  if (value === null) return;
  if (level.atS === Number.NEGATIVE_INFINITY) level.usual = value;
  else level.unlearnedS = Math.min(timeS - level.atS, memoryS);
  level.value = value;
  level.atS = timeS;
}

/** Takes in the latest reading, once it is known not to be suspect. No reading adds more than `least` to the scatter. */
export function learn(level: Level, least: number): void {
  const stepS = level.unlearnedS;
  if (stepS <= 0) return;
  const weight = smoothing(stepS, Math.min(level.learnedS + stepS, memoryS));
  const deviation = level.value - level.usual;
  level.usual += weight * deviation;
  level.variance += weight * (Math.min(deviation * deviation, least * least) - level.variance);
  level.learnedS += stepS;
  level.unlearnedS = 0;
}

/** The latest reading's rise, where 1 passes both `least` and that many deviations of its scatter. */
export function riseOf(level: Level, least: number, deviations: number): number {
  if (level.learnedS < warmUpS) return 0;
  return (level.value - level.usual) / Math.max(least, deviations * Math.sqrt(level.variance));
}
