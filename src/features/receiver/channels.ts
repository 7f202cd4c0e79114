/**
 * What is kept of each signal, side by side in one array. Objects would scatter these numbers over the heap,
 * and fetching them from there costs a large fleet more than all the arithmetic.
 */
export interface Channels {
  values: number[];
  /** By slot: where its channel starts in `values`, or -1. */
  starts: number[];
}

/** The offsets within a channel. The last five are those of the ranging, and NaN where one is missing. */
export const field = {
  group: 0,
  seenAtS: 1,
  lockedAtS: 2,
  levelDbHz: 3,
  baselineDbHz: 4,
  wavelengthM: 5,
  codeM: 6,
  carrierM: 7,
  rateMps: 8,
  /** The usual change of `rateMps`, which the satellite's motion causes. */
  accelMps2: 9,
} as const;

const width: number = Object.keys(field).length;

export function startChannels(): Channels {
  return { values: [], starts: [] };
}

/** Where the slot's channel starts. A new one is all NaN. */
export function channelOf({ values, starts }: Channels, slot: number): number {
  while (starts.length <= slot) starts.push(-1);
  if (starts[slot] < 0) {
    starts[slot] = values.length;
    for (let offset = 0; offset < width; offset++) values.push(Number.NaN);
  }
  return starts[slot];
}

export function clearChannel({ values }: Channels, at: number): void {
  values.fill(Number.NaN, at, at + width);
}

/** Only the channels that were seen within `withinS`. */
export function recentChannels({ values, starts }: Channels, timeS: number, withinS: number): Channels {
  const kept = startChannels();
  kept.starts = starts.map((at) =>
    at >= 0 && timeS - values[at + field.seenAtS] <= withinS
      ? kept.values.push(...values.slice(at, at + width)) - width
      : -1,
  );
  return kept;
}
