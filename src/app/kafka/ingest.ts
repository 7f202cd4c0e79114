import { randomUUID } from 'node:crypto';
import type { InputRecord } from '../../domain/records.ts';
import { Feed, type SourceResult } from '../../sources/live/feed.ts';
import { resolveSources } from '../../sources/live/source.ts';
import type { ReadOptions } from '../../sources/recording.ts';
import { BufferedSender, type Send } from '../../store/buffered-sender.ts';
import { DiskBuffer, type Dropped } from '../../store/disk-buffer.ts';
import { holdFolder } from '../../store/lock.ts';
import { loadInventory, type SiteOptions } from '../../topology/inventory.ts';
import { loadTopology } from '../../topology/topology.ts';
import { afterGrace, commandPatienceS, connect, type KafkaOptions, unlessAbandoned } from '../connect.ts';
import { reloadOnHangUp } from '../live/reload.ts';
import { openReporter, type Reporter } from '../live/reporter.ts';
import { defaultStateFolder, namesOfSources } from '../state-folder.ts';
import { serviceSignal } from '../stop-signal.ts';
import { printNotes, printProblem } from '../terminal.ts';
import { inputWriter, siteRepeater } from './input-writer.ts';

export interface IngestOptions extends KafkaOptions, SiteOptions, ReadOptions {
  buffer?: string;
  port?: number;
  host?: string;
}

type Read = (consume: Send) => Promise<SourceResult[]>;

/** To send what is in memory before it goes to the disk. */
const graceS = 3;
const reportLossMs = 10_000;

/** Gathers the losses of a few seconds into one line. */
function lossReporter(reporter: Reporter): { dropped: Dropped; report(): void } {
  let loss: { count: number; fromMs: number; toMs: number; why: string } | null = null;
  function report(): void {
    if (loss === null) return;
    const span = [loss.fromMs, loss.toMs].map((atMs) => new Date(atMs).toISOString()).join(' to ');
    printProblem('buffer', `dropped ${loss.count} records buffered from ${span}: ${loss.why}`);
    loss = null;
  }
  setInterval(report, reportLossMs).unref();
  return {
    report,
    dropped({ count, atMs }, why) {
      reporter.countReject('buffer', 'dropped', count);
      loss = { count: (loss?.count ?? 0) + count, fromMs: loss?.fromMs ?? atMs, toMs: atMs, why };
    },
  };
}

async function throughBuffer(
  feed: Read,
  send: Send,
  buffer: DiskBuffer,
  abandon: AbortSignal,
): Promise<SourceResult[]> {
  const sender = new BufferedSender(buffer, send);
  const repeatSite = siteRepeater();
  let results: SourceResult[] = [];
  async function read(): Promise<void> {
    results = await feed((records: InputRecord[]) => {
      records.forEach(repeatSite);
      return sender.add(records);
    });
    sender.end();
  }
  try {
    await unlessAbandoned(Promise.all([read(), sender.run()]), abandon);
  } finally {
    sender.spill();
    if (!buffer.isEmpty) printProblem('buffer', `${buffer.records} records wait on disk for the next start`);
  }
  return results;
}

/** Gives the exit status: 2 when a source could not be read, or nothing usable was sent. */
export async function ingest(given: string[], options: IngestOptions): Promise<number> {
  const signal = serviceSignal();
  const abandon = afterGrace(signal, graceS);
  const topology = loadTopology(options.topology);
  const inventory = loadInventory(topology, options);
  const sources = resolveSources(given, topology);
  // A file loses nothing by waiting, so it needs no buffer; and someone waits for the command to end.
  const live = sources.some(({ scheme, speed }) => scheme !== 'file' || Number.isFinite(speed));
  const connection = await connect(topology, options, live ? undefined : commandPatienceS, abandon);
  const { channel, transport } = connection;
  let buffer: DiskBuffer | null = null;
  const reporter = await openReporter({
    topology: { ...topology, sinks: { ...topology.sinks, alerts: [] } },
    port: options.port,
    host: options.host,
    probes: {
      unready: () => channel.problem,
      lag: () => [
        { group: transport.fullName('ingest'), topic: 'buffer', partition: 0, records: buffer?.records ?? 0 },
      ],
    },
  });
  if (reporter.url !== null) console.error(`Serving ${reporter.url} (Prometheus metrics at /metrics)`);

  const refusals = new Set<string>();
  let refused = 0;
  const send = inputWriter(connection, (device, reason) => {
    reporter.countReject('ingest', reason, 1);
    if (!refusals.has(reason)) printProblem(device, `skipped: ${reason}`);
    refusals.add(reason);
    refused++;
  });
  const feedOptions = {
    session: randomUUID(),
    inventory,
    signal,
    readOptions: options,
    sharesSites: true,
    onReject: reporter.countReject,
    onNotice: printProblem,
  };
  let count = 0;
  let measurements = 0;
  const feed: Read = (consume) => {
    const running = new Feed(sources, feedOptions, (records) => {
      count += records.length;
      measurements += records.filter(({ control }) => control === null).length;
      return consume(records);
    });
    reloadOnHangUp(running, topology, given, options, reporter.countReject);
    return running.run();
  };

  let results: SourceResult[] = [];
  if (live) {
    const labels = sources.map(({ label }) => label);
    const cluster = [transport.fullName(''), options.brokers ?? String(topology.kafka.brokers)];
    const { folder, claim } =
      options.buffer === undefined
        ? defaultStateFolder('ingest', namesOfSources(given, labels, topology.file), cluster)
        : { folder: options.buffer };
    const release = await holdFolder(folder);
    claim?.();
    const losses = lossReporter(reporter);
    buffer = new DiskBuffer(folder, topology.kafka.bufferMb * 2 ** 20, losses.dropped);
    results = await throughBuffer(feed, send, buffer, abandon).finally(losses.report);
    release();
  } else {
    await unlessAbandoned(
      feed(send).then((ended) => (results = ended)),
      abandon,
    );
    if (!signal.aborted) console.error(`Sent ${count - refused} records.`);
  }
  for (const { source, notes } of results) printNotes(source.label, { ...notes, warnings: new Set() });
  await reporter.close();
  return results.some(({ failed }) => failed) || (refused > 0 && refused >= measurements) ? 2 : 0;
}
