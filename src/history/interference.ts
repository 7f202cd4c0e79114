// Where devices were attacked, and where they were checked and found clean.
import { isDated } from '../domain/time.ts';
import { forges } from '../domain/votes.ts';
import type { Database } from '../store/database.ts';
import { cellsPerDeg, cornerOf } from './grid.ts';
import type { Query } from './query.ts';
import { select } from './selection.ts';
import type { Condition } from './tables.ts';
import type { Cell, CellState, InterferenceView } from './views.ts';

/** A cell is in the first of these that it has seen. */
const states: CellState[] = ['spoofing', 'jamming', 'clean', 'inconclusive'];

function stateOf({ cause, severity, trust }: Condition): CellState {
  // A vendor's flag alone proves neither an attack nor its absence.
  if (cause === null) return trust.signal === 'trusted' || trust.position === 'trusted' ? 'clean' : 'inconclusive';
  if (severity === 'info') return 'inconclusive';
  if (forges(cause)) return 'spoofing';
  return cause === 'jamming' ? 'jamming' : 'inconclusive';
}

/** A cell's sums lie in one table: its length in each of `states`, and then these. */
const at = { worst: 4, asked: 5, firstSeenMs: 6, lastSeenMs: 7, firstAttackMs: 8, lastAttackMs: 9 };
const [first, last] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
const noSums = [0, 0, 0, 0, states.length, 0, first, last, first, last];
const attackStates = 2;
const rowCells = 360 * cellsPerDeg;

function add(sums: number[], start: number, state: number, fromMs: number, toMs: number, lengthMs: number): void {
  sums[start + state] += lengthMs;
  sums[start + at.worst] = Math.min(sums[start + at.worst], state);
  if (!isDated(fromMs)) return;
  const end = start + (state < attackStates ? at.firstAttackMs : at.firstSeenMs);
  for (let place = start + at.firstSeenMs; place <= end; place += 2) {
    sums[place] = Math.min(sums[place], fromMs);
    sums[place + 1] = Math.max(sums[place + 1], toMs);
  }
}

const ifSeen = (timeMs: number): number | null => (Number.isFinite(timeMs) ? timeMs : null);

function cellOf(sums: number[], start: number, column: number, row: number, devices: number): Cell {
  const { southDeg, westDeg } = cornerOf(column, row);
  return {
    southDeg,
    westDeg,
    state: states[sums[start + at.worst]],
    spoofingS: sums[start] / 1000,
    jammingS: sums[start + 1] / 1000,
    cleanS: sums[start + 2] / 1000,
    inconclusiveS: sums[start + 3] / 1000,
    devices,
    firstSeenMs: ifSeen(sums[start + at.firstSeenMs]),
    lastSeenMs: ifSeen(sums[start + at.lastSeenMs]),
    firstAttackMs: ifSeen(sums[start + at.firstAttackMs]),
    lastAttackMs: ifSeen(sums[start + at.lastAttackMs]),
  };
}

/** With a cause, it gives the cells that have seen that one, each with all that it has seen. */
export function interferenceOf(database: Database, query: Query): InterferenceView {
  const { conditions, where, from, to } = select(database, { ...query, cause: undefined });
  const size = Math.round((query.cellDeg ?? 0) * cellsPerDeg) || 1;
  const meanings = new Map(
    [...conditions].map(([id, condition]) => [
      id,
      {
        state: states.indexOf(stateOf(condition)),
        asked: query.cause === undefined || (condition.cause === query.cause && condition.severity !== 'info'),
      },
    ]),
  );
  // Grouped only as far as the key's order goes, since sorting in SQLite takes several times as long.
  const [keys, devices, ids, fromsMs, tosMs, lengthsMs] = database.columns<number[]>(
    6,
    `SELECT cell_row / ${size} * ${rowCells} + cell_column / ${size}, device, condition, min(${from}), max(${to}), sum(${to} - ${from})
      FROM spans WHERE ${where} AND +cell_row >= 0 GROUP BY day, device, condition, cell_column, cell_row`,
  );
  const places = new Map<number, number>();
  const sums: number[] = [];
  const seenBy: number[][] = [];
  for (let index = 0; index < keys.length; index++) {
    const { state, asked } = meanings.get(ids[index]) as { state: number; asked: boolean };
    const place = places.get(keys[index]) ?? seenBy.length;
    if (place === seenBy.length) {
      places.set(keys[index], place);
      sums.push(...noSums);
      seenBy.push([devices[index]]);
    } else if (!seenBy[place].includes(devices[index])) seenBy[place].push(devices[index]);
    add(sums, place * noSums.length, state, fromsMs[index], tosMs[index], lengthsMs[index]);
    if (asked) sums[place * noSums.length + at.asked] = 1;
  }
  const cells: Cell[] = [];
  for (const key of Int32Array.from(places.keys()).sort()) {
    const place = places.get(key) as number;
    const start = place * noSums.length;
    if (sums[start + at.asked] === 0) continue;
    cells.push(cellOf(sums, start, (key % rowCells) * size, Math.floor(key / rowCells) * size, seenBy[place].length));
  }
  return { cellDeg: size / cellsPerDeg, cells };
}
