import { randomFor } from '../../domain/random.ts';
import { tidy } from '../attacks/attack-generator.ts';
import type { Distortion, Script } from '../attacks/distortion.ts';
import { type EventKind, eventCatalogue, eventKinds } from './catalogue.ts';
import type { Aftermath, Course } from './definition.ts';

/** Plain data, which repeats the event exactly. Times count from the first epoch. */
export interface DrawnEvent {
  kind: EventKind;
  seed: number;
  startS: number;
  endS: number;
  /** In the kind's unit. */
  size: number;
}

export interface Installation {
  fixed: boolean;
  /** Its clock is a crystal that runs free, neither steered nor in an oven. */
  crystal: boolean;
}

export function eventKindsFor({ fixed, crystal }: Installation): EventKind[] {
  const met = { rest: fixed, motion: !fixed, crystal, start: true };
  return eventKinds.filter((kind) => met[eventCatalogue[kind].needs ?? 'start']);
}

/** What belongs to a receiver's start begins at 0, whatever `startS` says. */
export function drawEvent(seed: number, kind: EventKind, startS: number): DrawnEvent {
  const { size, lengthS, needs } = eventCatalogue[kind];
  const random = randomFor(kind, seed);
  const fromS = needs === 'start' ? 0 : startS;
  const endS = fromS + Math.round(random.logUniform(...lengthS));
  return { kind, seed, startS: fromS, endS, size: tidy(random.logUniform(...size)) };
}

/** One event after another, with quiet times of `meanGapS` on average between them. */
export function drawEvents(
  seed: number,
  installation: Installation,
  durationS: number,
  meanGapS: number,
): DrawnEvent[] {
  const random = randomFor('events', seed);
  const kinds = eventKindsFor(installation);
  const events: DrawnEvent[] = [];
  for (let freeS = 0; ; freeS = events[events.length - 1].endS) {
    const startS = freeS + 60 - Math.round(meanGapS * Math.log(1 - random.uniform()));
    if (startS >= durationS) return events;
    const possible = kinds.filter((kind) => events.length === 0 || eventCatalogue[kind].needs !== 'start');
    events.push(drawEvent(random.integer(1e6), random.pick(possible), startS));
  }
}

export function describeEvent({ kind, startS, endS, size }: DrawnEvent): string {
  const { unit } = eventCatalogue[kind];
  return `${kind} ${startS}-${endS} s${unit === '' ? '' : `: ${size} ${unit}`}`;
}

function withAftermath(distortion: Distortion, aftermath: Aftermath): Distortion {
  const { antennaGainDb = 0, cn0GainDb = 0, clockShiftS = 0 } = aftermath;
  const { changeOf } = distortion;
  const lasting = { gainDb: cn0GainDb };
  return {
    ...distortion,
    antennaGainDb: (distortion.antennaGainDb ?? 0) + antennaGainDb,
    clockShiftS: (distortion.clockShiftS ?? 0) + clockShiftS,
    changeOf:
      cn0GainDb === 0
        ? changeOf
        : (signal) => {
            const change = changeOf?.(signal);
            return change ? { ...change, gainDb: (change.gainDb ?? 0) + cn0GainDb } : lasting;
          },
  };
}

/** A clock's shifts add up, while a new antenna takes the place of the last. */
function joined(before: Aftermath | null, added: Aftermath): Aftermath {
  return { ...before, ...added, clockShiftS: (before?.clockShiftS ?? 0) + (added.clockShiftS ?? 0) };
}

/** Of events in order, which do not overlap. Serves one receiver, once. */
export function eventsScript(events: readonly DrawnEvent[]): Script {
  const courses: Course[] = events.map(({ kind, seed, startS, endS, size }) =>
    eventCatalogue[kind].course(size, endS - startS, randomFor('course', seed)),
  );
  let next = 0;
  let begun = false;
  let aftermath: Aftermath | null = null;
  return (timeS, scene) => {
    // A slow feed may have no epoch within a short event. It shows at the next, or its aftermath would have no cause.
    if (begun && timeS >= events[next].endS) {
      const added = courses[next++].aftermath;
      if (added) aftermath = joined(aftermath, added);
    }
    begun = next < events.length && timeS >= events[next].startS;
    const sinceS = begun && timeS < events[next].endS ? timeS - events[next].startS : 0;
    const distortion = begun ? courses[next].at(sinceS, scene) : null;
    return aftermath === null ? distortion : withAftermath(distortion ?? {}, aftermath);
  };
}
