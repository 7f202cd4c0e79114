// Questions about trust and coverage.
import { isDated } from '../domain/time.ts';
import { sameTrust } from '../fusion/trust.ts';
import { aspects } from '../sinks/fleet.ts';
import type { Database } from '../store/database.ts';
import type { Query } from './query.ts';
import { type Selection, select } from './selection.ts';
import type { Condition } from './tables.ts';
import type { DeviceTrust, TrustSeconds, TrustSpan, TrustView } from './views.ts';

type Total = [device: number, condition: number, lengthMs: number, fromMs: number, toMs: number];

const byName = new Intl.Collator('en', { numeric: true }).compare;

function spansOf(database: Database, { conditions, where, from, to }: Selection): TrustSpan[] {
  const spans: TrustSpan[] = [];
  const rows = database.tuples<number[]>(
    3,
    `SELECT ${from}, ${to}, condition FROM spans WHERE ${where} AND to_ms > from_ms`,
  );
  for (const [fromMs, toMs, id] of rows.sort((one, other) => one[0] - other[0])) {
    const { trust, cause, severity } = conditions.get(id) as Condition;
    const last = spans.at(-1);
    if (
      last &&
      last.toMs >= fromMs &&
      sameTrust(last.trust, trust) &&
      last.cause === cause &&
      last.severity === severity
    )
      last.toMs = Math.max(last.toMs, toMs);
    else spans.push({ fromMs, toMs, trust, cause, severity });
  }
  return spans;
}

/** `totals` has the latest last. */
function trustOfDevice(device: string, totals: [Condition, number][], periodMs: number): DeviceTrust {
  const sumMs = (wanted: (condition: Condition) => boolean): number =>
    totals.reduce((sum, [condition, lengthMs]) => sum + (wanted(condition) ? lengthMs : 0), 0);
  const seconds = aspects.map((aspect): [string, TrustSeconds] => {
    const [trustedMs, suspectMs, untrustedMs] = ['trusted', 'suspect', 'untrusted'].map((level) =>
      sumMs(({ trust }) => trust[aspect] === level),
    );
    const unchecked = Math.max(0, periodMs - trustedMs - suspectMs - untrustedMs) / 1000;
    return [aspect, { trusted: trustedMs / 1000, suspect: suspectMs / 1000, untrusted: untrustedMs / 1000, unchecked }];
  });
  const detectors = [...new Set(totals.flatMap(([condition]) => condition.detectors))].sort();
  const coverage = detectors.map((name) => [name, sumMs((condition) => condition.detectors.includes(name)) / 1000]);
  const [{ kind, site }] = totals[totals.length - 1];
  return {
    device,
    kind,
    site,
    seconds: Object.fromEntries(seconds) as DeviceTrust['seconds'],
    coverage: Object.fromEntries(coverage),
  };
}

export function trustOf(database: Database, query: Query): TrustView {
  const selection = select(database, query);
  const { devices, conditions, where, from, to } = selection;
  const totals = database
    .tuples<Total>(
      5,
      `SELECT device, condition, sum(${to} - ${from}), min(${from}), max(${to}) FROM spans WHERE ${where} GROUP BY day, device, condition`,
    )
    .filter(([, , , startMs]) => isDated(startMs))
    .sort((one, other) => one[4] - other[4]);
  if (totals.length === 0)
    return { fromMs: query.fromMs ?? null, toMs: query.toMs ?? null, devices: [], spans: [], more: false };
  const lastMs = totals[totals.length - 1][4];
  const fromMs = query.fromMs ?? totals.reduce((first, total) => Math.min(first, total[3]), lastMs);
  const toMs = Math.max(lastMs, Math.min(query.toMs ?? lastMs, Date.now()));

  const byDevice = new Map<number, Map<number, number>>();
  for (const [device, condition, lengthMs] of totals) {
    const lengthsMs = byDevice.get(device) ?? new Map<number, number>();
    const sumMs = (lengthsMs.get(condition) ?? 0) + lengthMs;
    lengthsMs.delete(condition);
    byDevice.set(device, lengthsMs.set(condition, sumMs));
  }
  const rows = [...byDevice].map(([device, lengthsMs]) =>
    trustOfDevice(
      devices.get(device) as string,
      [...lengthsMs].map(([condition, lengthMs]) => [conditions.get(condition) as Condition, lengthMs]),
      toMs - fromMs,
    ),
  );
  const spans = query.device === undefined ? [] : spansOf(database, selection).filter((span) => isDated(span.fromMs));
  const { offset = 0, limit = spans.length } = query;
  return {
    fromMs,
    toMs,
    devices: rows.sort((one, other) => byName(one.device, other.device)),
    spans: spans.slice(offset, offset + limit),
    more: spans.length > offset + limit,
  };
}

/** By device. A span that the period cuts is looked up in its series, while that is kept. */
export function worstTimeErrorsOf(database: Database, query: Query): Map<string, number> {
  const { devices, where, from, to } = select(database, query);
  const within = `SELECT max(coalesce(time_error_s, -1)) FROM series AS part
    WHERE part.day = spans.day AND part.device = spans.device AND part.condition = spans.condition
      AND part.to_ms > start_ms AND part.from_ms < end_ms`;
  const worst = `SELECT device,
      max(CASE WHEN start_ms = from_ms AND end_ms = to_ms THEN time_error_s ELSE coalesce((${within}), time_error_s) END) AS error
    FROM (SELECT *, ${from} AS start_ms, ${to} AS end_ms FROM spans WHERE ${where} AND time_error_s IS NOT NULL) AS spans
    GROUP BY device HAVING error >= 0`;
  return new Map(
    database
      .rows<{ device: number; error: number }>(worst)
      .map((row) => [devices.get(row.device) as string, row.error]),
  );
}
