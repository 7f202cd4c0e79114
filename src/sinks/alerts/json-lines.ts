import { appendFile } from 'node:fs/promises';
import type { LinkBases } from '../links.ts';
import { notificationJson, type Sink } from './sink.ts';

/** Opens the file for each write, so that it can be rotated with no signal. */
export function jsonLinesSink(path: string, bases: LinkBases): Sink {
  return {
    batchSize: 500,
    send: (lines) =>
      appendFile(path, lines.map((line) => `${JSON.stringify(notificationJson(line, bases))}\n`).join(''), {
        flush: true,
      }),
  };
}
