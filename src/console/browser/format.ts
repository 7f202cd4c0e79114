import { spellDuration } from '../../detectors/wording.ts';
import { calendarOf, type Instant, isUtc, spellTimeOfDay } from '../../domain/event-time.ts';
import type { TimeAxis } from '../views.ts';

/** Never with an exponent. */
export function number(value: number): string {
  return value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** In the multiple of `unit` that suits it. JSON has turned an infinite value into null. */
export function quantity(value: number | null, unit: string): string {
  if (value === null) return '∞';
  if ((unit === 's' || unit === 's/s') && value !== 0)
    return `${value < 0 ? '-' : ''}${spellDuration(value)}${unit.slice(1)}`;
  if (unit === 'm' && Math.abs(value) >= 1000) return `${number(value / 1000)} km`;
  return `${number(value)} ${unit === 'ratio' ? '' : unit}`.trim();
}

/** A statistic over its threshold. It is rounded down, so that it reads 1 only once it has crossed. */
export function ratio(value: number): string {
  return `${value > 999 ? '>999' : number(Math.floor(100 * Math.max(0, value)) / 100)}×`;
}

export function coordinates(latitudeDeg: number, longitudeDeg: number, digits = 4): string {
  return `${latitudeDeg.toFixed(digits)}, ${longitudeDeg.toFixed(digits)}`;
}

export function utcInstant(timeMs: number): Instant {
  return { clock: 'arrival', atS: timeMs / 1000 };
}

export function instantOn({ clock, offsets }: TimeAxis, timeS: number): Instant {
  const [, offsetS = 0] = offsets.findLast(([fromS]) => fromS <= timeS) ?? offsets[0] ?? [];
  return { clock, atS: timeS + offsetS };
}

export function timeOn(axis: TimeAxis, timeS: number): string {
  return spellTimeOfDay(instantOn(axis, timeS));
}

/** The least of 1, 2 and 5 times a power of ten that is not below `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** The multiples of `step` from `from` to `to`. */
export function multiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.max(0, Math.floor(to / step) - first + 1) }, (_, index) => (first + index) * step);
}

const dayS = 86_400;
const clockStepsS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/** At most about `count` round times on the device's timeline, with their labels. */
export function timeTicks(axis: TimeAxis, fromS: number, toS: number, count: number): [number, string][] {
  const leastS = Math.max(1, (toS - fromS) / count);
  const start = instantOn(axis, fromS);
  const stepS = isUtc(start)
    ? (clockStepsS.find((step) => step >= leastS) ?? dayS * Math.max(1, roundStep(leastS / dayS)))
    : roundStep(leastS);
  return multiples(stepS, start.atS, start.atS + toS - fromS).map((atS) => {
    const timeS = atS - start.atS + fromS;
    const instant = instantOn(axis, timeS);
    const [date, time] = calendarOf(instant) ?? [];
    if (date === undefined || time === undefined) return [timeS, `${Math.round(instant.atS)} s`];
    if (stepS >= dayS || (stepS >= 3600 && time === '00:00:00')) return [timeS, date.slice(-5)];
    return [timeS, stepS >= 60 ? time.slice(0, 5) : time];
  });
}
