import type { Row } from './row.ts';

interface Reading {
  hardwareNs: number;
  biasNs: number;
  discontinuities: string;
}

/** More than a phone's clock drifts between two sets of measurements. */
const sameBiasNs = 1e7;

function readingOf(row: Row): Reading {
  return {
    hardwareNs: row.number('timenanos') ?? Number.NaN,
    biasNs: row.number('fullbiasnanos') ?? 0,
    discontinuities: row.text('hardwareclockdiscontinuitycount'),
  };
}

function sharesBias(one: Reading, other: Reading | null): boolean {
  return other === null || Math.abs(one.biasNs - other.biasNs) < sameBiasNs;
}

function inOrder(earlier: Reading | null, later: Reading | null): boolean {
  if (earlier === null || later === null || earlier.discontinuities !== later.discontinuities) return true;
  return earlier.hardwareNs < later.hardwareNs;
}

/**
 * The log has no checksums, and one wrong digit in a clock would read as a jump of the time. A row that begins a set of
 * measurements counts if the next has the same clock or, where it stands alone, if it fits between its neighbours.
 */
export function isBorneOut(before: Row | null, row: Row, after: Row | null): boolean {
  const [last, own, next] = [before && readingOf(before), readingOf(row), after && readingOf(after)];
  if (own.hardwareNs === next?.hardwareNs) return sharesBias(own, next) && own.discontinuities === next.discontinuities;
  return inOrder(last, own) && inOrder(own, next) && (sharesBias(own, last) || sharesBias(own, next));
}
