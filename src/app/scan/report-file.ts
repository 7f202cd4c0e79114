import { Recorder } from '../../console/recorder.ts';
import { reportPage } from '../../console/report-page.ts';
import { tallyOf } from '../../console/tally.ts';
import type { ReportedFile } from '../../console/views.ts';
import { packageVersion } from '../../domain/package-files.ts';
import { openOutput } from '../output-file.ts';
import { isPartlyRead } from './reservations.ts';
import type { Scanned } from './scanner.ts';

function reportedFile(result: Scanned): ReportedFile {
  const { file, problem, epochs, durationS, alerts, notes, recorded = new Recorder().finish() } = result;
  return {
    file,
    format: notes.format,
    problem,
    ...tallyOf(alerts),
    partlyRead: isPartlyRead(notes),
    epochs,
    durationS,
    notes: [...notes.warnings, ...[...notes.rejects].map(([reason, count]) => `skipped: ${reason} (${count})`)],
    ...recorded,
  };
}

/** Fails at once if `path` cannot be written, and leaves what is there until the result is called. */
export function openReport(path: string): (results: Scanned[]) => void {
  const write = openOutput('the report', path);
  return (results) => write(reportPage({ version: packageVersion(), files: results.map(reportedFile) }));
}
