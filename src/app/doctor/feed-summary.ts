import { Gaps } from '../../domain/gaps.ts';
import type { Judged } from '../../domain/outputs.ts';
import type { DeviceKind, Epoch, Frame, Sample, Signal, Status } from '../../domain/records.ts';

const anySignal =
  (field: keyof Signal) =>
  ({ signals }: Epoch): boolean =>
    signals.some((signal) => signal[field] !== null);

const ofEpoch = {
  fixes: ({ fix, fixLost }) => fix !== null || fixLost,
  velocity: ({ fix }) => (fix?.velNorthMps ?? null) !== null,
  'C/N0': (epoch) => epoch.signalsLost || anySignal('cn0DbHz')(epoch),
  elevations: anySignal('elevationDeg'),
  pseudoranges: anySignal('pseudorangeM'),
  'carrier phase': anySignal('carrierPhaseCycles'),
  Doppler: anySignal('dopplerHz'),
  'tracking variances': anySignal('codeVarianceM2'),
  'clock bias': ({ clockBiasS }) => clockBiasS !== null,
  'RF levels': ({ health }) => Boolean(health?.frontEnds.length),
  'jamming flag': ({ health }) => Boolean(health?.jamming),
  'spoofing flag': ({ health }) => Boolean(health?.spoofing),
} satisfies Record<string, (epoch: Epoch) => boolean>;

const ofSample = {
  IMU: 'accelMps2',
  attitude: 'attitude',
  magnetometer: 'magUt',
  barometer: 'baroAltitudeM',
  airspeed: 'airspeedMps',
  waypoints: 'waypoint',
} satisfies Record<string, keyof Sample>;

export type Content = keyof typeof ofEpoch | keyof typeof ofSample | 'date' | 'ephemerides' | 'reference clock';

export interface CheckTally {
  detector: string;
  check: string;
  judged: number;
  /** By reason. */
  abstentions: Map<string, number>;
}

function countIn<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** What one device's frames held, and what the detectors could make of them. */
export class FeedSummary {
  readonly device: string;
  readonly kind: DeviceKind;
  readonly contents = new Map<Content, number>();
  readonly checks = new Map<string, CheckTally>();
  /** The latest. */
  status: Status | null = null;
  epochs = 0;
  durationS = 0;
  readonly #gaps = new Gaps();

  constructor({ device, kind }: Frame) {
    this.device = device;
    this.kind = kind;
  }

  /** While it was sending, so that an outage does not pass for a slow feed. */
  rateHz(content: Content): number {
    const count = this.contents.get(content) ?? 0;
    const sendingS = this.durationS - this.#gaps.totalS;
    // A run of epochs is one interval longer than the time from its first to its last.
    return count / (this.epochs > 1 ? (sendingS * this.epochs) / (this.epochs - 1) || 1 : sendingS || 1);
  }

  take({ frame, ballots }: Judged): void {
    if (frame.control !== null) return;
    this.durationS = frame.timeS;
    this.#gaps.add(frame.timeS, frame.intervalS);
    this.#takeContents(frame);
    for (const { detector, check, abstains } of ballots.flatMap(({ votes }) => votes)) {
      const key = `${detector} ${check}`;
      const tally = this.checks.get(key) ?? { detector, check, judged: 0, abstentions: new Map() };
      this.checks.set(key, tally);
      if (abstains === null) tally.judged++;
      else countIn(tally.abstentions, abstains);
    }
  }

  #takeContents({ epoch, samples, navigation, clockOffsets, gnssTimeMs }: Frame): void {
    const { contents } = this;
    if (epoch !== null) {
      this.epochs++;
      if (gnssTimeMs !== null) countIn(contents, 'date');
      for (const [name, holds] of Object.entries(ofEpoch)) if (holds(epoch)) countIn(contents, name as Content);
    }
    for (const [name, field] of Object.entries(ofSample)) {
      for (const { sample } of samples) if (sample[field] !== null) countIn(contents, name as Content);
    }
    if (navigation.some(({ ephemeris }) => ephemeris !== null)) countIn(contents, 'ephemerides');
    if (clockOffsets.length > 0) countIn(contents, 'reference clock');
  }
}
