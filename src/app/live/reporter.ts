import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from 'prom-client';
import { historyRoutes } from '../../console/history-routes.ts';
import { routesOf } from '../../console/routes.ts';
import { serve } from '../../console/server.ts';
import { alertJson } from '../../domain/alerts.ts';
import type { Outputs } from '../../domain/outputs.ts';
import type { Alert, Status } from '../../domain/records.ts';
import { coarsenessOf } from '../../fusion/time-wording.ts';
import type { LiveHistory } from '../../history/live-history.ts';
import { AlertTracker } from '../../sinks/alert-tracker.ts';
import { Delivery, type DeliveryLog } from '../../sinks/alerts/delivery.ts';
import { Outbox } from '../../sinks/alerts/outbox.ts';
import { createSink } from '../../sinks/alerts/registry.ts';
import { Fleet } from '../../sinks/fleet.ts';
import type { LinkBases } from '../../sinks/links.ts';
import { registerFleetMetrics } from '../../sinks/metrics/fleet-metrics.ts';
import { type PartitionLag, WorkMetrics } from '../../sinks/metrics/work-metrics.ts';
import type { Contents } from '../../store/contents.ts';
import type { StatefulStage } from '../../store/saved-state.ts';
import type { Store } from '../../store/store.ts';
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
  /** Why the history is not whole yet, or null. */
  historyUnready?(): string | null;
  lag?(): PartitionLag[];
}

export interface ReporterOptions {
  topology: Topology;
  /** Where to serve metrics, the trust endpoint and the console. No port, no server; 0 takes a free one. */
  port?: number;
  host?: string;
  /** Where sinks keep what they could not deliver yet. */
  store?: Store;
  /** It gets all that is published or restored, and is closed with the reporter. */
  history?: LiveHistory;
  /** False when the caller keeps the queues, and feeds the deliveries itself. */
  sinks?: boolean;
  /** False when no statuses will come, so that an empty fleet is not taken for a quiet one. */
  seesFleet?: boolean;
  probes?: Probes;
  /** Where to register the metrics. By default the reporter has its own. */
  registry?: Registry;
}

/** Everything that an operator sees: metrics, sinks, the trust endpoint and the console. */
export interface Reporter {
  url: string | null;
  deliveries: Delivery[];
  /** What the sinks must remember through a restart. */
  stages: StatefulStage[];
  /** Takes any part of the outputs: `judged` is counted, `statuses` are shown, `alerts` are shown and sent. */
  publish(outputs: Partial<Outputs>): void;
  /** Shows statuses and alert lines from before a restart, and keeps open alerts firing, without notifying again. */
  restore(earlier: { statuses?: Status[]; alerts?: Alert[] }): void;
  /** Hands each sink the lines that it had yet to take. It comes before `restore`. */
  resend(lines: Contents['lines']): void;
  keepEncoded: Fleet['keepEncoded'];
  countReject(source: string, reason: string, count: number): void;
  /** Drops a retired device's series and status. */
  forget(device: string): void;
  close(): Promise<void>;
}

/** By then the checks of time have learned a feed. */
const learningEpochs = 25;

function deliveryLog(store: Store, sink: string): DeliveryLog {
  return {
    settle(lines) {
      store.settle(sink, lines);
      store.commit();
    },
    archive(lines) {
      mkdirSync(join(store.folder, 'sinks'), { recursive: true });
      const text = lines.map((line) => `\n${JSON.stringify(alertJson(line))}`).join('');
      appendFileSync(join(store.folder, 'sinks', `${sink}.dropped.jsonl`), text);
    },
  };
}

function linkBases({ sinks: { links } }: Topology, ownUrl: string | undefined): LinkBases {
  const base = (links.console ?? ownUrl)?.replace(/\/*$/, '/') ?? null;
  return { console: base, runbook: links.runbook ?? (base && `${base}runbook`) };
}

export async function openReporter(options: ReporterOptions): Promise<Reporter> {
  const { topology, port, host, store, history, probes = {}, registry = new Registry() } = options;
  const fleet = new Fleet(topology.fusion.statusS);
  const tracker = new AlertTracker();
  const deliveries: Delivery[] = [];
  const outboxes: Outbox[] = [];
  const stages: StatefulStage[] = [];
  /** The alerts with a line that a sink had yet to take at the start. */
  const resent = new Map<Outbox, Set<string>>();

  registerFleetMetrics(registry, fleet, tracker, topology.sinks.metrics.maxDevices);
  const work = new WorkMetrics(registry, {
    deliveries,
    queued: (delivery) =>
      delivery.refused.lines.size + (outboxes.find((outbox) => outbox.delivery === delivery)?.queued ?? 0),
    lag: () => probes.lag?.() ?? [],
    saving: store,
  });
  const stuck = (): string | null => probes.stuck?.() ?? null;
  const unready = (): string | null => stuck() ?? probes.unready?.() ?? null;
  const blind =
    options.seesFleet === false ? 'This worker sees no devices; ask one that runs the `console` stage' : null;
  const warnings = (): string[] =>
    [
      blind,
      unready() && `This view is not current: ${unready()}`,
      store?.problem ? `State is not being saved: ${store.problem}` : null,
      history?.store.problem ? `History is not being written: ${history.store.problem}` : null,
      ...deliveries.map(({ name, trouble }) => trouble && `Alerts are not reaching the sink ${name}: ${trouble}`),
    ].filter((warning) => warning !== null);
  const routes = routesOf({ fleet, tracker, registry, stuck, unready, blind, warnings, map: topology.sinks.map });
  for (const route of historyRoutes(history, () => blind ?? probes.historyUnready?.() ?? null)) routes.set(...route);
  const server = port === undefined ? null : await serve(routes, port, host);

  async function close(): Promise<void> {
    await Promise.all(outboxes.map((outbox) => outbox.close()));
    await Promise.all([server?.close(), ...deliveries.map((delivery) => delivery.stopped())]);
    await history?.close();
  }

  try {
    for (const settings of topology.sinks.alerts) {
      const name = sinkName(settings);
      const sink = createSink(settings, topology.file, linkBases(topology, server?.url));
      const warn = (message: string): void => printProblem(`sink ${name}`, message);
      const delivery = new Delivery(name, sink, store ? deliveryLog(store, name) : null, warn);
      deliveries.push(delivery);
      if (options.sinks !== false) outboxes.push(new Outbox(delivery));
      if (store && sink.reminders) {
        const states = new Map<string, unknown>();
        sink.reminders.keepIn(states, (id, urgent) => store.noteChange(id, urgent));
        stages.push({ name: `sink ${name}`, fingerprint: '1', states });
      }
    }
  } catch (error) {
    await close();
    throw error;
  }

  function show(status: Status): void {
    fleet.take(status);
    if (status.alert !== null) tracker.refresh(status.alert);
  }

  const advised = new Set<string>();
  function advise(status: Status): void {
    if (advised.has(status.device) || status.timeS < learningEpochs * Math.max(1, status.intervalS)) return;
    const coarseness = status.alert === null && status.trust.time === 'unknown' ? coarsenessOf(status) : null;
    if (coarseness === null) return;
    advised.add(status.device);
    printProblem(status.device, `time is unknown: ${coarseness}`);
  }

  function announce(line: Alert): void {
    tracker.take(line);
    work.countLine(line);
    for (const outbox of outboxes) outbox.push(line);
  }

  return {
    url: server?.url ?? null,
    deliveries,
    stages,
    publish({ judged = [], alerts = [], statuses = [], tracks = [] }: Partial<Outputs>): void {
      work.countFrames(judged);
      history?.take({ alerts, statuses });
      alerts.forEach(announce);
      statuses.forEach(show);
      statuses.forEach(advise);
      for (const point of tracks) fleet.revise(point);
    },
    restore({ statuses = [], alerts = [] }): void {
      history?.take({ alerts, statuses });
      const lines = [...alerts, ...statuses.flatMap((status) => status.alert ?? [])];
      for (const line of lines) tracker.take(line);
      statuses.forEach(show);
      for (const outbox of outboxes) {
        for (const { id } of lines) {
          const open = tracker.open.get(id);
          if (open && !resent.get(outbox)?.has(id)) outbox.delivery.sink.reminders?.resume(open.latest, 0);
        }
      }
    },
    resend(lines): void {
      for (const outbox of outboxes) {
        const own = lines.filter(({ sinks }) => sinks.includes(outbox.delivery.name));
        resent.set(outbox, new Set(own.map(({ line }) => line.id)));
        for (const { line } of own) outbox.push(line);
      }
    },
    keepEncoded: (status, encoded) => fleet.keepEncoded(status, encoded),
    countReject: (source, reason, count) => work.countReject(source, reason, count),
    forget(device: string): void {
      fleet.members.delete(device);
      advised.delete(device);
    },
    close,
  };
}
