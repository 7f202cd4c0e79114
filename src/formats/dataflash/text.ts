import type { Reader, ReaderContext } from '../format.ts';
import { lineReader } from '../lines.ts';
import { flightLog } from './messages.ts';

/** A log has one byte to number its message types. */
const maxTypes = 256;

/** The `.log` text that ground stations make of a DataFlash log: `NAME, value, ...`, already scaled. */
export function textLogReader(context: ReaderContext): Reader {
  const log = flightLog(context);
  const types = new Map<string, { cells: number; read: () => void }>();
  let cells: string[] = [];
  let cut = false;

  function define([, , , name, , ...labels]: string[]): void {
    const columns = [name, ...labels];
    const cell = (label: string): (() => string) => {
      const index = columns.indexOf(label, 1);
      return () => cells[index] ?? '';
    };
    const read = log.bind(name, {
      has: (label) => labels.includes(label),
      text: cell,
      number(label) {
        const text = cell(label);
        return () => Number.parseFloat(text());
      },
    });
    if (read !== null && types.size < maxTypes) types.set(name, { cells: columns.length, read });
  }

  return lineReader({
    line(text: string, _lineNumber: number, complete: boolean): void {
      cells = text.split(',').map((cell) => cell.trim());
      const type = types.get(cells[0]);
      if (cells[0] === 'FMT') define(cells);
      else if (type !== undefined && cells.length >= type.cells) type.read();
      else if (type !== undefined) {
        context.reject('corrupt DataFlash message');
        cut = !complete;
      }
    },
    end: () => log.end(cut),
  });
}
