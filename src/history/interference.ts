// Where devices were attacked, and where they were checked and found clean.
import { isDated } from '../domain/time.ts';
import { forges } from '../domain/votes.ts';
import type { Database } from '../store/database.ts';
import { cellsPerDeg, cornerOf } from './grid.ts';
import type { Query } from './query.ts';
import { select } from './selection.ts';
import type { Condition } from './tables.ts';
import type { Cell, CellState, InterferenceView } from './views.ts';

type Row = [
  column: number,
  row: number,
  device: number,
  condition: number,
  fromMs: number,
  toMs: number,
  lengthMs: number,
];

/** A cell is in the first of these that it has seen. */
const states: CellState[] = ['spoofing', 'jamming', 'clean', 'inconclusive'];

function stateOf({ cause, severity, trust }: Condition): CellState {
  // A vendor's flag alone proves neither an attack nor its absence.
  if (cause === null) return trust.signal === 'trusted' || trust.position === 'trusted' ? 'clean' : 'inconclusive';
  if (severity === 'info') return 'inconclusive';
  if (forges(cause)) return 'spoofing';
  return cause === 'jamming' ? 'jamming' : 'inconclusive';
}

function emptyCell(column: number, row: number): Cell {
  const { southDeg, westDeg } = cornerOf(column, row);
  return {
    southDeg,
    westDeg,
    state: 'inconclusive',
    spoofingS: 0,
    jammingS: 0,
    cleanS: 0,
    inconclusiveS: 0,
    devices: 0,
    firstSeenMs: null,
    lastSeenMs: null,
    firstAttackMs: null,
    lastAttackMs: null,
  };
}

function add(cell: Cell, state: CellState, fromMs: number, toMs: number, lengthMs: number): void {
  const longer = (seconds: number): number => Math.round(1000 * seconds + lengthMs) / 1000;
  if (state === 'clean') cell.cleanS = longer(cell.cleanS);
  else if (state === 'jamming') cell.jammingS = longer(cell.jammingS);
  else if (state === 'spoofing') cell.spoofingS = longer(cell.spoofingS);
  else cell.inconclusiveS = longer(cell.inconclusiveS);
  if (states.indexOf(state) < states.indexOf(cell.state)) cell.state = state;
  if (!isDated(fromMs)) return;
  cell.firstSeenMs = Math.min(cell.firstSeenMs ?? fromMs, fromMs);
  cell.lastSeenMs = Math.max(cell.lastSeenMs ?? 0, toMs);
  if (state !== 'spoofing' && state !== 'jamming') return;
  cell.firstAttackMs = Math.min(cell.firstAttackMs ?? fromMs, fromMs);
  cell.lastAttackMs = Math.max(cell.lastAttackMs ?? 0, toMs);
}

/** With a cause, it gives the cells that have seen that one, each with all that it has seen. */
export function interferenceOf(database: Database, query: Query): InterferenceView {
  const { conditions, where, from, to } = select(database, { ...query, cause: undefined });
  const size = Math.round((query.cellDeg ?? 0) * cellsPerDeg) || 1;
  const meanings = new Map(
    [...conditions].map(([id, condition]) => [
      id,
      {
        state: stateOf(condition),
        asked: query.cause === undefined || (condition.cause === query.cause && condition.severity !== 'info'),
      },
    ]),
  );
  const found = new Map<number, { cell: Cell; devices: number[]; asked: boolean }>();
  // Grouped only as far as the key's order goes, since sorting in SQLite takes several times as long.
  const spans = `SELECT cell_column / ${size}, cell_row / ${size}, device, condition, min(${from}), max(${to}), sum(${to} - ${from})
    FROM spans WHERE ${where} AND +cell_row >= 0 GROUP BY day, device, condition, cell_column, cell_row`;
  for (const [column, row, device, condition, fromMs, toMs, lengthMs] of database.tuples<Row>(7, spans)) {
    const { state, asked } = meanings.get(condition) as { state: CellState; asked: boolean };
    const key = row * 360 * cellsPerDeg + column;
    let entry = found.get(key);
    if (entry === undefined) {
      entry = { cell: emptyCell(column * size, row * size), devices: [], asked };
      found.set(key, entry);
    }
    add(entry.cell, state, fromMs, toMs, lengthMs);
    if (!entry.devices.includes(device)) entry.cell.devices = entry.devices.push(device);
    entry.asked ||= asked;
  }
  const cells: Cell[] = [];
  for (const key of Int32Array.from(found.keys()).sort()) {
    const entry = found.get(key);
    if (entry?.asked) cells.push(entry.cell);
  }
  return { cellDeg: size / cellsPerDeg, cells };
}
