import { satelliteName } from '../../domain/signals.ts';

/** A constellation, and how a protocol numbers it: first and last number, and what to subtract for the RINEX number. */
export type NumberRange = readonly [constellation: string, first: number, last: number, offset: number];

/** Satellite names, indexed by a protocol's numbers. The first range that has a number wins. */
export function numbering(...ranges: NumberRange[]): readonly (string | undefined)[] {
  const names = new Array<string | undefined>(Math.max(...ranges.map(([, , last]) => last)) + 1).fill(undefined);
  for (const [constellation, first, last, offset] of ranges) {
    for (let number = first; number <= last; number++) names[number] ??= satelliteName(constellation, number - offset);
  }
  return names;
}

/** The signal that a message means when it names only the satellite. */
export function primaryCode(satellite: string): string {
  if (satellite[0] === 'C') return '2I';
  return satellite[0] === 'I' ? '5A' : '1C';
}
