import { setTimeout as sleep } from 'node:timers/promises';
import type { InputRecord } from '../../domain/records.ts';
import { type Fleet, type FleetOptions, simulateFleet } from '../../simulation/fleet.ts';
import { Stamper } from '../../sources/stamper.ts';

export interface LiveFleetOptions extends Pick<FleetOptions, 'receivers' | 'drones' | 'seed'> {
  /** Seconds to run for; without it, until stopped. */
  duration?: number;
}

/** A clean past that is handed over at once, so that the detectors know their devices when the attacks begin. */
const historyS = 120;
const tickMs = 200;

/** A simulated fleet that keeps pace with the clock. */
export function liveFleet(
  options: LiveFleetOptions,
  stop: AbortSignal,
): { fleet: Fleet; batches: AsyncIterable<InputRecord[]> } {
  const startMs = 1000 * (Math.ceil(Date.now() / 1000) - historyS);
  const zeroMs = performance.now() - (Date.now() - startMs);
  const fleet = simulateFleet({ ...options, startMs, attacksFromS: historyS + 2 });
  const stamper = new Stamper(`simulated-${startMs}`, fleet.siteOf);
  const endS = historyS + (options.duration ?? Number.POSITIVE_INFINITY);

  async function* batches(): AsyncIterable<InputRecord[]> {
    for (let doneS = 0; doneS < endS && !stop.aborted; ) {
      const nowS = (performance.now() - zeroMs) / 1000;
      doneS = Math.min(nowS, doneS + 5, endS);
      yield fleet.until(doneS).map((record) => stamper.stamp(record));
      await sleep(doneS < nowS ? 0 : tickMs);
    }
  }

  return { fleet, batches: batches() };
}
