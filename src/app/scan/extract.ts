// The part of the exports that is done where a recording is scanned, which may be another thread.
import type { Outputs } from '../../domain/outputs.ts';
import type { Alert, Segment } from '../../domain/records.ts';
import { clocksOf } from '../../fusion/correlation/incident.ts';
import { closedWithoutRecovery } from '../../runtime/open-alerts.ts';
import type { FileResult } from './file.ts';
import { FlightLog } from './flight-log.ts';
import { type FlightRow, flightRowsOf } from './flight-rows.ts';
import { type TrackTexts, tracksFormatOf, trackTextsOf } from './tracks-file.ts';

/** Plain data. */
export interface Extract {
  rows: FlightRow[];
  segments: Segment[];
  /** An alert that the recording leaves open would otherwise be part of every later period. */
  closingLines: Alert[];
  texts: TrackTexts | null;
}

function closingLineOf({ status }: FlightLog): Alert[] {
  if (!status?.alert) return [];
  return [closedWithoutRecovery({ ...status.alert, ...clocksOf(status) }, `The recording of ${status.device} ends`)];
}

/** `tracks` is the file that they go to. */
export function startExtraction(tracks: string | undefined): {
  observe(outputs: Outputs): void;
  finish(result: FileResult): Extract;
} {
  const byDevice = new Map<string, FlightLog>();
  return {
    observe: (outputs) => FlightLog.observe(byDevice, outputs, tracks !== undefined),
    finish(result): Extract {
      const logs = [...byDevice.values()];
      return {
        rows: flightRowsOf(result, logs),
        segments: logs.flatMap(({ segments }) => segments),
        closingLines: logs.flatMap(closingLineOf),
        texts: tracks === undefined ? null : trackTextsOf(tracksFormatOf(tracks), result.file, logs),
      };
    },
  };
}
