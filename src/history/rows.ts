// Lines and segments into rows. A repeat changes nothing and the order does not matter, so any replay gives the same.
import { gravityOf, utcOfLine } from '../domain/alerts.ts';
import type { Alert, Segment } from '../domain/records.ts';
import { sameTrust } from '../fusion/trust.ts';
import type { Database } from '../store/database.ts';
import { cellOf } from './grid.ts';
import { pack } from './packing.ts';
import { type Condition, dayMs, dayOf, listOf } from './tables.ts';

interface Span {
  /** Day, device, condition, column and row. */
  key: number[];
  fromMs: number;
  toMs: number;
  /** -1 for none. */
  timeErrorS: number;
}

const sameKey = 'day = ?1 AND device = ?2 AND condition = ?3 AND cell_column = ?4 AND cell_row = ?5';

/** Without a date, its timeline counts from 1970, as a segment's does. */
export function insertLine(database: Database, line: Alert, jsonOf = (whole: Alert): unknown => whole): void {
  const atMs = utcOfLine(line) ?? Math.round(1000 * line.timeS);
  const place = line.position ?? line.area;
  database.run(
    'INSERT OR IGNORE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    line.id,
    line.revision,
    atMs,
    line.timeS,
    Math.round(atMs - 1000 * (line.timeS - line.onsetS)),
    Number(line.state === 'resolved'),
    line.state === 'resolved' ? -1 : gravityOf(line),
    line.cause,
    listOf(line.devices),
    listOf([line.site ?? [], line.sites ?? []].flat()),
    place?.latitudeDeg ?? null,
    place?.longitudeDeg ?? null,
    JSON.stringify(jsonOf(line)),
  );
}

/** Spans of one key do not overlap, so only the last that starts before a new one can reach it. */
const joinSpan = `REPLACE INTO spans
  SELECT ?1, ?2, ?3, ?4, ?5, min(?6, coalesce(min(from_ms), ?6)), max(?7, coalesce(max(to_ms), ?7)),
    nullif(max(?8, coalesce(max(time_error_s), -1)), -1)
  FROM spans WHERE ${sameKey} AND from_ms <= ?7 AND to_ms >= ?6
    AND from_ms >= coalesce((SELECT max(from_ms) FROM spans WHERE ${sameKey} AND from_ms <= ?6), ?6)`;
const dropJoined = `DELETE FROM spans WHERE ${sameKey} AND from_ms > ?6 AND from_ms <= ?7`;

/** Joins it with those that it touches. */
function insertSpan(database: Database, { key, fromMs, toMs, timeErrorS }: Span): void {
  database.run(joinSpan, ...key, fromMs, toMs, timeErrorS);
  database.run(dropJoined, ...key, fromMs, toMs);
}

function conditionOf({ kind, site, trust, cause, severity, ratios }: Segment): Condition {
  const { position, time, signal } = trust;
  return { kind, site, trust: { position, time, signal }, cause, severity, detectors: Object.keys(ratios).sort() };
}

function sameCondition(one: Segment, other: Segment): boolean {
  const [own, others] = [Object.keys(one.ratios), Object.keys(other.ratios)];
  return (
    one.kind === other.kind &&
    one.site === other.site &&
    one.cause === other.cause &&
    one.severity === other.severity &&
    sameTrust(one.trust, other.trust) &&
    own.length === others.length &&
    own.every((detector, index) => detector === others[index])
  );
}

/** Call it in a transaction. */
export function insertSegments(
  database: Database,
  segments: Iterable<Segment>,
  keepsSeries = (_: Segment): boolean => true,
): void {
  const ids = new Map<string, number>();
  function idOf(table: 'devices' | 'conditions', value: unknown): number {
    const json = JSON.stringify(value);
    const id =
      ids.get(json) ??
      database.rows<{ id: number }>(`SELECT id FROM ${table} WHERE json = ?`, json)[0]?.id ??
      database.run(`INSERT INTO ${table} (json) VALUES (?)`, json);
    ids.set(json, id);
    return id;
  }

  /** By device. Its next segment is nearly always in the same condition. */
  const named = new Map<string, { segment: Segment; device: number; condition: number; detectors: string[] }>();
  function namesOf(segment: Segment): { device: number; condition: number; detectors: string[] } {
    const last = named.get(segment.device);
    if (last !== undefined && sameCondition(last.segment, segment)) return last;
    const described = conditionOf(segment);
    const [device, condition] = [idOf('devices', segment.device), idOf('conditions', described)];
    const names = { segment, device, condition, detectors: described.detectors };
    named.set(segment.device, names);
    return names;
  }

  const growing = new Map<number, Span>();
  function addSpan(device: number, span: Span): void {
    const last = growing.get(device);
    if (last?.toMs === span.fromMs && last.key.every((part, index) => part === span.key[index])) {
      last.toMs = span.toMs;
      last.timeErrorS = Math.max(last.timeErrorS, span.timeErrorS);
      return;
    }
    if (last !== undefined) insertSpan(database, last);
    growing.set(device, span);
  }

  const upsert = `INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET (to_ms, condition, time_error_s, measures) = (excluded.to_ms, excluded.condition, excluded.time_error_s, excluded.measures)
    WHERE excluded.to_ms >= to_ms`;
  for (const segment of segments) {
    const [fromMs, toMs] = [Math.round(segment.fromMs), Math.round(segment.toMs)];
    // A segment from a topic could claim any length.
    if (!(toMs >= fromMs && toMs - fromMs <= dayMs && Math.abs(fromMs) < 1e15)) continue;
    const { device, condition, detectors } = namesOf(segment);
    const cell = segment.position === null ? [-1, -1] : cellOf(segment.position);
    if (![...cell, segment.timeS].every(Number.isFinite)) continue;
    for (let day = dayOf(fromMs); day <= dayOf(Math.max(fromMs, toMs - 1)); day++) {
      addSpan(device, {
        key: [day, device, condition, ...cell],
        fromMs: Math.max(fromMs, day * dayMs),
        toMs: Math.min(toMs, (day + 1) * dayMs),
        timeErrorS: segment.timeErrorS ?? -1,
      });
    }
    if (!keepsSeries(segment)) continue;
    const key = [dayOf(fromMs), device, fromMs, Math.round(1000 * segment.timeS)];
    database.run(upsert, ...key, toMs, condition, segment.timeErrorS, pack(segment, detectors));
  }
  for (const span of growing.values()) insertSpan(database, span);
}
