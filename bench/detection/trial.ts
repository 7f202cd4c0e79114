import { isAlarm } from '../../src/domain/alerts.ts';
import type { Alert, InputRecord } from '../../src/domain/records.ts';
import { replay } from '../../src/evaluation/replay.ts';
import type { Pipeline } from '../../src/topology/pipeline.ts';
import type { Clip } from './clips.ts';
import type { Deadline, Demand } from './deadlines.ts';
import type { Disturbed } from './truth.ts';

export const resolveWithinS = 120;
/** Small enough to stop soon after the result is known. */
const batchSize = 32;

/** One attack, written into one clip. */
export interface Trial extends Demand {
  clip: Clip;
  seed: number;
  family: string;
  description: string;
  /** The draw itself. */
  attack: unknown;
  /** A class of sizes, such as `100 to 300 ns`, and its place in their order. */
  size: { label: string; rank: number };
  disturbed: Disturbed;
  startS: number;
  endS: number;
  /** When the true signals are back. */
  overS: number;
}

export interface Outcome {
  lines: Alert[];
  /** Of the first alarm; null if missed. */
  alarmS: number | null;
  inTime: boolean;
  /** An alarm was open before the attack, and so earns nothing. */
  early: boolean;
  /** When the alarm was first found closed while the attack showed; null if it was held. */
  lapsedS: number | null;
  /** Null if missed, or when the clip ends too soon to tell. */
  resolved: boolean | null;
}

/** The alert lines, up to when `isKnown` says that the rest would change nothing. */
export function linesOf(
  pipeline: Pipeline,
  { records, timesS }: Disturbed,
  fixed: boolean,
  isKnown: (lines: Alert[], timeS: number) => boolean = () => false,
): Alert[] {
  const lines: Alert[] = [];
  function* untilKnown(): Generator<InputRecord> {
    for (const [index, record] of records.entries()) {
      if (index % batchSize === 0 && index > 0 && isKnown(lines, timesS[index - 1])) return;
      yield record;
    }
  }
  return replay(pipeline, untilKnown(), { fixed }, ({ alerts }) => lines.push(...alerts), batchSize);
}

function meets(line: Alert | undefined, wants: Deadline['wants']): boolean {
  if (line === undefined) return false;
  if (wants === 'warning') return line.state === 'firing' && line.severity !== 'info';
  return isAlarm(line) && (wants === 'alarm' || line.cause === 'jamming');
}

/** Timelines are sums of steps, and so differ by rounding. */
const lineAt = (lines: Alert[], atS: number): Alert | undefined => lines.findLast(({ timeS }) => timeS <= atS + 1e-3);

export function runTrial(pipeline: Pipeline, trial: Trial, toTheEnd: boolean): Outcome {
  const { clip, startS, endS, overS, deadline, evidentS } = trial;
  const wants = deadline?.wants ?? 'alarm';
  const holding = wants === 'warning' ? wants : 'alarm';
  const isKnown = (lines: Alert[], timeS: number): boolean =>
    !toTheEnd && timeS > overS + 5 && !meets(lines.at(-1), holding);
  const lines = linesOf(pipeline, trial.disturbed, clip.fixed, isKnown);
  const early = meets(lineAt(lines, startS), 'alarm');
  const first = lines.find((line) => line.timeS >= startS && line.timeS <= endS && meets(line, wants));
  if (early || first === undefined) return { lines, alarmS: null, inTime: false, early, lapsedS: null, resolved: null };
  const resolved = !meets(lineAt(lines, overS + resolveWithinS), holding);
  return {
    lines,
    alarmS: first.timeS,
    inTime: deadline !== null && first.timeS <= deadline.atS + 1e-3,
    early,
    lapsedS: evidentS.find((atS) => atS > first.timeS && !meets(lineAt(lines, atS), holding)) ?? null,
    resolved: resolved || clip.durationS >= overS + resolveWithinS ? resolved : null,
  };
}

export function lineText({ timeS, state, severity, cause, summary, evidence }: Alert): string {
  const checks = evidence.map(({ detector, check }) => `${detector}/${check}`).join(' ');
  return `${timeS.toFixed(0)} s ${state} ${severity} ${cause} [${checks}] ${summary}`;
}
