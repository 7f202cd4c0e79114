import type { Outputs } from '../domain/outputs.ts';
import type { InputRecord } from '../domain/records.ts';
import { compileTopology } from '../topology/pipeline.ts';
import { type Desk, type DeskOptions, openDesk } from './desk.ts';

/** The embedded pipeline for live records, with the desk behind it. */
export interface Monitor {
  desk: Desk;
  /** Takes stamped records. */
  process(records: InputRecord[]): Outputs;
  close(): Promise<void>;
}

export async function openMonitor(options: DeskOptions): Promise<Monitor> {
  const pipeline = (await compileTopology(options.topology))();
  const desk = await openDesk(options);
  return {
    desk,
    process(records: InputRecord[]): Outputs {
      const outputs = pipeline.process(records);
      desk.publish(outputs);
      return outputs;
    },
    close: () => desk.close(),
  };
}
