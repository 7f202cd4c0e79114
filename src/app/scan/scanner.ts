import type { Recorder } from '../../console/recorder.ts';
import type { Outputs } from '../../domain/outputs.ts';
import type { Navigation } from '../../domain/records.ts';
import { deviceOfFile, type ReadOptions } from '../../sources/recording.ts';
import { loadInventory, type SiteOptions } from '../../topology/inventory.ts';
import { compileTopology } from '../../topology/pipeline.ts';
import { loadTopology } from '../../topology/topology.ts';
import type { Extract } from './extract.ts';
import { type FileResult, scanFile } from './file.ts';

/** The exports that span all recordings. */
export interface BulkOptions {
  flights?: string;
  tracks?: string;
  map?: string;
  cell?: string;
  history?: string;
}

export const hasBulk = ({ flights, tracks, map, history }: BulkOptions): boolean =>
  (flights ?? tracks ?? map ?? history) !== undefined;

/** Plain data, so that it can be handed to a thread. */
export interface ScanSettings extends SiteOptions, BulkOptions, Pick<ReadOptions, 'date' | 'mapping'> {
  topology: string;
  navigation: Navigation[];
  report?: string;
  recordings?: string[];
  /** By file, where the file's own name is not the device's. */
  devices?: Map<string, string>;
}

export interface Scanned extends FileResult {
  /** For the exports, until they have taken it. */
  extract?: Extract;
  /** For the report. */
  recorded?: ReturnType<Recorder['finish']>;
}

export type Scanner = (file: string) => Promise<Scanned>;

export async function openScanner(
  settings: ScanSettings,
  progress: (bytes: number) => void,
  observe?: (outputs: Outputs) => void,
): Promise<Scanner> {
  const topology = loadTopology(settings.topology);
  const inventory = loadInventory(topology, settings);
  const newPipeline = await compileTopology(topology);
  const { navigation, devices, date, mapping } = settings;
  const files = settings.recordings?.map((path) => ({ path, device: devices?.get(path) ?? deviceOfFile(path) }));
  const startExtraction = hasBulk(settings) ? (await import('./extract.ts')).startExtraction : undefined;
  const recording = settings.report === undefined ? undefined : await import('../../console/recorder.ts');
  return async (file) => {
    const recorder = recording && new recording.Recorder();
    const extraction = startExtraction?.(settings.tracks);
    const result = await scanFile(file, {
      pipeline: newPipeline(),
      inventory,
      navigation,
      files,
      options: { device: devices?.get(file), date, mapping, progress },
      observe(outputs) {
        observe?.(outputs);
        recorder?.observe(outputs);
        extraction?.observe(outputs);
      },
    });
    return { ...result, extract: extraction?.finish(result), recorded: recorder?.finish() };
  };
}
