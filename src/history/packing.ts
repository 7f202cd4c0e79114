// A segment's measures as bytes. NaN means no value.
import type { Segment } from '../domain/records.ts';

/** A float would put a position metres off, and a clock's bias microseconds. */
export const wideMeasures = [
  'clockBiasS',
  'latitudeDeg',
  'longitudeDeg',
  'trustedLatitudeDeg',
  'trustedLongitudeDeg',
] as const;
export const narrowMeasures = [
  'cn0DbHz',
  'strongestCn0DbHz',
  'satellites',
  'clockDriftSps',
  'timeErrorS',
  'protectionS',
  'uncertaintyM',
  'estimated',
] as const;

const wideBytes = 8 * wideMeasures.length;
const largestRatio = 1e30;

export const packedBytes = (detectors: number): number => wideBytes + 4 * (narrowMeasures.length + detectors);

/** The wide measures, the narrow ones, and the ratios of `detectors`. */
export function pack(segment: Segment, detectors: string[]): Buffer {
  const { clockBiasS, reportedPosition: fix, position, ratios } = segment;
  const bytes = Buffer.allocUnsafe(packedBytes(detectors.length));
  let at = 0;
  for (const value of [clockBiasS, fix?.latitudeDeg, fix?.longitudeDeg, position?.latitudeDeg, position?.longitudeDeg])
    at = bytes.writeDoubleLE(value ?? Number.NaN, at);
  for (const name of narrowMeasures) at = bytes.writeFloatLE(Number(segment[name] ?? Number.NaN), at);
  for (const detector of detectors) at = bytes.writeFloatLE(Math.min(ratios[detector], largestRatio), at);
  return bytes;
}

/** The value at `index` in that order, of the row that begins at `start`. */
export function unpacked(bytes: DataView, start: number, index: number): number {
  return index < wideMeasures.length
    ? bytes.getFloat64(start + 8 * index, true)
    : bytes.getFloat32(start + wideBytes + 4 * (index - wideMeasures.length), true);
}
