import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { FixwatchError } from '../../domain/errors.ts';
import { type InputRecord, newSite } from '../../domain/records.ts';
import { loadInventory } from '../../topology/inventory.ts';
import type { ReadOptions } from '../recording.ts';
import { Feed } from './feed.ts';
import { resolveSources } from './source.ts';

export interface SourceOptions extends Pick<ReadOptions, 'date' | 'mapping'> {
  /** Ends the reading. So does leaving the loop. */
  signal?: AbortSignal;
  /** The watcher's inventory: its devices are reported silent if they never come, and a site's receivers are paired. */
  inventory?: string;
  /** Connections, warnings and failures. */
  onNotice?(source: string, text: string): void;
}

/** The records of sources as `watch` takes them, in batches. The sources wait while the caller is behind. */
export async function* readSources(urls: string[], options: SourceOptions = {}): AsyncGenerator<InputRecord[]> {
  const { inventory: file, onNotice, date, mapping } = options;
  const left = new AbortController();
  const signal = AbortSignal.any([left.signal, options.signal ?? left.signal]);
  // A device's settings are the watcher's to give.
  const placeholder = newSite();
  const inventory = { ...loadInventory({ inventory: file, fixed: false }), siteOf: () => placeholder };
  const batches = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const notices = new Map<string, string>();
  const feed = new Feed(
    resolveSources(urls, { file: '', sources: [] }),
    {
      session: randomUUID(),
      inventory,
      signal,
      readOptions: { date, mapping },
      onNotice(source, text) {
        notices.set(source, text);
        onNotice?.(source, text);
      },
    },
    async (records) => {
      for (const record of records) if (record.site === placeholder) record.site = null;
      if (!batches.write(records)) await once(batches, 'drain', { signal: left.signal }).catch(() => {});
    },
  );
  const results = feed.run();
  results.catch(() => {}).finally(() => batches.end());
  try {
    yield* batches;
  } finally {
    left.abort();
    await results;
  }
  const failed = (await results).find((result) => result.failed)?.source.label;
  if (failed !== undefined) throw new FixwatchError('bad-input', `${failed}: ${notices.get(failed)}`);
}
