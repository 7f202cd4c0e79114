// The exports that span all recordings of a scan.
import { answers } from '../../history/answers.ts';
import { HistoryStore } from '../../history/history-store.ts';
import { parseQuery, type Query } from '../../history/query.ts';
import { holdFolder } from '../../store/lock.ts';
import { loadTopology } from '../../topology/topology.ts';
import { mapQuestionOf } from '../history/history.ts';
import { wholeHistory } from '../history/open.ts';
import { formatFor, openOutput } from '../output-file.ts';
import { printProblem } from '../terminal.ts';
import type { Extract } from './extract.ts';
import type { FileResult } from './file.ts';
import { type FlightRow, flightsCsv, flightsJson } from './flight-rows.ts';
import type { BulkOptions } from './scanner.ts';
import { openTracksFile, tracksFormatOf } from './tracks-file.ts';

export interface Bulk {
  add(result: FileResult, extract: Extract): void;
  close(): Promise<void> | void;
}

function flightsExport(path: string): Bulk {
  const format = formatFor('--flights', path, { csv: flightsCsv, json: flightsJson });
  const write = openOutput('the flights', path);
  const rows: FlightRow[] = [];
  return { add: (_, extract) => rows.push(...extract.rows), close: () => write(format(rows)) };
}

function tracksExport(path: string): Bulk {
  const file = openTracksFile(path);
  return { add: (_, { texts }) => texts && file.add(texts), close: file.close };
}

function addTo(store: HistoryStore, { segments }: Extract): void {
  for (const segment of segments) store.addSegment(segment);
  store.commitIfFull();
}

function mapExport(path: string, query: Query): Bulk {
  const question = mapQuestionOf(path);
  const write = openOutput('the map', path);
  const store = new HistoryStore({ ...wholeHistory, keepsSeries: () => false });
  return {
    add(result, extract) {
      addTo(store, extract);
      if (result.problem === null && extract.segments.every(({ position }) => position === null))
        printProblem(
          result.file,
          'warning: it has no position, and is not on the map; give `surveyed` in an inventory',
        );
    },
    close: () => write(answers[question](store.finish(), query)),
  };
}

async function historyExport(folder: string, topology: string): Promise<Bulk> {
  const release = await holdFolder(folder);
  const store = new HistoryStore({ ...wholeHistory, ...loadTopology(topology).history, folder });
  return {
    add({ alerts }, extract) {
      store.addLines([...alerts, ...extract.closingLines]);
      addTo(store, extract);
    },
    close() {
      store.finish();
      store.close();
      release();
    },
  };
}

/** Fails before the scan for an output that cannot be written. */
export async function openBulk(options: BulkOptions & { topology: string }): Promise<Bulk> {
  const { flights, tracks, map, cell, history, topology } = options;
  // A refusal leaves no empty file behind.
  if (tracks !== undefined) tracksFormatOf(tracks);
  if (map !== undefined) mapQuestionOf(map);
  const query = parseQuery({ cell }, '--');
  const all = [
    flights === undefined ? [] : flightsExport(flights),
    tracks === undefined ? [] : tracksExport(tracks),
    map === undefined ? [] : mapExport(map, query),
    history === undefined ? [] : await historyExport(history, topology),
  ].flat();
  return {
    add(result, extract) {
      for (const one of all) one.add(result, extract);
    },
    async close() {
      for (const one of all) await one.close();
    },
  };
}
