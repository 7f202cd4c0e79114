import type { Epoch, InputRecord } from '../../src/domain/records.ts';
import { advance, startTimeline } from '../../src/features/timeline.ts';
import { type ProfileName, profiles } from '../../src/simulation/receiver/profiles.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { type LabelledRecording, readLabelledSet } from '../../src/sources/labelled-set.ts';
import { NavigationFeed } from '../../src/sources/navigation-feed.ts';
import { newReadNotes, readAll, readRecording } from '../../src/sources/recording.ts';
import { recordingPath } from '../support/files.ts';
import { inSet, recordingSets } from '../support/held-out.ts';

export const clipSets = [...recordingSets, 'simulated'] as const;

/** An unbroken stretch of a clean feed of 1 Hz or more. */
export interface Clip {
  name: string;
  fixed: boolean;
  phone: boolean;
  records: InputRecord[];
  /** Of each record. */
  timesS: number[];
  durationS: number;
}

export interface TimedEpoch {
  timeS: number;
  epoch: Epoch;
}

/** Long enough for the slowest fade to reach 12 dB. */
const longestClipS = 4200;
const shortestClipS = 50;
const longestGapS = 10;

type Source = Pick<LabelledRecording, 'name' | 'file' | 'fixed' | 'navigation' | 'device'>;

function fieldRecording(name: string, fixed: boolean): Source {
  return { name, file: recordingPath(name), fixed, navigation: [] };
}

/** The start of a feed, up to its first gap. */
async function clipOf(
  about: Pick<Clip, 'name' | 'fixed' | 'phone'>,
  batches: AsyncIterable<InputRecord[]> | InputRecord[][],
  feed = new NavigationFeed([]),
): Promise<Clip | null> {
  const line = startTimeline();
  const clip: Clip = { ...about, records: [], timesS: [], durationS: 0 };
  let intervalS = 0;
  reading: for await (const batch of batches) {
    for (const record of feed.serve(batch)) {
      advance(line, record);
      if (line.timeS > longestClipS || line.timeS - clip.durationS > longestGapS) break reading;
      clip.durationS = line.timeS;
      intervalS = line.intervalS;
      clip.records.push(record);
      clip.timesS.push(line.timeS);
    }
  }
  return clip.durationS >= shortestClipS && intervalS < 1.2 ? clip : null;
}

async function recordedClip({ name, file, fixed, navigation, device = '' }: Source): Promise<Clip | null> {
  const orbits = (await Promise.all(navigation.map((one) => readAll(one)))).flat();
  const feed = new NavigationFeed(orbits.flatMap((record) => record.navigation ?? []));
  const phone = /samsung|xiaomi|gnsslogger|phone|_log_/i.test(name + device);
  return clipOf({ name, fixed, phone }, readRecording(file, {}, newReadNotes()), feed);
}

async function* simulatedClips(pattern: string): AsyncGenerator<Clip | null> {
  let seed = 0;
  for (const profile of Object.keys(profiles) as ProfileName[]) {
    for (const fixed of [true, false]) {
      const name = `simulated/${profile}-${fixed ? 'fixed' : 'moving'}`;
      const options = { profile, seed: ++seed, durationS: longestClipS, speedMps: fixed ? 0 : 14 };
      if (!name.match(pattern) || (!fixed && profiles[profile].fixErrorM === null)) continue;
      const records = simulateReceiver({ ...options, ephemerides: profile !== 'geodetic' });
      yield clipOf({ name, fixed, phone: profile === 'phone' }, [[...records]]);
    }
  }
}

/** One at a time, so that only one is in memory. */
export async function* clipsOf(set: (typeof clipSets)[number], pattern: string, moving = false): AsyncGenerator<Clip> {
  const declared = (clip: Clip): Clip => ({ ...clip, fixed: clip.fixed && !moving });
  if (set === 'simulated') {
    for await (const clip of simulatedClips(pattern)) if (clip !== null) yield declared(clip);
    return;
  }
  const listed = readLabelledSet(recordingPath('index.json'));
  const sources = [
    ...listed.filter(({ kind, name }) => kind === 'clean' && name.startsWith('receivers/')),
    fieldRecording('field/clean/galileo-only-79min.ubx.gz', true),
    fieldRecording('field/clean/car-trip-m8.ubx.gz', false),
  ];
  for (const source of sources) {
    const clip = inSet(set, source.name) && source.name.match(pattern) ? await recordedClip(source) : null;
    if (clip !== null) yield declared(clip);
  }
}

export function epochsOf({ records, timesS }: Clip): TimedEpoch[] {
  return records.flatMap(({ epoch }, index) => (epoch === null ? [] : { timeS: timesS[index], epoch }));
}
