import type { Outputs } from '../domain/outputs.ts';
import type { Alert, Status } from '../domain/records.ts';
import type { Topology } from '../topology/topology.ts';

export interface PartitionLag {
  group: string;
  topic: string;
  partition: number;
  records: number;
}

/** Asked at each scrape or probe, so each must answer at once. */
export interface Probes {
  /** Why the process should be restarted, or null. */
  stuck?(): string | null;
  /** Why its answers are not current yet, or null. */
  unready?(): string | null;
  lag?(): PartitionLag[];
}

export interface DeskOptions {
  topology: Topology;
  /** Where to serve metrics, the trust endpoint and the console. No port, no server; 0 takes a free one. */
  port?: number;
  host?: string;
  /** Where sinks keep what they could not deliver yet. */
  stateFolder?: string;
  /** False in a process that leaves the topology's sinks to another. */
  sinks?: boolean;
  probes?: Probes;
}

/** Everything that an operator sees: metrics, sinks, the trust endpoint and the console. */
export interface Desk {
  url: string | null;
  /** Takes any part of the outputs: `judged` is counted, `statuses` are shown, `alerts` are shown and sent. */
  publish(outputs: Partial<Outputs>): void;
  /** Shows statuses and alert lines from before a restart, and keeps open alerts firing, without notifying again. */
  restore(earlier: { statuses?: Status[]; alerts?: Alert[] }): void;
  /** Resolves once every alert line published so far is on disk or, with no state folder, taken by every sink. */
  secured(): Promise<void>;
  countReject(source: string, reason: string, count: number): void;
  /** Drops a retired device's series and status. */
  forget(device: string): void;
  close(): Promise<void>;
}

export async function openDesk(_options: DeskOptions): Promise<Desk> {
  return { url: null, publish() {}, restore() {}, async secured() {}, countReject() {}, forget() {}, async close() {} };
}
