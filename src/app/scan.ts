import { alertJson, isAlarm } from '../domain/alerts.ts';
import { FixwatchError } from '../domain/errors.ts';
import { sortFiles } from '../sources/navigation-files.ts';
import type { ReadOptions } from '../sources/recording.ts';
import { loadInventory, type SiteOptions } from '../topology/inventory.ts';
import { compileTopology } from '../topology/pipeline.ts';
import { loadTopology } from '../topology/topology.ts';
import { type FileResult, scanFile } from './scan-file.ts';
import { describeAlert, print, printable, printNotes, printProblem } from './terminal.ts';

export interface ScanOptions extends SiteOptions, ReadOptions {
  topology: string;
  json?: boolean;
  track?: string;
  report?: string;
}

function verdictOf({ file, alerts, epochs, durationS, judges }: FileResult): string {
  const alarms = new Set(alerts.filter(isAlarm).map((alert) => alert.id)).size;
  const verdict = alarms === 0 ? 'no alarm' : `${alarms} alarm${alarms === 1 ? '' : 's'}`;
  return printable(
    `${file}: ${verdict} in ${epochs} epochs over ${Math.round(durationS)} s, judged by ${[...judges].join(', ')}`,
  );
}

async function show(result: FileResult, json: boolean): Promise<void> {
  const lines = result.alerts.map((alert) => (json ? JSON.stringify(alertJson(alert)) : describeAlert(alert)));
  if (!json && result.problem === null) lines.push(verdictOf(result));
  await print(lines.map((line) => `${line}\n`).join(''));
  printNotes(result.file, result.notes);
  if (result.problem !== null) printProblem(result.file, result.problem);
}

/** Gives the exit status. */
export async function scan(files: string[], options: ScanOptions): Promise<number> {
  const topology = loadTopology(options.topology);
  const inventory = loadInventory(topology, options);
  const { recordings, navigation } = await sortFiles(files, options);
  if (recordings.length === 0)
    throw new FixwatchError('bad-argument', `${files.join(', ')}: only navigation data; add a recording`);
  const newPipeline = await compileTopology(topology);
  let status = 0;
  for (const file of recordings) {
    const result = await scanFile(file, { pipeline: newPipeline(), inventory, navigation, options });
    await show(result, options.json === true);
    status = Math.max(status, result.problem !== null ? 2 : Number(result.alerts.some(isAlarm)));
  }
  return status;
}
