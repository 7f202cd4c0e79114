// One row for each flight of each device of each recording, whether or not anything happened.
import { isAlarm } from '../../domain/alerts.ts';
import type { Span } from '../../domain/gaps.ts';
import type { Alert, Aspect } from '../../domain/records.ts';
import { formatTime, isDated } from '../../domain/time.ts';
import { causeName } from '../../domain/votes.ts';
import { csvOf, rounded, type Value } from '../../export/text.ts';
import type { FileResult } from './file.ts';
import type { Flight, FlightLog } from './flight-log.ts';
import { reservationsOf } from './reservations.ts';

const columns = [
  ...['file', 'device', 'flight', 'kind', 'format', 'start', 'end', 'duration_s', 'latitude_deg', 'longitude_deg'],
  ...['verdict', 'causes', 'alarms', 'first_alarm', 'first_alarm_s', 'worst_position_error_m', 'worst_time_error_s'],
  ...['position_unchecked_percent', 'time_unchecked_percent', 'checked_by', 'not_checked', 'problem'],
] as const;

export type FlightRow = Record<(typeof columns)[number], Value | string[]>;

/** Such a check may have missed the attack. */
const seldomShare = 0.5;

function checksOf({ detectors }: FlightLog, { summary }: Flight): { checked: string[]; unchecked: string[] } {
  const [checked, unchecked]: string[][] = [[], []];
  for (const name of detectors.filter((detector) => detector !== 'link')) {
    const tallies = [...summary.checks.values()].filter(({ detector }) => detector === name);
    const judged = Math.max(0, ...tallies.map((tally) => tally.judged));
    if (judged > 0) checked.push(name);
    if (judged > 0 && judged >= seldomShare * summary.epochs) continue;
    const [commonest] = tallies.flatMap(({ abstentions }) => [...abstentions]).sort((one, other) => other[1] - one[1]);
    const share = judged > 0 ? ` for ${Math.floor(100 - (100 * judged) / summary.epochs)}% of the epochs` : '';
    unchecked.push(`${name}${share}${commonest ? ` (${commonest[0]})` : ''}`);
  }
  return { checked, unchecked };
}

/** A gap between two segments is unchecked too, unless it is the date that has become known. */
function uncheckedPercent({ segments }: FlightLog, [fromS, toS]: Span, aspect: Aspect): number | null {
  let uncheckedS = 0;
  for (const [index, { trust, timeS, fromMs, toMs }] of segments.entries()) {
    const next = segments.at(index + 1);
    const lengthFrom = (startS: number): number =>
      Math.max(0, Math.min(next?.timeS ?? toS, toS) - Math.max(startS, fromS));
    if (trust[aspect] === 'unknown') uncheckedS += lengthFrom(timeS);
    else if (next && next.fromMs !== toMs && isDated(next.fromMs) === isDated(toMs))
      uncheckedS += lengthFrom(timeS + (toMs - fromMs) / 1000);
  }
  return toS > fromS ? rounded((100 * uncheckedS) / (toS - fromS), 1) : null;
}

/** An alert that is open at take-off belongs to that flight too. */
function linesOf({ lines }: FlightLog, [fromS, toS]: Span): Alert[] {
  const before = lines.findLast(({ timeS }) => timeS < fromS);
  const within = lines.filter(({ timeS }) => timeS >= fromS && timeS < toS);
  return before?.state === 'firing' ? [{ ...before, timeS: fromS }, ...within] : within;
}

function worstOf(lines: Alert[], error: 'peakPositionErrorM' | 'peakTimeErrorS'): number | null {
  const worst = lines.reduce((most, line) => Math.max(most, line[error] ?? -1), -1);
  return worst < 0 ? null : Number(worst.toPrecision(4));
}

function emptyRow({ file, notes, problem }: FileResult): FlightRow {
  const nothing = Object.fromEntries(columns.map((column) => [column, null])) as FlightRow;
  const lists = { causes: [], checked_by: [], not_checked: [] };
  return { ...nothing, ...lists, file, format: notes.format, verdict: 'not-judged', problem };
}

function rowOf(result: FileResult, log: FlightLog, index: number): FlightRow {
  const { device, kind, status } = log;
  const [flight, next] = [log.flights[index], log.flights.at(index + 1)];
  const [fromS, toS] = [flight.fromS, next?.fromS ?? flight.summary.durationS];
  const lines = linesOf(log, [fromS, next?.fromS ?? Number.POSITIVE_INFINITY]);
  const warnings = lines.filter(({ state, severity }) => state === 'firing' && severity !== 'info');
  const alarms = warnings.filter(isAlarm);
  const { checked, unchecked } = checksOf(log, flight);
  const reservations = reservationsOf(result.notes, flight.coverage.gapsS);
  const [start, end] = log.dated([{ timeS: fromS }, { timeS: toS }]);
  const placed = log.segments.filter(({ position }) => position !== null);
  const place = (placed.findLast(({ timeS }) => timeS <= fromS) ?? placed.at(0))?.position;
  const judged = result.problem === null && checked.length > 0;
  const quietVerdict = warnings.length > 0 ? 'warning' : reservations.length > 0 ? 'incomplete' : 'clean';
  const withOpen = status?.alert && !next ? [...lines, status.alert] : lines;
  return {
    ...emptyRow(result),
    device,
    flight: index + 1,
    kind,
    start: formatTime(start.utcMs),
    end: formatTime(end.utcMs),
    duration_s: rounded(toS - fromS, 1),
    latitude_deg: rounded(place?.latitudeDeg ?? null, 6),
    longitude_deg: rounded(place?.longitudeDeg ?? null, 6),
    verdict: alarms.length > 0 ? 'alarm' : judged ? quietVerdict : 'not-judged',
    causes: [...new Set(warnings.map(({ cause }) => causeName(cause)))],
    alarms: new Set(alarms.map(({ id }) => id)).size,
    first_alarm: formatTime(log.dated(alarms)[0]?.utcMs ?? null),
    first_alarm_s: alarms.length > 0 ? rounded(alarms[0].timeS - fromS, 1) : null,
    worst_position_error_m: worstOf(withOpen, 'peakPositionErrorM'),
    worst_time_error_s: worstOf(withOpen, 'peakTimeErrorS'),
    position_unchecked_percent: uncheckedPercent(log, [fromS, toS], 'position'),
    time_unchecked_percent: uncheckedPercent(log, [fromS, toS], 'time'),
    checked_by: checked,
    not_checked: unchecked,
    problem: result.problem ?? (reservations.join(', ') || null),
  };
}

export function flightRowsOf(result: FileResult, logs: FlightLog[]): FlightRow[] {
  if (logs.length === 0) return [emptyRow(result)];
  return logs.flatMap((log) => log.flights.map((_, index) => rowOf(result, log, index)));
}

export function flightsCsv(rows: FlightRow[]): string {
  const flat = (value: Value | string[]): Value => (Array.isArray(value) ? value.join(' | ') : value);
  return csvOf(
    columns,
    rows.map((row) => Object.fromEntries(columns.map((column) => [column, flat(row[column])]))),
  );
}

export function flightsJson(rows: FlightRow[]): string {
  return `[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]\n`;
}
