// What the flight benchmarks share: the clean flights as frames, and attacks that branch off them.

import type { Detector, DetectorDefinition } from '../../src/detectors/detector.ts';
import { defaultsOf } from '../../src/domain/parameters.ts';
import { type Frame, type InputRecord, newSite, type Vote } from '../../src/domain/records.ts';
import { crossed } from '../../src/domain/votes.ts';
import { frameRecord, startFraming } from '../../src/features/framing.ts';
import type { FlightAttack } from '../../src/simulation/flight/attacks.ts';
import { readLabelledSet } from '../../src/sources/labelled-set.ts';
import { readAll } from '../../src/sources/recording.ts';
import { inOrder } from '../../src/topology/stages.ts';
import { recordingPath } from '../support/files.ts';

export function framesOf(records: Iterable<InputRecord>, fixed = false): Frame[] {
  const framing = { ...startFraming(), site: newSite({ fixed }) };
  return Array.from(records, (record) => frameRecord(framing, record)).filter((frame) => frame !== null);
}

/** One at a time, since all of them together fill a gigabyte. */
export async function* cleanFlights(): AsyncGenerator<{ name: string; records: InputRecord[] }> {
  for (const { name, file, kind } of readLabelledSet(recordingPath('index.json'))) {
    if (kind === 'clean' && name.startsWith('flights/')) yield { name, records: await readAll(file) };
  }
}

/** The detector together with its estimators, which work on a copy of each frame. */
export function create(definition: DetectorDefinition, settings = {}): Detector<unknown[]> {
  const detector = definition.create(
    { ...defaultsOf(definition.parameters), ...settings },
    definition.name,
  ) as Detector;
  const estimators = inOrder(detector.estimators ?? []);
  return {
    start: () => [...estimators, detector].map((part) => part.start()),
    judge(states, given) {
      const frame = { ...given, residuals: [] };
      for (const [index, estimator] of estimators.entries()) estimator.estimate(states[index], frame);
      return detector.judge(states.at(-1), frame, null);
    },
  };
}

export interface Trial {
  /** From the first attacked fix; null if missed. */
  delayS: number | null;
  /** Once crossed, it stayed so for as long as the trial ran. */
  held: boolean;
}

function trial(detector: Detector, state: unknown, frames: Frame[], first: number, attack: FlightAttack): Trial {
  let delayS: number | null = null;
  for (let index = first; index < frames.length; index++) {
    const frame = frames[index];
    const uptimeS = frame.uptimeS ?? 0;
    if (frame.rebooted || uptimeS >= attack.endS) break;
    const votes: Vote[] = detector.judge(
      state,
      { ...frame, epoch: frame.epoch && attack.alter(frame.epoch, uptimeS) },
      null,
    );
    if (votes.some(crossed)) delayS ??= uptimeS - attack.startS;
    else if (delayS !== null && votes.some((vote) => vote.abstains === null)) return { delayS, held: false };
  }
  return { delayS, held: delayS !== null };
}

/** Starts an attack at a fix every 20 s, each time from the state that the clean flight has led to. */
export function trials(
  detector: Detector,
  frames: Frame[],
  attackAt: (startS: number, bearingDeg: number) => FlightAttack,
): { trials: Trial[]; crossedWhenClean: boolean } {
  const state = detector.start();
  const results: Trial[] = [];
  let crossedWhenClean = false;
  let nextS = Number.POSITIVE_INFINITY;
  for (const [index, frame] of frames.entries()) {
    if (frame.rebooted) nextS = Number.POSITIVE_INFINITY;
    if (frame.epoch?.fix) {
      nextS = Math.min(nextS, frame.timeS + 20);
      if (frame.timeS >= nextS && frame.timeS < frames[frames.length - 1].timeS - 6) {
        const attack = attackAt(frame.uptimeS ?? 0, 137.5 * results.length);
        results.push(trial(detector, structuredClone(state), frames, index, attack));
        nextS = frame.timeS + 20;
      }
    }
    if (detector.judge(state, frame, null).some(crossed)) crossedWhenClean = true;
  }
  return { trials: results, crossedWhenClean };
}
