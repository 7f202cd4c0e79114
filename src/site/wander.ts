// MTIE and TDEV of a clock's offsets, by the estimators of ITU-T G.810, and the masks of G.8272.
import { median } from '../domain/statistics.ts';

export interface Wander {
  tauS: number;
  mtieS: number;
  /** Null where no run of readings is three times as long. */
  tdevS: number | null;
}

export interface Readings {
  timesS: number[];
  offsetsS: number[];
}

export const masks: Record<string, (tauS: number) => { mtieS: number; tdevS: number }> = {
  'PRTC-A': (tauS) => ({
    mtieS: Math.min(25 + 0.275 * tauS, 100) / 1e9,
    tdevS: Math.min(Math.max(3, 0.03 * tauS), 30) / 1e9,
  }),
  'PRTC-B': (tauS) => ({
    mtieS: Math.min(25 + 0.275 * tauS, 40) / 1e9,
    tdevS: Math.min(Math.max(1, 0.01 * tauS), 5) / 1e9,
  }),
};

/** PRTC-A's mask for TDEV ends here. */
const longestTauS = 10_000;
/** One reading may fall into the next epoch. */
const gapIntervals = 2.5;

/** Of windows of 1, 2, 4, ... intervals, each made of two of the last. */
function mtiesOf(run: number[], octaves: number): number[] {
  const [highs, lows] = [Float64Array.from(run), Float64Array.from(run)];
  const mtiesS: number[] = [];
  for (let span = 1; span < run.length && mtiesS.length < octaves; span *= 2) {
    const shift = Math.ceil(span / 2);
    let mtieS = 0;
    for (let at = 0; at + span < run.length; at++) {
      highs[at] = Math.max(highs[at], highs[at + shift]);
      lows[at] = Math.min(lows[at], lows[at + shift]);
      mtieS = Math.max(mtieS, highs[at] - lows[at]);
    }
    mtiesS.push(mtieS);
  }
  return mtiesS;
}

function tdevOf(runs: number[][], span: number): number | null {
  let [squares, count] = [0, 0];
  for (const run of runs) {
    const bendAt = (at: number): number => run[at + 2 * span] - 2 * run[at + span] + run[at];
    let sum = 0;
    for (let at = 0; at + 2 * span < run.length; at++) {
      sum += bendAt(at) - (at >= span ? bendAt(at - span) : 0);
      if (at < span - 1) continue;
      squares += sum * sum;
      count++;
    }
  }
  return count === 0 ? null : Math.sqrt(squares / (6 * count)) / span;
}

/** At each octave of the usual interval. No window spans a gap. */
export function wanderOf({ timesS, offsetsS }: Readings): Wander[] {
  if (timesS.length < 2) return [];
  const intervalS = median(timesS.slice(1).map((timeS, at) => timeS - timesS[at]));
  const runs: number[][] = [];
  offsetsS.forEach((offsetS, at) => {
    if (at === 0 || timesS[at] - timesS[at - 1] > gapIntervals * intervalS) runs.push([]);
    runs[runs.length - 1].push(offsetS);
  });
  const mtiesS: number[] = [];
  for (const run of runs) {
    for (const [octave, mtieS] of mtiesOf(run, Math.floor(Math.log2(longestTauS / intervalS)) + 1).entries())
      mtiesS[octave] = Math.max(mtiesS[octave] ?? 0, mtieS);
  }
  return mtiesS.map((mtieS, octave) => ({ tauS: intervalS * 2 ** octave, mtieS, tdevS: tdevOf(runs, 2 ** octave) }));
}
