import { satelliteName } from '../../domain/signals.ts';
import { gpsEpochMs } from '../../domain/time.ts';
import { decimalIn } from '../decimal.ts';

const space = 32;

/** A Fortran F or I field. Blank is 0, as in Fortran; anything else that is no number is NaN. */
export function fixedAt(line: string, start: number, width: number): number {
  const end = Math.min(start + width, line.length);
  let at = start;
  while (at < end && line.charCodeAt(at) === space) at++;
  if (at >= end) return 0;
  const value = decimalIn(line, at, end);
  return Number.isNaN(value) ? floatAt(line, start, width) : value;
}

/** A Fortran D or E field, with the same rules. */
export function floatAt(line: string, start: number, width: number): number {
  const value = Number(line.slice(start, start + width).replace(/d/i, 'e'));
  return Number.isFinite(value) ? value : Number.NaN;
}

/** `G07`, also from `G 7` and, as RINEX 2 allows for GPS, `  7`. */
export function satelliteAt(line: string, start: number): string | null {
  const system = line[start] === ' ' ? 'G' : line[start];
  const number = fixedAt(line, start + 1, 2);
  return number >= 1 && Number.isInteger(number) && 'GRECJIS'.includes(system) ? satelliteName(system, number) : null;
}

/** Seconds from the GPS epoch to a calendar time on the same scale. NaN if there is no such time. */
export function calendarS([year, month, day, hour, minute, second]: number[]): number {
  const inRange = month >= 1 && month <= 12 && day >= 1 && day <= 31 && hour <= 24 && minute <= 60 && second < 61;
  // Two-digit years run from 1980 to 2079 (RINEX 2.11, section 6.5).
  const fullYear = year >= 100 ? year : year + (year < 80 ? 2000 : 1900);
  return inRange ? (Date.UTC(fullYear, month - 1, day, hour, minute) - gpsEpochMs) / 1000 + second : Number.NaN;
}
