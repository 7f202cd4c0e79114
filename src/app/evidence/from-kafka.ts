import { type Entry, entriesOf } from '../../avro/entries.ts';
import { alertJson, isAlarm } from '../../domain/alerts.ts';
import { FixwatchError } from '../../domain/errors.ts';
import type { Alert, Checkpoint, InputRecord } from '../../domain/records.ts';
import { secondsPerDay } from '../../domain/time.ts';
import { type AvroTopic, inputTopicOf, layouts, type TopicRecords } from '../../kafka/topics.ts';
import type { Cursor, Place } from '../../kafka/transport.ts';
import { Presence } from '../../runtime/presence.ts';
import { type AlertLineJson, type Evidence, type KeptAlarm, leadInS } from '../../store/evidence/kept.ts';
import type { Stretch } from '../../store/evidence/stretch.ts';
import { restoreSnapshot, type Snapshot, unpack } from '../../store/saved-state.ts';
import { prepareStage } from '../../topology/stages.ts';
import type { Topology } from '../../topology/topology.ts';
import { type Connection, commandPatienceS, connect, type KafkaOptions } from '../connect.ts';

/** A line, with the time at which the broker received it. */
export type SentLine = Entry<Alert>;

export const alertsPlace = { topic: 'alerts', partition: 0 } as const;
/** The nearest that holds the lead-in is used. A checkpoint is written every five minutes of a device's records. */
const lookBacksMs = [900_000, 4 * 3_600_000, Number.POSITIVE_INFINITY];
/** Between a line and a checkpoint that one worker writes together. */
const slackMs = 60_000;

export const keptFromMs = (): number => Date.now() - 1000 * secondsPerDay * (layouts.observables.keepDays as number);

async function* entriesWithKey<T extends AvroTopic>(
  { channel, wire }: Connection,
  key: string,
  from: Cursor<T>,
  end?: number,
): AsyncGenerator<Entry<TopicRecords[T]>[]> {
  const wanted = Buffer.from(key);
  for await (const messages of channel.read(from, end)) {
    const own = messages.filter((message) => message.key?.equals(wanted));
    const entries = await entriesOf(wire, from.topic, own, () => {});
    yield entries.filter((entry): entry is Entry<TopicRecords[T]> => entry.record !== null);
  }
}

async function checkpointsIn(
  connection: Connection,
  place: Place<'checkpoints'>,
  device: string,
  [fromMs, toMs]: [number, number | 'end'],
): Promise<Checkpoint[]> {
  const { channel } = connection;
  const from = { ...place, offset: await channel.offsetOf(place, Math.max(0, fromMs)) };
  let found: Checkpoint[] = [];
  for await (const entries of entriesWithKey(connection, device, from, await channel.offsetOf(place, toMs))) {
    // A worker that takes over may go back behind the last word of the one before.
    for (const { record } of entries) found = [...found.filter(({ offset }) => offset < record.offset), record];
  }
  return found;
}

/** From the last one before the lead-in, or else the earliest, to the first after the alert's end. */
async function checkpointsAround(
  connection: Connection,
  lines: SentLine[],
): Promise<{ partition: number; checkpoints: Checkpoint[] } | null> {
  const [first, last] = [lines[0], lines[lines.length - 1]];
  const toMs = last.record.state === 'resolved' ? last.timestampMs + slackMs : 'end';
  let places = await connection.channel.places('checkpoints');
  let best: { partition: number; checkpoints: Checkpoint[] } | null = null;
  for (const backMs of lookBacksMs) {
    for (const place of places) {
      const found = await checkpointsIn(connection, place, first.record.devices[0], [first.timestampMs - backMs, toMs]);
      if (!found.some(({ timeS }) => timeS <= first.record.timeS)) continue;
      places = [place];
      const start = found.findLastIndex(
        ({ timeS, snapshot }) =>
          timeS <= first.record.timeS - leadInS || (snapshot === null && timeS <= first.record.timeS),
      );
      best = { partition: place.partition, checkpoints: found.slice(Math.max(0, start)) };
      if (start >= 0) return best;
      break;
    }
  }
  return best;
}

/** The records that the worker let through. A void time-out lies in the topic too. */
async function* admitted(
  connection: Connection,
  { device, snapshot }: Checkpoint,
  from: Cursor<'observables' | 'telemetry'>,
  end: number,
): AsyncGenerator<InputRecord[]> {
  const presence = new Presence([prepareStage()]);
  const saved = snapshot && unpack<Snapshot>(snapshot);
  if (saved) restoreSnapshot([presence], saved);
  for await (const entries of entriesWithKey(connection, device, from, end))
    yield [...presence.admit(entries)].flatMap(({ record }) => record ?? []);
}

/** `lines` are those of one device's alert, in order. It gives nothing where the topics no longer reach back. */
export async function* stretchesOnKafka(connection: Connection, lines: SentLine[]): AsyncGenerator<Stretch> {
  const { channel } = connection;
  const found = await checkpointsAround(connection, lines);
  if (found === null) return;
  const { partition, checkpoints } = found;
  const last = lines[lines.length - 1];
  const ended = last.record.state === 'resolved';
  let follows = false;
  for (const [index, checkpoint] of checkpoints.entries()) {
    const { kind, offset, timeS, snapshot, settings } = checkpoint;
    if (ended && timeS > last.record.timeS) return;
    const place = { topic: inputTopicOf(kind), partition };
    if (offset < (await channel.offsetOf(place, 'start'))) continue;
    const end =
      checkpoints[index + 1]?.offset ?? (await channel.offsetOf(place, ended ? last.timestampMs + slackMs : 'end'));
    const records = admitted(connection, checkpoint, { ...place, offset }, end);
    yield { startS: timeS, snapshot, settings: JSON.parse(settings), follows: follows && checkpoint.follows, records };
    follows = true;
  }
}

/** Adds a line to those of its alert, unless it is a repeat. */
export function withLine(lines: SentLine[], line: SentLine): SentLine[] {
  return line.record.revision > (lines.at(-1)?.record.revision ?? -1) ? [...lines, line] : lines;
}

/** A worker closes the alert of a retired device by itself, so no replay gives that line. */
export function isReplayable({ record }: SentLine, before: SentLine | undefined): boolean {
  const clocks = ({ timeS, receivedAtMs }: Alert): string => `${timeS} ${receivedAtMs}`;
  return record.state === 'firing' || before === undefined || clocks(record) !== clocks(before.record);
}

/** The devices' alarms that began within the input's default retention. */
export async function alarmsOnKafka(
  topology: Topology,
  options: KafkaOptions,
): Promise<Pick<KeptAlarm, 'id' | 'device' | 'lines'>[]> {
  const { channel, wire } = await connect(topology, options, commandPatienceS);
  const alerts = new Map<string, SentLine[]>();
  for await (const messages of channel.read({
    ...alertsPlace,
    offset: await channel.offsetOf(alertsPlace, keptFromMs()),
  })) {
    for (const entry of await entriesOf(wire, 'alerts', messages, () => {})) {
      const line = entry.record;
      if (line?.scope === 'device') alerts.set(line.id, withLine(alerts.get(line.id) ?? [], entry as SentLine));
    }
  }
  return [...alerts]
    .filter(([, lines]) => lines.some(({ record }) => isAlarm(record)))
    .map(([id, lines]) => ({
      id,
      device: lines[0].record.devices[0],
      lines: lines.map(({ record }) => alertJson(record) as AlertLineJson),
    }));
}

export async function evidenceOnKafka(id: string, topology: Topology, options: KafkaOptions): Promise<Evidence> {
  const connection = await connect(topology, options, commandPatienceS);
  const { channel, wire } = connection;
  let lines: SentLine[] = [];
  for await (const messages of channel.read({ ...alertsPlace, offset: 0 })) {
    const candidates = messages.filter(({ value }) => value?.includes(id));
    for (const entry of await entriesOf(wire, 'alerts', candidates, () => {}))
      if (entry.record?.id === id) lines = withLine(lines, entry as SentLine);
  }
  if (lines.length === 0)
    throw new FixwatchError('bad-argument', `there is no alert "${id}"; \`fixwatch history --json\` gives their ids`);
  const { scope, devices } = lines[0].record;
  if (scope !== 'device')
    throw new FixwatchError('bad-argument', `${id} is an incident; export the alerts of its members`);
  if (!(await channel.exists('checkpoints')))
    throw new FixwatchError(
      'unavailable',
      'no evidence is kept until `fixwatch topics` has made the topic of checkpoints',
    );
  return {
    device: devices[0],
    lines: lines
      .filter((line, index) => isReplayable(line, lines[index - 1]))
      .map(({ record }) => alertJson(record) as AlertLineJson),
    stretches: stretchesOnKafka(connection, lines),
  };
}
