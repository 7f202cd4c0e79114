import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { isAlarm } from '../../domain/alerts.ts';
import { FixwatchError } from '../../domain/errors.ts';
import type { Alert, InputRecord } from '../../domain/records.ts';
import { Feed } from '../../sources/live/feed.ts';
import { resolveSources, type Source } from '../../sources/live/source.ts';
import type { ReadOptions } from '../../sources/recording.ts';
import { loadInventory, type SiteOptions } from '../../topology/inventory.ts';
import { loadTopology } from '../../topology/topology.ts';
import { defaultStateFolder, namesOfSources } from '../state-folder.ts';
import { serviceSignal } from '../stop-signal.ts';
import { printAlert, printNotes, printProblem } from '../terminal.ts';
import { Capture } from './capture.ts';
import { openMonitor } from './monitor.ts';
import { reloadOnHangUp } from './reload.ts';

export interface WatchOptions extends SiteOptions, ReadOptions {
  topology: string;
  port?: number;
  host?: string;
  state?: string;
  json?: boolean;
  record?: string;
  recordMb?: number;
}

function openCapture(sources: Source[], { record, recordMb }: WatchOptions): Capture | null {
  if (record === undefined) return null;
  if (sources.some(({ path }) => path !== '' && resolve(path) === resolve(record)))
    throw new FixwatchError('bad-argument', `${record}: it exists, and is being read; give another name`);
  return new Capture(record, recordMb);
}

/** Gives the exit status: 0 when stopped, and that of `scan` when the sources end. */
export async function watch(given: string[], options: WatchOptions): Promise<number> {
  const signal = serviceSignal();
  const topology = loadTopology(options.topology);
  const inventory = loadInventory(topology, options);
  const sources = resolveSources(given, topology);
  // A recording must give the same alerts each time, so it starts from nothing.
  const live = sources.filter(({ scheme }) => scheme !== 'file' && scheme !== 'stdin').map(({ label }) => label);
  const names = namesOfSources(given, live, topology.file);
  const chosen = options.state === undefined && live.length > 0 ? defaultStateFolder('watch', names) : undefined;
  const folders = { stateFolder: options.state ?? chosen?.folder, otherFolders: chosen };
  const show = (line: Alert): Promise<void> => printAlert(line, options.json);
  let capture: Capture | null = null;
  const onRequest = (record: InputRecord): void => capture?.write([record]);
  const { port, host } = options;
  const monitor = await openMonitor({ topology, port, host, onAlert: show, onRequest, ...folders });
  chosen?.claim();
  try {
    // Only now, since the state folder's lock also keeps a second watch out of this file.
    capture = openCapture(sources, options);
    if (monitor.reporter.url !== null)
      console.error(`Console: ${monitor.reporter.url} (Prometheus metrics at /metrics)`);
    let alarmed = false;
    const feed = new Feed(
      sources,
      {
        session: randomUUID(),
        inventory,
        // A device of the saved state that does not come back has gone silent.
        expected: monitor.devices,
        signal,
        readOptions: options,
        onReject: (source, reason, count) => monitor.reporter.countReject(source, reason, count),
        onNotice: printProblem,
      },
      async (records) => {
        const { alerts } = monitor.process(records);
        capture?.write(records);
        alarmed ||= alerts.some(isAlarm);
        for (const alert of alerts) await show(alert);
      },
    );
    reloadOnHangUp(feed, topology, given, options, monitor.reporter.countReject);
    const results = await feed.run();
    for (const { source, notes } of results) printNotes(source.label, { ...notes, warnings: new Set() });
    if (signal.aborted) return 0;
    // An earlier run on this state folder may have raised it.
    alarmed ||= results.some(({ devices }) => [...devices].some(monitor.isAlarmed));
    return results.some(({ failed }) => failed) ? 2 : Number(alarmed);
  } finally {
    await monitor.close();
  }
}
