import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import type { Frame } from '../domain/records.ts';
import { parseTime } from '../domain/time.ts';
import { readYaml } from '../domain/yaml-file.ts';

const cause = z.enum(['spoofing', 'meaconing', 'jamming']);
const isoTime = z.string().transform(parseTime).refine(Number.isFinite, 'write it as 2026-01-31T12:00:00Z');

const interval = z
  .discriminatedUnion('clock', [
    z.object({ cause, clock: z.literal('gnssTime'), from: isoTime, to: isoTime }),
    z.object({ cause, clock: z.enum(['uptimeS', 'elapsedS']), from: z.number(), to: z.number() }),
    z.object({ cause, clock: z.literal('whole file') }),
  ])
  .refine((given) => given.clock === 'whole file' || given.from <= given.to, '"from" must not be after "to"');

const entry = z.object({
  file: z.string(),
  /** `clean` recordings count toward false alarms. Those of other kinds are scored only if they list attacks. */
  kind: z.string().optional(),
  motion: z.string().optional(),
  device: z.string().optional(),
  navigation: z.array(z.string()).default([]),
  attacks: z.array(interval).default([]),
  weakLabels: z.boolean().default(false),
  credit: z.string().optional(),
  licence: z.string().optional(),
});

export type LabelledInterval = z.output<typeof interval>;

export interface LabelledRecording extends z.output<typeof entry> {
  /** `file` as the list wrote it; `file` and `navigation` are absolute. */
  name: string;
  kind: string;
  fixed: boolean;
}

/** Reads a JSON or YAML list of recordings, whose paths are relative to it. */
export function readLabelledSet(listFile: string): LabelledRecording[] {
  const absolute = (file: string): string => resolve(dirname(listFile), file);
  return readYaml(listFile, z.array(entry).min(1)).map((given) => ({
    ...given,
    name: given.file,
    file: absolute(given.file),
    navigation: given.navigation.map(absolute),
    kind: given.kind ?? given.attacks[0]?.cause ?? 'clean',
    fixed: given.motion === 'static',
  }));
}

type Clocks = Pick<Frame, 'gnssTimeMs' | 'uptimeS' | 'timeS'>;

function readingOf(clock: 'gnssTime' | 'uptimeS' | 'elapsedS', frame: Clocks): number | null {
  return { gnssTime: frame.gnssTimeMs, uptimeS: frame.uptimeS, elapsedS: frame.timeS }[clock];
}

/** -1 before the interval, 0 inside it, 1 after it; null when the frame lacks the interval's clock. */
export function placeIn(labelled: LabelledInterval, frame: Clocks): number | null {
  if (labelled.clock === 'whole file') return 0;
  const at = readingOf(labelled.clock, frame);
  if (at === null) return null;
  return at < labelled.from ? -1 : Number(at > labelled.to);
}

/** When the interval began on the timeline, given its first frame. */
export function startOf(labelled: LabelledInterval, first: Frame): number {
  if (labelled.clock === 'whole file') return first.timeS;
  const late = (readingOf(labelled.clock, first) ?? labelled.from) - labelled.from;
  return first.timeS - Math.min(first.stepS, labelled.clock === 'gnssTime' ? late / 1000 : late);
}
