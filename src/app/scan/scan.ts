import { extname } from 'node:path';
import { alertJson, isAlarm } from '../../domain/alerts.ts';
import { FixwatchError } from '../../domain/errors.ts';
import type { Outputs } from '../../domain/outputs.ts';
import { sortFiles } from '../../sources/navigation-files.ts';
import { loadInventory } from '../../topology/inventory.ts';
import { loadTopology } from '../../topology/topology.ts';
import { tuneForBriefRun } from '../brief-run.ts';
import { describeAlert, printableLines, printNotes, printProblem } from '../terminal.ts';
import type { FileResult } from './file.ts';
import { findFiles } from './folders.ts';
import { progressBar } from './progress.ts';
import { hasBulk, openScanner, type ScanSettings } from './scanner.ts';
import { bytesOf, extraThreadsFor, shareOut, threadScanner } from './threads.ts';
import { fixedHintOf, listOf, summaryOf, verdictOf } from './verdict.ts';

export interface ScanOptions extends Omit<ScanSettings, 'navigation' | 'recordings' | 'devices'> {
  json?: boolean;
  track?: string;
}

/** A few seconds of work, also when it is compressed. */
const briefBytes = 20_000_000;

function show(result: FileResult, json: boolean): void {
  const lines = result.alerts.map((alert) => (json ? JSON.stringify(alertJson(alert)) : describeAlert(alert)));
  if (!json && result.problem === null) lines.push(verdictOf(result));
  process.stdout.write(printableLines(lines.map((line) => `${line}\n`).join('')));
  printNotes(result.file, result.notes);
  if (result.problem !== null) printProblem(result.file, result.problem);
}

async function checkArguments(files: string[], recordings: string[], options: ScanOptions): Promise<void> {
  const { track, report, flights, tracks, map, cell } = options;
  const refuse = (message: string): never => {
    throw new FixwatchError('bad-argument', message);
  };
  if (recordings.length === 0) refuse(`${files.join(', ')}: only navigation data; add a recording`);
  if (track !== undefined && recordings.length > 1)
    refuse("--track writes one device's track; give one recording, or use --tracks");
  if (track !== undefined && !/^(\.(csv|json|geojson))?$/i.test(extname(track)))
    refuse(`--track cannot write ${extname(track)}; name a .csv or .geojson file, or use --tracks`);
  if (cell !== undefined && map === undefined) refuse('--cell is the size of the cells of --map; add that');
  const outputs = [track, report, flights, tracks, map].filter((path) => path !== undefined);
  if (outputs.length > 0) await (await import('./outputs.ts')).refuseToOverwrite(files, outputs);
}

/** A mistyped id would leave its device without its surveyed position and tolerances. */
function noteUnmatchedIds(results: FileResult[], options: ScanOptions): void {
  const inventory = options.inventory ?? loadTopology(options.topology).inventory;
  if (inventory === undefined) return;
  const seen = new Set(results.flatMap(({ devices }) => devices));
  const unmatched = loadInventory({ inventory, fixed: false }).devices.filter((device) => !seen.has(device));
  if (unmatched.length > 0)
    printProblem(
      inventory,
      `warning: no device is named ${listOf(unmatched)}; the recordings have ${listOf([...seen])}`,
    );
}

/** Gives the exit status. */
export async function scan(paths: string[], options: ScanOptions): Promise<number> {
  const { files, passedOver, devices } = findFiles(paths, [options.flights, options.tracks, options.map]);
  if (passedOver.length > 0) printProblem('passed over as no recordings', listOf(passedOver));
  const { recordings, navigation } = await sortFiles(files, options);
  await checkArguments(files, recordings, options);
  if ((bytesOf(recordings) ?? briefBytes) < briefBytes) tuneForBriefRun();
  const settings: ScanSettings = { ...options, navigation, recordings, devices };
  const bar = progressBar(recordings);
  const own = await openScanner(settings, bar.advance, (outputs: Outputs) => track?.add(outputs.tracks));
  const track = options.track ? (await import('./track-file.ts')).openTrackFile(options.track) : null;
  const report = options.report ? (await import('./report-file.ts')).openReport(options.report) : null;
  const bulk = hasBulk(options) ? await (await import('./bulk.ts')).openBulk(options) : null;
  const threads = Array.from({ length: extraThreadsFor(recordings) }, () => threadScanner(settings, bar.advance));

  const results: FileResult[] = [];
  await shareOut(recordings, [Promise.resolve(own), ...threads], ({ extract, ...result }) => {
    bar.clear();
    show(result, options.json === true);
    results.push(result);
    if (extract) bulk?.add(result, extract);
  });
  if (!options.json && results.length > 1) process.stdout.write(`\n${summaryOf(results)}\n`);
  if (!options.json) process.stdout.write(fixedHintOf(results));
  noteUnmatchedIds(results, options);
  report?.(results);
  if (results.some(({ epochs }) => epochs > 0)) track?.close();
  await bulk?.close();
  if (results.some(({ problem }) => problem !== null)) return 2;
  return Number(results.some(({ alerts }) => alerts.some(isAlarm)));
}
