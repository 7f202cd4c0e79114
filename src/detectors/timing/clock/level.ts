import { mean } from '../../../domain/statistics.ts';
import { fitLine, type Point } from '../../../features/line-fit.ts';

/**
 * The last values of code minus summed Doppler, in seconds. The oscillator drops out of that, so it can be averaged
 * for long, and shows a step that the noise of a phone's code hides from the clock model.
 */
export type Level = Point[];

interface LevelStep {
  onsetS: number;
  stepS: number;
}

const afterCount = 4;
const fewestBefore = 12;
const mostBefore = 24;
/** What phones' codes stray from their Dopplers over `floorGapS`. */
const floorS = 5e-7;
const floorGapS = 10;
/** Two Dopplers do not tell what a crystal did during a longer one. */
const longestGapS = 25;

export function extendLevel(level: Level, timeS: number, valueS: number): void {
  if (timeS - (level[level.length - 1]?.x ?? timeS) > longestGapS) level.length = 0;
  if (level.push({ x: timeS, y: valueS }) > mostBefore + afterCount) level.shift();
}

/** When the readings begin that `levelStep` would compare with the earlier ones. */
export function levelSplitS(level: Level): number | undefined {
  return level[level.length - afterCount]?.x;
}

/** A step of the last readings from the line of the earlier ones. One that is `expected` takes half the proof. */
export function levelStep(level: Level, doubtS: number, expected: boolean): LevelStep | null {
  if (level.length < fewestBefore + afterCount) return null;
  const before = level.slice(0, -afterCount);
  const after = level.slice(-afterCount);
  const { centre, slope, slopeError, misfit } = fitLine(before);
  const offsetsS = after.map(({ x, y }) => y - centre.y - slope * (x - centre.x));
  const stepS = mean(offsetsS);
  const errorS = Math.hypot(
    misfit * Math.sqrt(1 / afterCount + 1 / before.length),
    slopeError * (after[2].x - centre.x),
  );
  const gapS = after[0].x - before[before.length - 1].x;
  const thresholdS = Math.hypot(
    floorS * Math.sqrt(Math.max(1, gapS / floorGapS)),
    4 * (1 + 4 / before.length) * errorS,
    doubtS,
  );
  const even = offsetsS.every((offsetS) => Math.abs(offsetS - stepS) < Math.abs(stepS) / 2);
  return even && Math.abs(stepS) > thresholdS / (expected ? 2 : 1) ? { onsetS: after[0].x, stepS } : null;
}
