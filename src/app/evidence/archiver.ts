// The input topics forget after a week. This copies each alarm's input to a state folder before they do.
import { setTimeout as sleep } from 'node:timers/promises';
import { entriesOf } from '../../avro/entries.ts';
import { isAlarm } from '../../domain/alerts.ts';
import { messageOf } from '../../domain/errors.ts';
import { secondsPerDay } from '../../domain/time.ts';
import type { Archive } from '../../store/evidence/archive.ts';
import { StretchEncoder } from '../../store/evidence/stretch.ts';
import type { Connection } from '../connect.ts';
import { alertsPlace, isReplayable, keptFromMs, type SentLine, stretchesOnKafka, withLine } from './from-kafka.ts';

const dayMs = 1000 * secondsPerDay;
const pauseMs = 2000;
/** An alarm that lasts longer is copied as far as it has come, and again at its later lines. */
const longestWaitMs = dayMs;

const hasEnded = (lines: SentLine[]): boolean => lines[lines.length - 1].record.state === 'resolved';

async function copy(
  connection: Connection,
  archive: Archive,
  encoder: StretchEncoder,
  lines: SentLine[],
): Promise<void> {
  const { id, devices } = lines[0].record;
  const [device] = devices;
  const unnoted = lines.filter((line, index) => isReplayable(line, lines[index - 1])).map(({ record }) => record);
  function noteBefore(timeS: number): void {
    while (unnoted.length > 0 && unnoted[0].timeS < timeS) archive.note(unnoted.splice(0, 1)[0]);
  }
  archive.resume(id);
  for await (const stretch of stretchesOnKafka(connection, lines)) {
    noteBefore(stretch.startS);
    archive.begin(device, stretch.startS, (previous) => encoder.header(stretch, stretch.follows ? previous : null));
    for await (const batch of stretch.records)
      if (batch.length > 0) archive.append(device, encoder.block(batch.map((record) => encoder.record(record))));
  }
  noteBefore(Number.POSITIVE_INFINITY);
  archive.forget(device);
}

/** Until `stop`. It goes by what the archive holds, so a restart repeats nothing and misses nothing. */
export async function archiveAlarms(connection: Connection, archive: Archive, stop: AbortSignal): Promise<void> {
  const { channel, wire } = connection;
  const encoder = new StretchEncoder();
  const waiting = new Map<string, SentLine[]>();
  let offset = await channel.offsetOf(alertsPlace, keptFromMs());
  for (let starting = true; !stop.aborted; await sleep(pauseMs, undefined, { signal: stop }).catch(() => {})) {
    const end = await channel.offsetOf(alertsPlace, 'end');
    for await (const messages of channel.read({ ...alertsPlace, offset }, end)) {
      for (const entry of await entriesOf(wire, 'alerts', messages, () => {})) {
        const line = entry.record;
        if (line?.scope !== 'device') continue;
        if (line.revision > archive.revisionOf(line.id)) {
          const lines = withLine(waiting.get(line.id) ?? [], entry as SentLine);
          // They are copied in the order of their ends.
          waiting.delete(line.id);
          waiting.set(line.id, lines);
        } else if (line.state === 'resolved' && starting) {
          // So those that ended before one which is kept have been copied, and deleted for want of room.
          for (const [id, lines] of waiting) if (hasEnded(lines)) waiting.delete(id);
        }
      }
    }
    offset = end;
    starting = false;
    for (const [id, lines] of waiting) {
      if (stop.aborted || (!hasEnded(lines) && Date.now() - lines[0].timestampMs < longestWaitMs)) continue;
      if (archive.revisionOf(id) >= 0 || lines.some(({ record }) => isAlarm(record)))
        await copy(connection, archive, encoder, lines).catch((error) => {
          if (!stop.aborted) connection.notify(`the evidence of the alert ${id} is not copied: ${messageOf(error)}`);
        });
      waiting.delete(id);
    }
  }
}
