// Innocent events of a fixed shape, for tests that tell a story. `fixwatch inject` draws its own.
import { Random } from '../../src/domain/random.ts';
import type { InputRecord, Signal } from '../../src/domain/records.ts';
import { secondsPerWeek } from '../../src/domain/time.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { type Distortion, staleLeapSeconds } from '../../src/simulation/attacks/distortion.ts';

/** From 0 to 1: the same for all signals of a satellite, and drawn anew in each period. */
function lot({ satellite }: Signal, sinceS: number, periodS: number): number {
  const number = 100 * satellite.charCodeAt(0) + Number(satellite.slice(1));
  const period = Math.floor(sinceS / periodS + new Random(number).uniform());
  return new Random(number + 10_007 * (period + 1)).uniform();
}

const events = {
  tunnel: () => ({ lost: true }),
  'covered-antenna': (sinceS) => ({
    fadeDb: (signal) => Math.min(1, sinceS / 3) * (8 + 16 * lot(signal, 0, 1)),
  }),
  'street-canyon': (sinceS) => ({
    fadeDb: (signal) => Math.max(0, 50 * lot(signal, sinceS, 20) - 22),
    offset: { northM: 8 * Math.sin(sinceS / 9), eastM: 6 * Math.sin(sinceS / 5) },
  }),
  scintillation: (sinceS) => ({
    fadeDb: (signal) => (lot(signal, sinceS, 300) < 0.4 ? 18 * lot(signal, sinceS, 1) ** 3 - 2 : 0),
  }),
  'noisy-cable': () => ({ indicatorRise: 120 }),
  'stale-leap-seconds': () => staleLeapSeconds(2),
  'week-rollover': () => ({ claimedShiftS: -1024 * secondsPerWeek }),
  'provisional-time': () => ({ claimedShiftS: -40 * secondsPerWeek - 1234, provisional: true, lost: true }),
} satisfies Record<string, (sinceS: number) => Distortion>;

type InnocentEventKind = keyof typeof events;
export const innocentEventKinds = Object.keys(events) as InnocentEventKind[];

/** Times count from the first epoch. Stale leap seconds and provisional times belong at the start. */
interface InnocentEvent {
  kind: InnocentEventKind;
  startS: number;
  endS: number;
}

/** Writes something that only looks like an attack into one receiver's records. */
export function injectEvent(records: Iterable<InputRecord>, event: InnocentEvent): Generator<InputRecord> {
  const { kind, startS, endS } = event;
  return distortAll(records, (timeS) => (timeS >= startS && timeS < endS ? events[kind](timeS - startS) : null));
}
