import { type Entry, entriesOf } from '../../avro/entries.ts';
import { alertJson } from '../../domain/alerts.ts';
import { FixwatchError } from '../../domain/errors.ts';
import type { Alert, Frame, InputRecord } from '../../domain/records.ts';
import { type InputTopic, inputTopics } from '../../kafka/topics.ts';
import type { Place } from '../../kafka/transport.ts';
import { Presence } from '../../runtime/presence.ts';
import { retire, runsOf } from '../../runtime/retirement.ts';
import { compileTopology, type Pipeline } from '../../topology/pipeline.ts';
import { loadTopology } from '../../topology/topology.ts';
import { type Connection, commandPatienceS, connect, type KafkaOptions } from '../connect.ts';
import { describeAlert, print } from '../terminal.ts';

export interface ReplayOptions extends KafkaOptions {
  from: number;
  to?: number;
  warmUp: number;
  json?: boolean;
}

interface Comparison {
  /** The lines that went out live, by the record that caused them. */
  live: Map<string, Alert[]>;
  /** Those of them whose record lies in the range. */
  liveInRange: Set<Alert>;
  replayed: Alert[];
  records: number;
}

/** Timelines and ids depend on where a run began; a record's own clocks do not. */
function momentOf(device: string, { gnssTimeMs, uptimeS, receivedAtMs }: Alert | Frame): string {
  return JSON.stringify([device, gnssTimeMs, uptimeS, receivedAtMs]);
}

function gistOf(line: Alert): string {
  return [momentOf(line.devices[0], line), line.state, line.severity, line.cause].join();
}

async function liveLines({ channel, wire }: Connection, fromMs: number): Promise<Comparison['live']> {
  const place = { topic: 'alerts', partition: 0 } as const;
  const live = new Map<string, Alert[]>();
  for await (const messages of channel.read({ ...place, offset: await channel.offsetOf(place, fromMs) })) {
    for (const { record: line } of await entriesOf(wire, 'alerts', messages, () => {})) {
      if (line?.scope !== 'device') continue;
      const moment = momentOf(line.devices[0], line);
      const others = (live.get(moment) ?? []).filter((other) => gistOf(other) !== gistOf(line));
      live.set(moment, [...others, line]);
    }
  }
  return live;
}

async function replayPartition(
  { channel, wire }: Connection,
  place: Place<InputTopic>,
  pipeline: Pipeline,
  { from, to, warmUp }: ReplayOptions,
  comparison: Comparison,
): Promise<void> {
  const presence = new Presence(pipeline.stages);
  function compare(records: InputRecord[]): void {
    const { judged, alerts } = pipeline.process(records);
    comparison.records += records.length;
    comparison.replayed.push(...alerts);
    for (const { frame } of judged) {
      for (const line of comparison.live.get(momentOf(frame.device, frame)) ?? []) comparison.liveInRange.add(line);
    }
  }
  const start = await channel.offsetOf(place, from);
  const stretches = [
    { offset: await channel.offsetOf(place, Math.max(0, from - 1000 * warmUp)), end: start, take: pipeline.process },
    { offset: start, end: await channel.offsetOf(place, to ?? 'end'), take: compare },
  ];
  for (const { offset, end, take } of stretches) {
    for await (const messages of channel.read({ ...place, offset }, end)) {
      const input = (await entriesOf(wire, place.topic, messages, () => {})) as Entry<InputRecord>[];
      for (const { entries, retired } of runsOf(presence.admit(input))) {
        take(entries.map(({ record }) => record));
        if (retired !== null) retire([...pipeline.stages, presence], retired);
      }
    }
  }
}

/** Only reads: it joins no group and writes to no topic. Gives the exit status, 1 when any line differs. */
export async function replay(options: ReplayOptions): Promise<number> {
  if (options.from >= (options.to ?? Number.POSITIVE_INFINITY))
    throw new FixwatchError('bad-argument', '--from must be before --to');
  const topology = loadTopology(options.topology);
  const newPipeline = await compileTopology(topology);
  const connection = await connect(topology, options, commandPatienceS);
  const comparison: Comparison = {
    live: await liveLines(connection, options.from),
    liveInRange: new Set(),
    replayed: [],
    records: 0,
  };
  for (const topic of inputTopics) {
    for (const place of await connection.channel.places(topic))
      await replayPartition(connection, place, newPipeline(), options, comparison);
  }
  if (comparison.records === 0) {
    throw new FixwatchError(
      'bad-argument',
      'Kafka holds no records from that range; the times are those at which it received them, in UTC',
    );
  }

  function only(side: 'live' | 'replay', lines: Alert[], others: Alert[]): { side: string; line: Alert }[] {
    const gists = new Set(others.map(gistOf));
    return lines.filter((line) => !gists.has(gistOf(line))).map((line) => ({ side, line }));
  }
  const live = [...comparison.liveInRange];
  const differences = [...only('live', live, comparison.replayed), ...only('replay', comparison.replayed, live)];
  const order = ({ receivedAtMs, gnssTimeMs, timeS }: Alert): number => receivedAtMs ?? gnssTimeMs ?? timeS;
  differences.sort(
    ({ line: one }, { line: other }) => one.devices[0].localeCompare(other.devices[0]) || order(one) - order(other),
  );
  for (const { side, line } of differences) {
    await print(
      `${options.json ? JSON.stringify({ only: side, ...alertJson(line) }) : `only ${side.padEnd(6)}  ${describeAlert(line)}`}\n`,
    );
  }
  console.error(
    `${comparison.records} records: ${live.length} lines live, ${comparison.replayed.length} in the replay, ${differences.length} on one side only.`,
  );
  return Number(differences.length > 0);
}
