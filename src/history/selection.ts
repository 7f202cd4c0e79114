// The part of `spans` or `series` that a query asks for.
import type { Database } from '../store/database.ts';
import { cellOf } from './grid.ts';
import { inBox, periodOf, type Query } from './query.ts';
import { type Condition, dayOf, daysWithSpans, dictionaryOf } from './tables.ts';

export interface Selection {
  devices: Map<number, string>;
  conditions: Map<number, Condition>;
  /** SQL, with nothing in it but numbers. */
  where: string;
  /** SQL for a row's ends, within the period. */
  from: string;
  to: string;
}

function idsOf<Value>(dictionary: Map<number, Value>, wanted: (value: Value) => boolean): string {
  return [...dictionary].flatMap(([id, value]) => (wanted(value) ? id : [])).join();
}

/** `series` has no cells, so the place must be left out for it. */
export function select(database: Database, query: Query): Selection {
  const { device, site, cause, bbox } = query;
  const devices = dictionaryOf<string>(database, 'devices');
  const conditions = dictionaryOf<Condition>(database, 'conditions');
  const [fromMs, toMs] = periodOf(query).map(Math.round);
  // A segment may begin on the day before. With the days listed, one device's rows take a seek for each.
  const days = `${daysWithSpans} AND day BETWEEN ${dayOf(fromMs) - 1} AND ${dayOf(toMs)}`;
  const tests = [`day IN (${days})`, `from_ms < ${toMs}`, `(to_ms > ${fromMs} OR from_ms = ${fromMs})`];
  if (device !== undefined) tests.push(`device IN (${idsOf(devices, (name) => name === device)})`);
  if (site !== undefined) tests.push(`+condition IN (${idsOf(conditions, (condition) => condition.site === site)})`);
  if (cause !== undefined) tests.push(`+condition IN (${idsOf(conditions, (condition) => condition.cause === cause)})`);
  if (bbox !== undefined) {
    const [longitudeDeg, latitudeDeg, eastDeg, northDeg] = bbox;
    const corners = [cellOf({ longitudeDeg, latitudeDeg }), cellOf({ longitudeDeg: eastDeg, latitudeDeg: northDeg })];
    tests.push(inBox([...corners[0], ...corners[1]], 'cell_column', 'cell_row'));
  }
  return {
    devices,
    conditions,
    where: tests.join(' AND '),
    from: `max(from_ms, ${fromMs})`,
    to: `min(to_ms, ${toMs})`,
  };
}
