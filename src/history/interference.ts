// Where devices were attacked, and where they were checked and found clean.
import { firstDateMs } from '../domain/time.ts';
import { forges } from '../domain/votes.ts';
import type { Database } from '../store/database.ts';
import { cellsPerDeg, cornerOf } from './grid.ts';
import type { Query } from './query.ts';
import { select } from './selection.ts';
import type { Condition } from './tables.ts';
import type { Cell, CellState, InterferenceView } from './views.ts';

type Time = number | null;
/** Column, row, devices, the gravest state, the milliseconds in each state, and four times. */
type Row = [number, number, number, number, number, number, number, number, Time, Time, Time, Time];

/** A cell is in the first of these that it has seen. */
const states: CellState[] = ['spoofing', 'jamming', 'clean', 'inconclusive'];

function stateOf({ cause, severity, trust }: Condition): CellState {
  // A vendor's flag alone proves neither an attack nor its absence.
  if (cause === null) return trust.signal === 'trusted' || trust.position === 'trusted' ? 'clean' : 'inconclusive';
  if (severity === 'info') return 'inconclusive';
  if (forges(cause)) return 'spoofing';
  return cause === 'jamming' ? 'jamming' : 'inconclusive';
}

/** With a cause, it gives the cells that have seen that one, each with all that it has seen. */
export function interferenceOf(database: Database, query: Query): InterferenceView {
  const { conditions, where, from, to } = select(database, { ...query, cause: undefined });
  const size = Math.round((query.cellDeg ?? 0) * cellsPerDeg) || 1;
  const among = (wanted: (condition: Condition) => boolean): string =>
    `condition IN (${[...conditions].flatMap(([id, condition]) => (wanted(condition) ? id : [])).join()})`;
  const cases = states.map(
    (state, index) => `WHEN ${among((condition) => stateOf(condition) === state)} THEN ${index}`,
  );
  const asked = among(({ cause, severity }) => cause === query.cause && severity !== 'info');
  const spans = `SELECT cell_column / ${size} AS x, cell_row / ${size} AS y, device, CASE ${cases.join(' ')} END AS state,
      ${query.cause === undefined ? 1 : asked} AS asked, ${from} AS start_ms, ${to} AS end_ms
    FROM spans WHERE ${where} AND cell_row >= 0 LIMIT -1 OFFSET 0`;
  const lengths = states.map((_, index) => `total(end_ms - start_ms) FILTER (WHERE state = ${index})`);
  const times = ['', ' AND state < 2'].flatMap((also) =>
    ['min(start_ms)', 'max(end_ms)'].map((time) => `${time} FILTER (WHERE start_ms >= ${firstDateMs}${also})`),
  );
  const rows = database.tuples<Row>(
    12,
    `SELECT x, y, count(DISTINCT device), min(state), ${[...lengths, ...times].join()} FROM (${spans}) GROUP BY y, x HAVING max(asked)`,
  );
  const cells = rows.map((row): Cell => {
    const [x, y, devices, state, , , , , firstSeenMs, lastSeenMs, firstAttackMs, lastAttackMs] = row;
    const { southDeg, westDeg } = cornerOf(x * size, y * size);
    return {
      southDeg,
      westDeg,
      state: states[state],
      spoofingS: row[4] / 1000,
      jammingS: row[5] / 1000,
      cleanS: row[6] / 1000,
      inconclusiveS: row[7] / 1000,
      devices,
      firstSeenMs,
      lastSeenMs,
      firstAttackMs,
      lastAttackMs,
    };
  });
  return { cellDeg: size / cellsPerDeg, cells };
}
