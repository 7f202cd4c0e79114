export const secondsPerDay = 86_400;
export const secondsPerWeek = 604_800;
export const gpsEpochMs: number = Date.UTC(1980, 0, 6);
/** BeiDou time is this far behind GPS time. */
export const beidouOffsetS = 14;
/** Messages come out of order by up to this much. */
export const reorderS = 3;

/** A clock that has not been set counts from 1970 or 1980. */
const firstDateMs = Date.UTC(1990, 0);
const lastDateMs = Date.UTC(2200, 0);

export function isDated(utcMs: number | null): utcMs is number {
  return utcMs !== null && utcMs >= firstDateMs && utcMs < lastDateMs;
}

/** The value that equals `value` modulo `period` and lies nearest to `near`. */
export function unwrap(value: number, period: number, near: number): number {
  return value + period * Math.round((near - value) / period);
}

/** Whether a jump of the claimed time is a whole number of GPS week-number cycles, give or take leap seconds. */
export function isWeekRollover(jumpS: number): boolean {
  return Math.abs(jumpS) > secondsPerWeek && Math.abs(unwrap(jumpS, 1024 * secondsPerWeek, 0)) < 600;
}

/** The UTC midnights from which GPS time led UTC by one more second (IERS Bulletin C). */
const leapMidnightsMs: number[] = [
  '1981-07',
  '1982-07',
  '1983-07',
  '1985-07',
  '1988-01',
  '1990-01',
  '1991-01',
  '1992-07',
  '1993-07',
  '1994-07',
  '1996-01',
  '1997-07',
  '1999-01',
  '2006-01',
  '2009-01',
  '2012-07',
  '2015-07',
  '2017-01',
].map(Date.parse);

/** GPS minus UTC at a UTC time. */
export function leapSecondsAt(utcMs: number): number {
  let count = leapMidnightsMs.length;
  while (count > 0 && utcMs < leapMidnightsMs[count - 1]) count--;
  return count;
}

/** Seconds since the GPS epoch. Pass the leap seconds that the source claims, where it claims any. */
export function utcMsToGpsS(utcMs: number, leapSeconds: number | null = null): number {
  return (utcMs - gpsEpochMs) / 1000 + (leapSeconds ?? leapSecondsAt(utcMs));
}

export function gpsSToUtcMs(gpsS: number, leapSeconds: number | null = null): number {
  const gpsMs = gpsEpochMs + Math.round(gpsS * 1e6) / 1000;
  return gpsMs - 1000 * (leapSeconds ?? leapSecondsAt(gpsMs - 1000 * leapSecondsAt(gpsMs)));
}

const dayTexts = new Map<number, string>();
const digits = (value: number, count: number): string => String(Math.floor(value)).padStart(count, '0');

/** As `toISOString`, which takes most of the time of a large export. */
function isoOf(wholeMs: number): string {
  const ofDayMs = wholeMs - 1000 * secondsPerDay * Math.floor(wholeMs / (1000 * secondsPerDay));
  const dayMs = wholeMs - ofDayMs;
  if (dayTexts.size > 1000) dayTexts.clear();
  const day = dayTexts.get(dayMs) ?? new Date(dayMs).toISOString().slice(0, -13);
  dayTexts.set(dayMs, day);
  const [hours, minutes, seconds] = [ofDayMs / 3_600_000, (ofDayMs / 60_000) % 60, (ofDayMs / 1000) % 60];
  return `${day}${digits(hours, 2)}:${digits(minutes, 2)}:${digits(seconds, 2)}.${digits(ofDayMs % 1000, 3)}Z`;
}

/** ISO 8601 with milliseconds, or microseconds where there are any. Null for a time that no calendar holds. */
export function formatTime(utcMs: number | null): string | null {
  if (utcMs === null || !(Math.abs(utcMs) < 8.64e15)) return null;
  const totalUs = Math.round(utcMs * 1000);
  const wholeMs = Math.floor(totalUs / 1000);
  const restUs = totalUs - wholeMs * 1000;
  const text = isoOf(wholeMs);
  return restUs > 0 ? `${text.slice(0, -1)}${String(restUs).padStart(3, '0')}Z` : text;
}

/** Reads ISO 8601 to the microsecond, as UTC where it names no zone. NaN for anything else. */
export function parseTime(text: string): number {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))?)? ?(Z|[+-]\d\d:?\d\d)?$/i.exec(
    text.trim(),
  );
  if (!match) return Number.NaN;
  const [, date, time = '00:00', fraction = '0', zone = 'Z'] = match;
  // `Date` would take 30 February for a day of March.
  if (date.slice(8) > '28' && new Date(date).getUTCDate() !== Number(date.slice(8))) return Number.NaN;
  return Date.parse(`${date}T${time}${zone.toUpperCase()}`) + Math.round(Number(`0.${fraction}`) * 1e6) / 1000;
}
