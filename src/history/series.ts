// One device's measures over a period, thinned for a plot.
import { epochMerges, highest, latest, type Merge } from '../domain/epoch-measures.ts';
import { aspects } from '../sinks/fleet.ts';
import { type Series, trustOrder } from '../sinks/history.ts';
import type { Database } from '../store/database.ts';
import { narrowMeasures, packedBytes, unpacked, wideMeasures } from './packing.ts';
import type { Query } from './query.ts';
import { select } from './selection.ts';
import type { Condition } from './tables.ts';
import type { SeriesView } from './views.ts';

type Row = [fromMs: number, toMs: number, condition: number];

const measures = [...wideMeasures, ...narrowMeasures];
const merges: Record<string, Merge> = { ...epochMerges, timeErrorS: highest, protectionS: highest };
const measureMerges = measures.map((name) => merges[name] ?? latest);

/** The query names a device. */
export function seriesOfDevice(database: Database, query: Query): SeriesView {
  const { conditions, where } = select(database, { ...query, bbox: undefined });
  const [{ firstMs, lastMs }] = database.rows<{ firstMs: number; lastMs: number }>(
    `SELECT min(from_ms) AS firstMs, max(from_ms) AS lastMs FROM series WHERE ${where}`,
  );
  const stepMs = (lastMs - firstMs + 1) / (query.points ?? 600);
  // One row for each day, since fetching a row costs more than all that is done with it.
  const days = database.rows<{ rows: string; measures: ArrayBuffer }>(
    `SELECT json_group_array(json_array(from_ms, to_ms, condition)) AS rows, CAST(group_concat(measures, '') AS BLOB) AS measures
      FROM series WHERE ${where} GROUP BY day`,
  );

  const timesS: number[] = [];
  const columns = measures.map((): number[] => []);
  const levels = aspects.map((): number[] => []);
  const ratios = new Map<string, number[]>();
  function put(column: number[], merge: Merge, value: number): void {
    while (column.length < timesS.length) column.push(Number.NaN);
    column[timesS.length - 1] = merge(column[timesS.length - 1], value);
  }
  let [step, reachedMs] = [-1, Number.NaN];
  for (const day of days) {
    const bytes = new DataView(day.measures);
    let start = 0;
    for (const [fromMs, toMs, id] of JSON.parse(day.rows) as Row[]) {
      const { trust, detectors } = conditions.get(id) as Condition;
      if (fromMs - reachedMs > stepMs) timesS.push(reachedMs / 1000 + 0.001);
      const rowStep = Math.floor((fromMs - firstMs) / stepMs);
      if (rowStep !== step) timesS.push(fromMs / 1000);
      [step, reachedMs] = [rowStep, highest(reachedMs, toMs)];
      for (let index = 0; index < measures.length; index++)
        put(columns[index], measureMerges[index], unpacked(bytes, start, index));
      for (let index = 0; index < aspects.length; index++)
        put(levels[index], highest, trustOrder.indexOf(trust[aspects[index]]));
      for (let index = 0; index < detectors.length; index++) {
        if (!ratios.has(detectors[index])) ratios.set(detectors[index], []);
        put(ratios.get(detectors[index]) as number[], highest, unpacked(bytes, start, measures.length + index));
      }
      start += packedBytes(detectors.length);
    }
  }
  const shown = (column: number[], digits: number): Series =>
    timesS.map((_, row) => (Number.isFinite(column[row]) ? Number(column[row].toPrecision(digits)) : null));
  return {
    timeS: timesS,
    ...Object.fromEntries(
      measures.map((name, index) => [name, shown(columns[index], index < wideMeasures.length ? 10 : 6)]),
    ),
    ...Object.fromEntries(aspects.map((name, index) => [name, shown(levels[index], 1)])),
    ratios: [...ratios].map(([detector, column]) => [detector, shown(column, 3)]),
  } as SeriesView;
}
