import type { Outputs } from '../domain/outputs.ts';
import type { Topology } from '../topology/topology.ts';

export interface DeskOptions {
  topology: Topology;
  /** Where to serve metrics, the trust endpoint and the console. No port, no server; 0 takes a free one. */
  port?: number;
  host?: string;
  /** Where sinks keep what they could not deliver yet. */
  stateFolder?: string;
}

/** Everything that an operator sees: metrics, sinks, the trust endpoint and the console. */
export interface Desk {
  url: string | null;
  publish(outputs: Outputs): void;
  countReject(source: string, reason: string, count: number): void;
  /** Drops a retired device's series and status. */
  forget(device: string): void;
  close(): Promise<void>;
}

export async function openDesk(_options: DeskOptions): Promise<Desk> {
  return { url: null, publish() {}, countReject() {}, forget() {}, async close() {} };
}
