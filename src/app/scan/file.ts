import { FixwatchError } from '../../domain/errors.ts';
import type { Outputs } from '../../domain/outputs.ts';
import type { Alert, InputRecord, Navigation } from '../../domain/records.ts';
import { hasFixOrSignals } from '../../domain/signals.ts';
import { peerForwarder } from '../../site/peer-epochs.ts';
import { NavigationFeed } from '../../sources/navigation-feed.ts';
import { type NamedFile, withPeerFiles } from '../../sources/peer-files.ts';
import {
  deviceOfFile,
  newReadNotes,
  type ReadNotes,
  type ReadOptions,
  readRecording,
} from '../../sources/recording.ts';
import { Stamper } from '../../sources/stamper.ts';
import type { Inventory } from '../../topology/inventory.ts';
import type { Pipeline } from '../../topology/pipeline.ts';
import { Coverage } from './reservations.ts';

export interface FileResult {
  file: string;
  alerts: Alert[];
  notes: ReadNotes;
  /** Why the file cannot be called clean. */
  problem: string | null;
  devices: string[];
  epochs: number;
  durationS: number;
  /** Time without data, summed over the devices that have enough of it to matter. */
  gapsS: number;
  /** Some receiver stood still throughout, and is not declared fixed. */
  looksFixed: boolean;
  /** The detectors that could judge some of it. */
  judges: Set<string>;
}

export interface FileScan {
  pipeline: Pipeline;
  inventory: Inventory;
  navigation: Navigation[];
  /** All recordings of the scan. */
  files?: NamedFile[];
  options: ReadOptions;
  observe?(outputs: Outputs): void;
}

function takeIn(result: FileResult, coverages: Map<string, Coverage>, { judged, alerts }: Outputs): void {
  result.alerts.push(...alerts);
  for (const { frame, ballots } of judged) {
    const coverage = coverages.get(frame.device) ?? new Coverage();
    coverages.set(frame.device, coverage);
    coverage.take(frame);
    result.durationS = Math.max(result.durationS, frame.timeS);
    const hasData = hasFixOrSignals(frame.epoch) || (frame.epoch !== null && frame.clockOffsets.length > 0);
    if (hasData) result.epochs++;
    for (const { detector, votes, failure } of ballots) {
      if (failure !== null) result.notes.warnings.add(`the detector ${detector} failed: ${failure}`);
      if (hasData && detector !== 'link' && votes.some((vote) => vote.abstains === null)) result.judges.add(detector);
    }
  }
}

/** Runs one recording through its own pipeline. */
export async function scanFile(
  file: string,
  { pipeline, inventory, navigation, files = [], options, observe }: FileScan,
): Promise<FileResult> {
  const notes = newReadNotes();
  const result: FileResult = {
    file,
    alerts: [],
    notes,
    problem: null,
    devices: [],
    epochs: 0,
    durationS: 0,
    gapsS: 0,
    looksFixed: false,
    judges: new Set(),
  };
  const stamper = new Stamper('', inventory.siteOf);
  const feed = new NavigationFeed(navigation);
  const forward = peerForwarder(inventory.antennaOf);
  const coverages = new Map<string, Coverage>();
  let unjudged = 0;
  function run(records: InputRecord[]): void {
    const outputs = pipeline.process(records);
    takeIn(result, coverages, outputs);
    for (const { epoch } of records) if (epoch !== null) unjudged++;
    for (const { frame } of outputs.judged) if (frame.epoch !== null) unjudged--;
    observe?.(outputs);
  }
  try {
    const device = options.device ?? deviceOfFile(file);
    for await (const batch of withPeerFiles(readRecording(file, options, notes), device, files, inventory, options)) {
      const records: InputRecord[] = [];
      for (const record of feed.serve(batch)) {
        records.push(stamper.stamp(record));
        // The peers in the same file. For any other, a record before its first frame is dropped.
        records.push(...forward(record, inventory.peersOf(record.device)));
      }
      run(records);
    }
  } catch (error) {
    if (!(error instanceof FixwatchError)) throw error;
    result.problem = error.message;
  }
  run(stamper.end());
  result.devices = stamper.devices;
  for (const { gapsS, looksFixed } of coverages.values()) {
    result.gapsS += gapsS;
    result.looksFixed ||= looksFixed;
  }
  if (unjudged > 0) notes.rejects.set('repeated or late epoch', unjudged);
  if (result.epochs === 0)
    result.problem ??= `no GNSS fixes or signals in this ${notes.format} file; \`fixwatch doctor\` says what it holds`;
  if (result.judges.size === 0) result.problem ??= 'no detector could judge it; `fixwatch doctor` says what is missing';
  return result;
}
