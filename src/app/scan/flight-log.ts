import type { Judged, Outputs } from '../../domain/outputs.ts';
import type { Alert, DeviceKind, Frame, Segment, Status, TrackPoint } from '../../domain/records.ts';
import { followPhase, isFlying, startPhase } from '../../estimation/vehicle/observations.ts';
import type { Place } from '../../export/features.ts';
import { addToTrack } from '../../fusion/track.ts';
import { stepMs } from '../../fusion/utc.ts';
import { FeedSummary } from '../doctor/feed-summary.ts';
import { Coverage } from './reservations.ts';

export type TimedPlace = Place & { timeS: number };

/** UTC at the zero of the timeline, as it was known at `timeS`. */
interface Dating {
  timeS: number;
  zeroMs: number;
}

/** The first begins with the log, and each later one with its take-off. A receiver has only one. */
export interface Flight {
  fromS: number;
  summary: FeedSummary;
  coverage: Coverage;
}

/** A shorter stay on the ground is a bounce, or a slip of the landing detector. */
const landedS = 10;

/** What the exports need of one device of a recording. */
export class FlightLog {
  readonly device: string;
  readonly kind: DeviceKind;
  readonly flights: Flight[] = [];
  /** The latest. */
  status: Status | null = null;
  /** All that apply to its kind. */
  readonly detectors: string[];
  readonly lines: Alert[] = [];
  readonly reported: TimedPlace[] = [];
  readonly trusted: TrackPoint[] = [];
  readonly #phase = startPhase();
  #hasFlown = false;
  #landedAtS: number | null = null;
  readonly #ended: Segment[] = [];
  /** From the statuses. */
  readonly #datings: Dating[] = [];
  /** From each fix's own claim. */
  readonly #claims: Dating[] = [];

  constructor({ frame, ballots }: Judged) {
    this.device = frame.device;
    this.kind = frame.kind;
    this.detectors = ballots.map(({ detector }) => detector);
  }

  get segments(): Segment[] {
    const last = this.status?.segment;
    return last ? [...this.#ended, last] : this.#ended;
  }

  /** Gives each its UTC. A fix keeps the time that it claims, unless that is a jump. They are in order. */
  dated<Point extends { timeS: number }>(points: Point[]): (Point & { utcMs: number | null })[] {
    const [datingAt, claimAt] = [this.#datings, this.#claims].map((datings) => {
      let index = 0;
      return (timeS: number): number | undefined => {
        while (datings[index + 1]?.timeS <= timeS) index++;
        return datings[index]?.zeroMs;
      };
    });
    let lastMs = Number.NEGATIVE_INFINITY;
    return points.map((point) => {
      const [zeroMs, claimedMs = Number.NaN] = [datingAt(point.timeS), claimAt(point.timeS)];
      if (zeroMs === undefined) return { ...point, utcMs: null };
      const bestMs = Math.abs(claimedMs - zeroMs) < stepMs ? claimedMs : zeroMs;
      const utcMs = Math.round(bestMs + 1000 * point.timeS);
      // Some autopilots log the time of a fix a second or two out.
      if (utcMs > lastMs || lastMs - utcMs > 2 * stepMs) lastMs = utcMs;
      return { ...point, utcMs: lastMs };
    });
  }

  #takesOffAgain(frame: Frame): boolean {
    followPhase(this.#phase, frame);
    const flying = this.#phase.armed !== false && isFlying(this.#phase);
    if (flying === false && this.#hasFlown) this.#landedAtS ??= frame.timeS;
    if (!flying) return false;
    const groundS = frame.timeS - (this.#landedAtS ?? frame.timeS);
    [this.#hasFlown, this.#landedAtS] = [true, null];
    return groundS >= landedS;
  }

  #take(judged: Judged): void {
    const { frame } = judged;
    if (this.#takesOffAgain(frame) || this.flights.length === 0) {
      const fromS = this.flights.length === 0 ? 0 : frame.timeS;
      this.flights.push({ fromS, summary: new FeedSummary(frame), coverage: new Coverage() });
    }
    const { summary, coverage } = this.flights.at(-1) as Flight;
    summary.take(judged);
    coverage.take(frame);
  }

  /** `logs` are by device. */
  static observe(
    logs: Map<string, FlightLog>,
    { judged, alerts, statuses, tracks }: Outputs,
    keepsTracks: boolean,
  ): void {
    for (const one of judged) {
      const { device, timeS, epoch, gnssTimeMs } = one.frame;
      const log = logs.get(device) ?? new FlightLog(one);
      logs.set(device, log);
      log.#take(one);
      if (!keepsTracks || !epoch?.fix) continue;
      const { latitudeDeg, longitudeDeg, altitudeM } = epoch.fix;
      log.reported.push({ timeS, latitudeDeg, longitudeDeg, altitudeM });
      if (gnssTimeMs !== null) log.#claims.push({ timeS, zeroMs: gnssTimeMs - 1000 * timeS });
    }
    for (const line of alerts) logs.get(line.devices[0])?.lines.push(line);
    for (const status of statuses) {
      const log = logs.get(status.device) as FlightLog;
      const { timeS, utcMs, endedSegment } = status;
      log.status = status;
      if (endedSegment !== null) log.#ended.push(endedSegment);
      if (utcMs === null) continue;
      // The jitter of arrival would make a track's times run backwards.
      const zeroMs = utcMs - 1000 * timeS;
      if (!(Math.abs(zeroMs - (log.#datings.at(-1)?.zeroMs ?? Number.NaN)) < stepMs))
        log.#datings.push({ timeS, zeroMs });
    }
    if (keepsTracks) for (const point of tracks) addToTrack((logs.get(point.device) as FlightLog).trusted, point);
  }
}
