import { parse } from 'csv-parse/sync';
import type { Reader } from '../format.ts';
import { lineReader } from '../lines.ts';
import type { Table } from './table.ts';

export interface RowHandler {
  /** `complete` is false for a last line without a line end, which may have been cut. */
  row(cells: string[], lineNumber: number, complete: boolean): void;
  end?(): void;
}

/** A spreadsheet's errors, such as #N/A and #DIV/0!, begin as a comment does. */
const commentOrEmpty = /^(#(?!N\/A|[A-Z/0]+[!?])|[\s,;|"]*$)/;

function cellsOf(line: string, delimiter: string): string[] {
  // The parser is slow to start, so it gets only the lines whose quotes matter.
  const plain = line.includes('"') ? line.replace(/"([^",;|\t]+)"|(?<![^,;|\t])""(?!")/g, '$1') : line;
  if (!plain.includes('"')) return plain.split(delimiter);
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
  const lines = lineReader({
    line(text: string, lineNumber: number, complete: boolean): void {
      if (lineNumber === table.headerLine) header = text;
      if (lineNumber <= table.headerLine || text === header || commentOrEmpty.test(text)) return;
      handler.row(cellsOf(text, table.separator), lineNumber, complete);
    },
    end: () => handler.end?.(),
  });
  if (!table.bareReturns) return lines;
  return { ...lines, push: (chunk) => lines.push(Buffer.from(chunk.map((byte) => (byte === 13 ? 10 : byte)))) };
}
