import { Registry } from 'prom-client';
import { routesOf } from '../../console/routes.ts';
import { serve } from '../../console/server.ts';
import type { Outputs } from '../../domain/outputs.ts';
import type { Alert, Status } from '../../domain/records.ts';
import { AlertBook } from '../../sinks/alert-book.ts';
import { Courier } from '../../sinks/alerts/courier.ts';
import { Outbox } from '../../sinks/alerts/outbox.ts';
import { createSink, openQueue, openUndelivered } from '../../sinks/alerts/registry.ts';
import { Fleet } from '../../sinks/fleet.ts';
import type { LinkBases } from '../../sinks/links.ts';
import { registerFleetMetrics } from '../../sinks/metrics/fleet-metrics.ts';
import { type PartitionLag, WorkMetrics } from '../../sinks/metrics/work-metrics.ts';
import { sinkName } from '../../topology/sections/sinks.ts';
import type { Topology } from '../../topology/topology.ts';
import { printProblem } from '../terminal.ts';

export type { PartitionLag };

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
  /** False when the caller keeps the queues, and feeds `Desk.sinks` itself. */
  sinks?: boolean;
  /** False when no statuses will come, so that an empty fleet is not taken for a quiet one. */
  seesFleet?: boolean;
  probes?: Probes;
  /** Where to register the metrics. By default the desk has its own. */
  registry?: Registry;
}

/** A sink without its queue. */
export interface DeskSink {
  name: string;
  /** Retries until the line is taken, and rejects when `signal` aborts. */
  deliver(line: Alert, signal: AbortSignal): Promise<void>;
  /** Replaces the open alerts that are resent to Alertmanager. */
  keepFiring(open: Alert[]): void;
}

/** Everything that an operator sees: metrics, sinks, the trust endpoint and the console. */
export interface Desk {
  url: string | null;
  sinks: DeskSink[];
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

function deskSink(courier: Courier): DeskSink {
  return {
    name: courier.name,
    deliver: (line, signal) => courier.deliver([line], signal),
    keepFiring: (open) => courier.sink.reminders?.keepOnly(open),
  };
}

function linkBases({ sinks: { links } }: Topology, ownUrl: string | undefined): LinkBases {
  const base = (links.console ?? ownUrl)?.replace(/\/*$/, '/') ?? null;
  return { console: base, runbook: links.runbook ?? (base && `${base}runbook`) };
}

export async function openDesk(options: DeskOptions): Promise<Desk> {
  const { topology, port, host, stateFolder, probes = {}, registry = new Registry() } = options;
  const fleet = new Fleet(topology.fusion.statusS);
  const book = new AlertBook();
  const couriers: Courier[] = [];
  const outboxes: Outbox[] = [];

  registerFleetMetrics(registry, fleet, book, topology.sinks.metrics.maxDevices);
  const work = new WorkMetrics(registry, {
    couriers,
    queued: (courier) =>
      courier.undelivered.lines.length + (outboxes.find((outbox) => outbox.courier === courier)?.queued ?? 0),
    lag: () => probes.lag?.() ?? [],
  });
  const stuck = (): string | null => probes.stuck?.() ?? null;
  const unready = (): string | null => stuck() ?? probes.unready?.() ?? null;
  const blind =
    options.seesFleet === false ? 'This worker sees no devices; ask one that runs the `console` stage' : null;
  const warnings = (): string[] =>
    [
      blind,
      unready() && `This view is not current: ${unready()}`,
      ...couriers.map(({ name, trouble }) => trouble && `Alerts are not reaching the sink ${name}: ${trouble}`),
    ].filter((warning) => warning !== null);
  const routes = routesOf({ fleet, book, registry, stuck, unready, blind, warnings });
  const server = port === undefined ? null : await serve(routes, port, host);

  async function close(): Promise<void> {
    await Promise.all(outboxes.map((outbox) => outbox.close()));
    await Promise.all([server?.close(), ...couriers.map((courier) => courier.close())]);
  }

  try {
    for (const settings of topology.sinks.alerts) {
      const name = sinkName(settings);
      const sink = createSink(settings, topology.file, linkBases(topology, server?.url));
      const log = (message: string): void => printProblem(`sink ${name}`, message);
      const courier = new Courier(name, sink, openUndelivered(name, stateFolder, log), log);
      couriers.push(courier);
      if (options.sinks !== false) outboxes.push(new Outbox(courier, openQueue(name, stateFolder)));
    }
  } catch (error) {
    await close();
    throw error;
  }

  function show(status: Status): void {
    fleet.take(status);
    if (status.alert !== null) book.take(status.alert);
  }

  function announce(line: Alert): void {
    book.take(line);
    work.countLine(line);
    for (const outbox of outboxes) outbox.push(line);
  }

  return {
    url: server?.url ?? null,
    sinks: couriers.map(deskSink),
    publish({ judged = [], alerts = [], statuses = [] }: Partial<Outputs>): void {
      work.countFrames(judged);
      alerts.forEach(announce);
      statuses.forEach(show);
    },
    restore({ statuses = [], alerts = [] }): void {
      const lines = [...alerts, ...statuses.flatMap((status) => status.alert ?? [])];
      for (const line of lines) book.take(line);
      statuses.forEach(show);
      for (const { id } of lines) {
        const open = book.open.get(id);
        if (open) for (const outbox of outboxes) outbox.resume(open.latest);
      }
    },
    async secured(): Promise<void> {
      await Promise.all(outboxes.map((outbox) => outbox.secured()));
    },
    countReject: (source, reason, count) => work.countReject(source, reason, count),
    forget(device: string): void {
      fleet.members.delete(device);
    },
    close,
  };
}
