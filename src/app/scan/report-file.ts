import { Recorder } from '../../console/recorder.ts';
import { reportPage } from '../../console/report-page.ts';
import { tallyOf } from '../../console/tally.ts';
import type { ReportedFile } from '../../console/views.ts';
import type { Outputs } from '../../domain/outputs.ts';
import { packageVersion } from '../../domain/package-files.ts';
import { openOutput } from '../output-file.ts';
import type { FileResult } from './file.ts';
import { isPartlyRead } from './reservations.ts';

export interface Report {
  observe(outputs: Outputs): void;
  /** What is observed from now on is of the next file. */
  endFile(): void;
  close(results: FileResult[]): Promise<void>;
}

function reportedFile(result: FileResult, recorder = new Recorder()): ReportedFile {
  const { file, problem, epochs, durationS, alerts, notes } = result;
  return {
    file,
    format: notes.format,
    problem,
    ...tallyOf(alerts),
    partlyRead: isPartlyRead(notes),
    epochs,
    durationS,
    notes: [...notes.warnings, ...[...notes.rejects].map(([reason, count]) => `skipped: ${reason} (${count})`)],
    ...recorder.finish(),
  };
}

/** Fails at once if `path` cannot be written, and leaves what is there until `close`. */
export function openReport(path: string): Report {
  const write = openOutput('the report', path);
  const recorders = [new Recorder()];
  return {
    observe: (outputs) => recorders.at(-1)?.observe(outputs),
    endFile(): void {
      recorders.push(new Recorder());
    },
    async close(results: FileResult[]): Promise<void> {
      const page = reportPage({
        version: packageVersion(),
        files: results.map((result, index) => reportedFile(result, recorders[index])),
      });
      write(page);
    },
  };
}
