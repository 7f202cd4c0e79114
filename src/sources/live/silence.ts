import { type InputRecord, newInputRecord } from '../../domain/records.ts';

interface Presence {
  /** Counted in ticks, so that a stall of this process is not blamed on the devices. */
  quietS: number;
  /** Set by the user. */
  limitS: number | null;
  /** The latest arrival in the device's stream, on the clock that its records use. */
  monotonicS: number | null;
  heardAtS: number | null;
  gapS: number | null;
  /** The shorter of the last two gaps, so that one outage does not pass for the device's rate. */
  usualGapS: number | null;
}

export const tickS = 1;
const shortestLimitS = 10;
/** Until a device's rate is known it may be the slowest: one epoch in 30 s, passed on when the next begins. */
const unknownRateLimitS = 65;
const repeatS = 3;

/** Times out devices that stop sending, or never start. */
export class SilenceWatch {
  readonly #devices = new Map<string, Presence>();

  expect(device: string, limitS: number | null): Presence {
    let presence = this.#devices.get(device);
    if (presence === undefined) {
      presence = { quietS: 0, limitS, monotonicS: null, heardAtS: null, gapS: null, usualGapS: null };
      this.#devices.set(device, presence);
    }
    return presence;
  }

  has(device: string): boolean {
    return this.#devices.has(device);
  }

  forget(device: string): void {
    this.#devices.delete(device);
  }

  /** Also keeps a device's arrivals in order: an epoch that was still open may be older than a time-out. */
  hear(record: InputRecord, limitS: number | null): void {
    const presence = this.expect(record.device, limitS);
    const { monotonicS } = record;
    // A reference clock that still ticks is no sign of life from the receiver.
    if (record.epoch === null && record.sample === null) return;
    presence.quietS = 0;
    presence.limitS = limitS;
    if (monotonicS === null) return;
    if (presence.heardAtS !== null) {
      const gapS = monotonicS - presence.heardAtS;
      presence.usualGapS = Math.min(gapS, presence.gapS ?? gapS);
      presence.gapS = gapS;
    }
    presence.heardAtS = monotonicS;
    record.monotonicS = presence.monotonicS = Math.max(monotonicS, presence.monotonicS ?? monotonicS);
  }

  /** Call every `tickS`. Gives the time-outs that are due. */
  tick(): InputRecord[] {
    const due: InputRecord[] = [];
    for (const [device, presence] of this.#devices) {
      presence.quietS += tickS;
      const { quietS, limitS, usualGapS, heardAtS } = presence;
      const byRateS = usualGapS === null ? unknownRateLimitS : Math.max(shortestLimitS, 3 * usualGapS);
      const overS = quietS - Math.ceil(limitS ?? byRateS) - tickS;
      if (overS < 0 || overS % repeatS !== 0) continue;
      // The first tick came at some time within a second of the last record.
      const monotonicS = (heardAtS ?? 0) + quietS - tickS;
      if (heardAtS !== null) presence.monotonicS = monotonicS;
      due.push(newInputRecord({ device, control: 'silence', monotonicS, receivedAtMs: Date.now() }));
    }
    return due;
  }
}
