import { randomUUID } from 'node:crypto';
import { isAlarm } from '../../domain/alerts.ts';
import type { Alert } from '../../domain/records.ts';
import { feedSources } from '../../sources/live/feed.ts';
import { resolveSources } from '../../sources/live/source.ts';
import type { ReadOptions } from '../../sources/recording.ts';
import { loadInventory, type SiteOptions } from '../../topology/inventory.ts';
import { loadTopology } from '../../topology/topology.ts';
import { serviceSignal } from '../stop-signal.ts';
import { printAlert, printNotes, printProblem } from '../terminal.ts';
import { openCapture } from './capture.ts';
import { openMonitor } from './monitor.ts';
import { defaultStateFolder, namesOfSources } from './state-folder.ts';

export interface WatchOptions extends SiteOptions, ReadOptions {
  topology: string;
  port?: number;
  host?: string;
  state?: string;
  json?: boolean;
  record?: string;
}

/** Gives the exit status: 0 when stopped, and that of `scan` when the sources end. */
export async function watch(given: string[], options: WatchOptions): Promise<number> {
  const signal = serviceSignal();
  const topology = loadTopology(options.topology);
  const inventory = loadInventory(topology, options);
  const sources = resolveSources(given, topology);
  // A recording must give the same alerts each time, so it starts from nothing.
  const live = sources.filter(({ scheme }) => scheme !== 'file' && scheme !== 'stdin').map(({ label }) => label);
  const stateFolder =
    options.state ??
    (live.length > 0 ? defaultStateFolder('watch', namesOfSources(given, live, topology.file)) : undefined);
  const show = (line: Alert): Promise<void> => printAlert(line, options.json);
  const monitor = await openMonitor({ topology, port: options.port, host: options.host, stateFolder, onAlert: show });
  try {
    const capture = options.record === undefined ? null : await openCapture(options.record);
    if (monitor.reporter.url !== null)
      console.error(`Console: ${monitor.reporter.url} (Prometheus metrics at /metrics)`);
    let alarmed = false;
    const results = await feedSources(
      sources,
      {
        session: randomUUID(),
        // A device of the saved state that does not come back has gone silent.
        inventory: { ...inventory, devices: [...inventory.devices, ...monitor.devices] },
        signal,
        readOptions: options,
        onReject: (source, reason, count) => monitor.reporter.countReject(source, reason, count),
        onNotice: printProblem,
      },
      async (records) => {
        const { alerts } = monitor.process(records);
        alarmed ||= alerts.some(isAlarm);
        for (const alert of alerts) await show(alert);
        await capture?.write(records);
      },
    ).finally(() => capture?.close());
    for (const { source, notes } of results) printNotes(source.label, { ...notes, warnings: new Set() });
    if (signal.aborted) return 0;
    // An earlier run on this state folder may have raised it.
    alarmed ||= results.some(({ devices }) => [...devices].some(monitor.isAlarmed));
    return results.some(({ failed }) => failed) ? 2 : Number(alarmed);
  } finally {
    await monitor.close();
  }
}
