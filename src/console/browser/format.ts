/** Turns a device's timeline into the clock that a reader knows. */
export interface TimeAxis {
  offsetS: number;
  /** `timeS + offsetS` counts from 1970, and not from a start. */
  utc: boolean;
  label: string;
}

export function number(value: number): string {
  if (value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e7)) return value.toExponential(1);
  return value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

const scales: Record<string, [factor: number, unit: string][]> = {
  s: [
    [1e-9, 'ns'],
    [1e-6, 'µs'],
    [1e-3, 'ms'],
    [1, 's'],
  ],
  's/s': [
    [1e-9, 'ns/s'],
    [1e-6, 'µs/s'],
    [1e-3, 'ms/s'],
    [1, 's/s'],
  ],
  m: [
    [1, 'm'],
    [1000, 'km'],
  ],
};

/** The multiple of `unit` that suits values up to `largest`. */
export function scaleFor(largest: number, unit: string): [factor: number, unit: string] {
  const choices = Object.hasOwn(scales, unit) ? scales[unit] : [];
  return choices.findLast(([factor]) => Math.abs(largest) >= factor) ?? choices[0] ?? [1, unit];
}

/** JSON has turned an infinite value into null. */
export function quantity(value: number | null, unit: string): string {
  if (value === null) return '∞';
  const [factor, scaled] = value === 0 ? [1, unit] : scaleFor(value, unit);
  return `${number(value / factor)} ${scaled}`.trim();
}

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const hours = Math.floor(whole / 3600);
  return hours < 48 ? `${hours} h ${Math.floor(whole / 60) % 60} min` : `${Math.floor(hours / 24)} days`;
}

export function utcDate(timeMs: number): string {
  return new Date(timeMs).toJSON()?.slice(0, -14) ?? 'no date';
}

export function utcTime(timeMs: number): string {
  return new Date(timeMs).toJSON()?.slice(-13, -5) ?? 'no time';
}

export function timeOn(axis: TimeAxis, timeS: number): string {
  const shownS = timeS + axis.offsetS;
  return axis.utc ? utcTime(Math.round(1000 * shownS)) : `${Number(shownS.toFixed(1))} s`;
}

/** The least of 1, 2 and 5 times a power of ten that is not below `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

const clockStepsS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];

/** At most about `count` round times, on the device's timeline. */
export function timeTicks(axis: TimeAxis, fromS: number, toS: number, count: number): number[] {
  const leastS = Math.max(1, (toS - fromS) / count);
  const stepS = (axis.utc && clockStepsS.find((step) => step >= leastS)) || roundStep(leastS);
  const firstS = Math.ceil((fromS + axis.offsetS) / stepS) * stepS - axis.offsetS;
  return Array.from(
    { length: Math.max(0, Math.floor((toS - firstS) / stepS) + 1) },
    (_, index) => firstS + index * stepS,
  );
}
