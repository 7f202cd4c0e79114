import { setTimeout } from 'node:timers/promises';
import type { InputRecord, Navigation } from '../../domain/records.ts';
import { advance, startTimeline, type Timeline } from '../../features/timeline.ts';
import type { Inventory } from '../../topology/inventory.ts';
import { NavigationFeed } from '../navigation-feed.ts';
import { type NamedFile, withPeerFiles } from '../peer-files.ts';
import { readRecording } from '../recording.ts';
import type { Outlet } from './outlet.ts';
import { sessionOfFile } from './recording-session.ts';
import type { Source } from './source.ts';

/** A longer gap in a recording is cut to this. */
const longestWaitS = 60;
const shortestSleepMs = 5;
/** Records. A file loses nothing by waiting, and what waits for long fills the heap. */
const mostAhead = 200;

/** Says when each record of a file is due: by its recorded arrival, or else by its device's own time. */
class Pace {
  readonly #timelines = new Map<string, Timeline>();
  readonly #speed: number;
  #dueMs = performance.now();
  #reachedS: number | null = null;

  constructor(speed: number) {
    this.#speed = speed;
  }

  waitMs(record: InputRecord): number {
    const timeline = this.#timelines.get(record.device) ?? startTimeline();
    this.#timelines.set(record.device, timeline);
    advance(timeline, record);
    if (record.epoch === null && record.sample === null) return 0;
    const timeS = record.receivedAtMs === null ? timeline.timeS : record.receivedAtMs / 1000;
    const stepS = Math.max(0, timeS - (this.#reachedS ?? timeS));
    this.#reachedS = Math.max(timeS, this.#reachedS ?? timeS);
    this.#dueMs += (1000 * Math.min(stepS, longestWaitS)) / this.#speed;
    return this.#dueMs - performance.now();
  }
}

/** What the other files of a command add to each. */
export interface Companions {
  navigation: Navigation[];
  files: NamedFile[];
  inventory: Inventory;
}

/** Gives a file's records as `scan` reads them. They get no arrival, so the speed cannot change what is found. */
export async function replayFile(
  source: Source,
  { navigation, files, inventory }: Companions,
  outlet: Outlet,
): Promise<void> {
  const { signal, notes } = outlet;
  const feed = new NavigationFeed(navigation);
  const pace = Number.isFinite(source.speed) ? new Pace(source.speed) : null;
  try {
    outlet.session = await sessionOfFile(source.path);
    // The feed has a limit of its own, past which it skips devices and goes on.
    const options = { ...outlet.readOptions, device: source.device, maxDevices: Number.POSITIVE_INFINITY };
    const batches = readRecording(source.path, options, notes);
    for await (const batch of withPeerFiles(batches, source.device, files, inventory, options)) {
      for (const record of feed.serve(batch)) {
        const waitMs = pace?.waitMs(record) ?? 0;
        if (waitMs > shortestSleepMs) await setTimeout(waitMs, undefined, { signal }).catch(() => {});
        if (signal.aborted) return;
        outlet.emit(record);
      }
      await outlet.room(mostAhead);
    }
  } finally {
    for (const warning of notes.warnings) outlet.notice(`warning: ${warning}`);
    for (const [reason, count] of notes.rejects) outlet.reject(reason, count);
  }
}
