import type { Frame, InputRecord } from '../domain/records.ts';
import { frameRecord, startFraming } from '../features/framing.ts';
import { observeFix } from '../navigation/inertial/aiding.ts';
import { expectedAirMps } from '../navigation/inertial/air.ts';
import { coast, startFilter } from '../navigation/inertial/coast.ts';
import { inputOf, slideWindow, startWindow } from '../navigation/inertial/convnet.ts';
import { senseDrag } from '../navigation/inertial/drag.ts';
import type { Filter } from '../navigation/inertial/filter.ts';
import { learnPropulsion, startPropulsion } from '../navigation/inertial/propulsion.ts';
import { startStepper, takeSteps } from '../navigation/inertial/steps.ts';

/** A window of the IMU, and what must be added to linear drag, forward and right, to give the velocity. */
export interface Example {
  rows: Float32Array;
  correctionMps: number[];
}

/** Until then the filter does not know the wind or the drag. */
const settlingS = 15;

/** Takes one vehicle's records, part by part. The labels come from the detector's filter, with GNSS and linear drag. */
export function followFlight(): (records: Iterable<InputRecord>) => Example[] {
  const framing = startFraming();
  const start = (timeS: number) => ({
    stepper: startStepper(timeS),
    window: startWindow(),
    propulsion: startPropulsion(),
    filter: null as Filter | null,
  });
  let flight = start(0);

  function take(frame: Frame, examples: Example[]): void {
    if (frame.rebooted) flight = start(frame.samples[0]?.timeS ?? frame.timeS);
    const { stepper, window, propulsion } = flight;
    const fix = frame.epoch?.fix ?? null;
    takeSteps(stepper, frame, fix !== null, (step, atFix) => {
      const air = senseDrag(step, stepper.feed, propulsion);
      if (flight.filter !== null) coast(flight.filter, step, air, true);
      if (fix === null || !atFix || step.mode === null) return;
      flight.filter ??= startFilter(step, fix);
      const { filter } = flight;
      if (filter === null) return;
      observeFix(filter, fix);
      learnPropulsion(propulsion, filter, step.increment);
      // Wings and wheels have no rotor drag to correct.
      if (air === null || air.forwardMps === null || step.airspeedMps !== null || step.slowImu) return;
      if (!slideWindow(window, step.increment) || filter.windKnownForS < settlingS) return;
      const correctionMps = [air.forwardMps, air.rightMps].map(
        (sensedMps, body) => expectedAirMps(filter, body, air.load) - sensedMps,
      );
      if (correctionMps.every(Number.isFinite)) examples.push({ rows: inputOf(window), correctionMps });
    });
  }

  return (records) => {
    const examples: Example[] = [];
    for (const record of records) {
      const frame = frameRecord(framing, record);
      if (frame !== null) take(frame, examples);
    }
    return examples;
  };
}

/** The same moment on a multirotor that is mirrored, turned by quarters, or both. `symmetry` is from 0 to 7. */
export function transformed({ rows, correctionMps }: Example, symmetry: number): Example {
  const [signX, signY, swapped] = [symmetry & 1 ? -1 : 1, symmetry & 2 ? -1 : 1, symmetry >> 2];
  // A rate of turn changes its sign in a mirror.
  const handedness = signX * signY * (swapped ? -1 : 1);
  const across = (values: ArrayLike<number>, first: number, sign: number): number[] => [
    sign * signX * values[first + swapped],
    sign * signY * values[first + 1 - swapped],
  ];
  const turned = new Float32Array(rows.length);
  for (let row = 0; row < rows.length; row += 6) {
    turned.set(
      [...across(rows, row, 1), rows[row + 2], ...across(rows, row + 3, handedness), handedness * rows[row + 5]],
      row,
    );
  }
  return { rows: turned, correctionMps: across(correctionMps, 0, 1) };
}
