import type { Outputs } from '../domain/outputs.ts';
import type { Navigation } from '../domain/records.ts';
import type { ReadOptions } from '../sources/recording.ts';
import { loadInventory, type SiteOptions } from '../topology/inventory.ts';
import { compileTopology } from '../topology/pipeline.ts';
import { loadTopology } from '../topology/topology.ts';
import { type FileResult, scanFile } from './scan-file.ts';

/** Plain data, so that it can be handed to a thread. */
export interface ScanSettings extends SiteOptions, Pick<ReadOptions, 'date' | 'mapping'> {
  topology: string;
  navigation: Navigation[];
}

export type Scanner = (file: string) => Promise<FileResult>;

export async function openScanner(
  settings: ScanSettings,
  progress: (bytes: number) => void,
  observe?: (outputs: Outputs) => void,
): Promise<Scanner> {
  const topology = loadTopology(settings.topology);
  const inventory = loadInventory(topology, settings);
  const newPipeline = await compileTopology(topology);
  const { navigation, date, mapping } = settings;
  return (file) =>
    scanFile(file, { pipeline: newPipeline(), inventory, navigation, options: { date, mapping, progress }, observe });
}
