import { Counter, Histogram, type Registry } from 'prom-client';
import type { Judged } from '../../domain/outputs.ts';
import type { Alert } from '../../domain/records.ts';
import { causeName } from '../../domain/votes.ts';
import type { Delivery } from '../alerts/delivery.ts';
import { scraped } from './scraped.ts';

export interface PartitionLag {
  group: string;
  topic: string;
  partition: number;
  records: number;
}

export interface Workload {
  deliveries: Delivery[];
  queued(delivery: Delivery): number;
  lag(): PartitionLag[];
  /** Of the state folder, where there is one. */
  saving?: { problem: string | null; failures: number };
}

/** Sources and reasons can come from the data. */
const maxRejectSeries = 200;

/** What this process does: frames, latency, rejects, consumer lag and deliveries. */
export class WorkMetrics {
  readonly #frames = { receiver: 0, vehicle: 0 };
  readonly #rejectSeries = new Set<string>();
  readonly #latency: Histogram;
  readonly #failures: Counter;
  readonly #rejects: Counter;
  readonly #lines: Counter;

  constructor(registry: Registry, { deliveries, queued, lag, saving }: Workload) {
    const registers = [registry];
    const counted = (name: string, help: string, labelNames: string[]): Counter =>
      new Counter({ name: `fixwatch_${name}`, help, labelNames, registers });
    this.#failures = counted('detector_failures_total', 'Frames on which a detector threw or was late.', ['detector']);
    this.#rejects = counted('rejects_total', 'Input that could not be used.', ['source', 'reason']);
    this.#lines = counted('alert_lines_total', 'Alert lines: opened, changed or resolved.', ['state', 'cause']);
    this.#latency = new Histogram({
      name: 'fixwatch_latency_seconds',
      help: 'From arrival to verdict, for the first frame of each batch.',
      buckets: [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60],
      registers,
    });

    const { gauge, counter } = scraped(registry);
    counter('frames_total', 'Frames judged.', ['kind'], () =>
      Object.entries(this.#frames).map(([kind, count]) => [{ kind }, count]),
    );
    gauge('consumer_lag_records', 'Records that this process has yet to read.', ['group', 'topic', 'partition'], () =>
      lag().map(({ records, ...labels }) => [labels, records]),
    );
    gauge('state_saved', '0 while the state folder cannot be written.', [], () =>
      saving ? [[{}, Number(saving.problem === null)]] : [],
    );
    counter('state_save_failures_total', 'Failed attempts to write the state folder.', [], () =>
      saving ? [[{}, saving.failures]] : [],
    );
    const perSink = (declare: typeof gauge, name: string, help: string, read: (delivery: Delivery) => number): void =>
      declare(`sink_${name}`, help, ['sink'], () =>
        deliveries.map((delivery) => [{ sink: delivery.name }, read(delivery)]),
      );
    perSink(gauge, 'up', '0 while the sink cannot be reached or refuses a line.', ({ trouble }) =>
      Number(trouble === null),
    );
    perSink(gauge, 'queued_lines', 'Alert lines that wait in this process.', queued);
    perSink(counter, 'delivered_lines_total', 'Alert lines that the sink took.', ({ counts }) => counts.delivered);
    perSink(counter, 'dropped_lines_total', 'Alert lines that were given up.', ({ counts }) => counts.dropped);
    perSink(counter, 'failures_total', 'Failed attempts to send.', ({ counts }) => counts.failures);
  }

  countFrames(batch: Judged[]): void {
    for (const { frame, ballots } of batch) {
      this.#frames[frame.kind]++;
      for (const { failure, detector } of ballots) if (failure !== null) this.#failures.inc({ detector });
    }
    const receivedAtMs = batch[0]?.frame.receivedAtMs;
    if (receivedAtMs) this.#latency.observe(Math.max(0, Date.now() - receivedAtMs) / 1000);
  }

  countLine({ state, cause }: Alert): void {
    this.#lines.inc({ state, cause: causeName(cause) });
  }

  countReject(source: string, reason: string, count: number): void {
    const series = `${source}\0${reason}`;
    if (this.#rejectSeries.size < maxRejectSeries) this.#rejectSeries.add(series);
    this.#rejects.inc(
      this.#rejectSeries.has(series) ? { source, reason } : { source: 'other', reason: 'other' },
      count,
    );
  }
}
