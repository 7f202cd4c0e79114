import type { DetectorDefinition } from '../detectors/detector.ts';
import { dropImpossibleValues } from '../domain/bounds.ts';
import type { Outputs } from '../domain/outputs.ts';
import type { InputRecord } from '../domain/records.ts';
import { Stamper } from '../sources/stamper.ts';
import { loadInventory } from '../topology/inventory.ts';
import { compileTopology } from '../topology/pipeline.ts';
import { loadTopology } from '../topology/topology.ts';

export { type Check, defineCheck } from '../detectors/check.ts';
export { type Detector, type DetectorDefinition, defineDetector } from '../detectors/detector.ts';
export { alertJson, isAlarm } from '../domain/alerts.ts';
export { type ErrorCode, FixwatchError } from '../domain/errors.ts';
export type { Judged, Outputs } from '../domain/outputs.ts';
export type * from '../domain/records.ts';
export { normalize, pca, type Rows, type Scaling, window } from '../features/preprocessing.ts';
export { recordFromJson } from '../formats/jsonl/reader.ts';
export { readSources, type SourceOptions } from '../sources/live/read-sources.ts';
export { type ReadOptions, readRecording } from '../sources/recording.ts';

export interface WatcherOptions {
  /** The name of a shipped topology, or the path of a YAML file. */
  topology?: string;
  /** The path of a YAML file with the sites, surveyed positions and tolerances of devices. */
  inventory?: string;
  /** The antennas do not move. */
  fixed?: boolean;
  /** Detectors of your own. A topology with `only` must name them too. */
  detectors?: DetectorDefinition[];
}

export interface Watcher {
  /** Takes the next records of any devices, in order per device, and gives what they cause. */
  push(records: Iterable<InputRecord>): Outputs;
  /** Judges what is left at the end of a recording. */
  end(): Outputs;
}

/** Runs a topology's detectors and fusion in this process. It opens no source, sink or port. */
export async function createWatcher(options: WatcherOptions = {}): Promise<Watcher> {
  const topology = loadTopology(options.topology, options.detectors);
  const stamper = new Stamper('', loadInventory(topology, options).siteOf);
  const pipeline = (await compileTopology(topology))();
  return {
    push(records: Iterable<InputRecord>): Outputs {
      const stamped = Array.from(records, (record) => stamper.stamp({ ...record }));
      for (const record of stamped) dropImpossibleValues(record);
      return pipeline.process(stamped);
    },
    end: () => pipeline.process(stamper.end()),
  };
}
