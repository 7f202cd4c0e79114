import { parse } from 'csv-parse/sync';
import type { Reader } from '../format.ts';
import { lineReader } from '../lines.ts';
import type { Table } from './table.ts';

export interface RowHandler {
  /** `complete` is false for a last line without a line end, which may have been cut. */
  row(cells: string[], lineNumber: number, complete: boolean): void;
  end?(): void;
}

function cellsOf(line: string, delimiter: string): string[] {
  if (!line.includes('"')) return line.split(delimiter);
  try {
    return parse(line, { delimiter, relax_quotes: true, ltrim: delimiter !== '\t' })[0] ?? [];
  } catch {
    // A quote that stays open must not swallow the rows after it.
    return line.split(delimiter);
  }
}

/** Reads the rows below the header, one per line. It passes over empty rows, comments and repeats of the header. */
export function rowReader(table: Table, handler: RowHandler): Reader {
  let header = '';
  return lineReader({
    line(text: string, lineNumber: number, complete: boolean): void {
      if (lineNumber === table.headerLine) header = text;
      if (lineNumber <= table.headerLine || text === header || /^(#|[\s,;|"]*$)/.test(text)) return;
      handler.row(cellsOf(text, table.separator), lineNumber, complete);
    },
    end: () => handler.end?.(),
  });
}
