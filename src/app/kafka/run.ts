import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { FixwatchError } from '../../domain/errors.ts';
import { partitionGuard, recordPartitionCounts } from '../../kafka/partition-counts.ts';
import { type AvroTopic, inputTopics } from '../../kafka/topics.ts';
import { Follower } from '../../runtime/follow.ts';
import { HistoryFollower } from '../../runtime/history-view.ts';
import { SharedReads } from '../../runtime/shared-reads.ts';
import type { Observe } from '../../runtime/task.ts';
import { Worker } from '../../runtime/worker.ts';
import { holdFolder } from '../../store/lock.ts';
import { loadTopology } from '../../topology/topology.ts';
import { afterGrace, type Connection, connect, type KafkaOptions, unlessAbandoned } from '../connect.ts';
import { archiveAlarms } from '../evidence/archiver.ts';
import { openArchive } from '../evidence/open.ts';
import { openHistory } from '../history/open.ts';
import { openReporter, type Reporter } from '../live/reporter.ts';
import { onHangUp, serviceSignal } from '../stop-signal.ts';
import { printAlert, printProblem } from '../terminal.ts';
import { keepHeapTuned } from './heap.ts';
import { rolesOf, stagesOf } from './roles.ts';

export interface RunOptions extends KafkaOptions {
  stage?: string;
  staged?: boolean;
  port?: number;
  host?: string;
  json?: boolean;
  state?: string;
}

/** To save and hand over, within the 30 s that Kubernetes allows. What is left undone is replayed. */
const graceS = 20;
const guardEveryMs = 1000;

function consoleFollower({ transport, wire }: Connection, reporter: Reporter, abandon: AbortSignal): Follower {
  return new Follower(transport.open(abandon), wire, {
    show: (outputs, earlier) => (earlier ? reporter.restore(outputs) : reporter.publish(outputs)),
    keepEncoded: reporter.keepEncoded,
    forget: reporter.forget,
  });
}

/** Until SIGINT or SIGTERM. */
export async function run(options: RunOptions): Promise<void> {
  const stop = serviceSignal();
  onHangUp(() =>
    printProblem('SIGHUP', 'going on unchanged; it is `ingest` that reloads the inventory and the sources'),
  );
  const abandon = afterGrace(stop, graceS);
  setMaxListeners(0, stop, abandon);
  const topology = loadTopology(options.topology);
  const stages = stagesOf(topology, options);
  const connection = await connect(topology, options, undefined, abandon);
  const { transport, channel } = connection;
  const workers: Worker[] = [];
  let follower: Follower | null = null;
  let historyFollower: HistoryFollower | undefined;
  let started = false;
  const hasConsole = stages.includes('console');
  if (options.state !== undefined && !hasConsole)
    throw new FixwatchError('bad-argument', '--state keeps the history of the `console` stage; add that to --stage');
  const release = options.state === undefined ? undefined : await holdFolder(options.state);
  const history = hasConsole ? openHistory(topology, options.state, options.port) : undefined;

  const first = (reasons: (string | null | undefined)[]): string | null => reasons.find(Boolean) ?? null;
  const lagOf = (group: string, source: Worker | Follower | null) =>
    (source?.lag() ?? []).map((lag) => ({
      ...lag,
      group: transport.fullName(group),
      topic: transport.fullName(lag.topic),
    }));
  const reporter = await openReporter({
    topology,
    port: options.port,
    host: options.host,
    sinks: false,
    seesFleet: hasConsole,
    history,
    probes: {
      stuck: () => first(workers.map((worker) => worker.stuck())),
      unready: () =>
        first([
          stop.aborted ? 'stopping' : null,
          started ? null : (channel.problem ?? 'starting'),
          follower?.unready(),
          ...workers.map((worker) => worker.unready()),
        ]),
      historyUnready: () => first([started ? null : 'starting', follower?.unready(), historyFollower?.unready()]),
      lag: () => [...workers.flatMap((worker) => lagOf(worker.role.group, worker)), ...lagOf('console', follower)],
    },
  });
  if (reporter.url !== null) console.error(`Serving ${reporter.url} (Prometheus metrics at /metrics)`);

  const observe: Observe = ({ judged, alerts = [] }) => {
    reporter.publish({ judged });
    for (const line of alerts) void printAlert(line, options.json);
  };
  const context = {
    ...connection,
    reader: channel,
    shared: new SharedReads(transport.open(abandon)),
    saveS: topology.fleet.saveS,
    maxDevices: topology.kafka.maxDevices,
    absentTopics: new Set<AvroTopic>(),
    observe,
    countReject: reporter.countReject,
    stop,
    abandon,
  };
  for (const stage of stages) {
    for (const role of await rolesOf(stage, topology, reporter.deliveries)) workers.push(new Worker(role, context));
  }
  if (history !== undefined) follower = consoleFollower(connection, reporter, abandon);
  if (workers.length === 0 && follower === null) {
    throw new FixwatchError(
      'bad-argument',
      'nothing to do: `console` needs --port or --state, and `notify` needs sinks in the topology',
    );
  }

  const guard = partitionGuard(transport, channel);
  async function keepGuarding(): Promise<void> {
    for (; !stop.aborted; await sleep(guardEveryMs)) await guard(inputTopics);
  }
  async function checkTopics(): Promise<void> {
    await recordPartitionCounts(transport, channel);
    await guard(inputTopics);
    if (topology.fleet.evidenceMb > 0 && !(await channel.exists('checkpoints'))) {
      context.absentTopics.add('checkpoints');
      const missing = transport.fullName('checkpoints');
      connection.notify(`there is no topic ${missing}, so no evidence is kept; run \`fixwatch topics\`, and restart`);
    }
    const name = transport.fullName('history');
    if (!(await channel.exists('history'))) {
      context.absentTopics.add('history');
      connection.notify(`there is no topic ${name}, so past trust is not kept; run \`fixwatch topics\`, and restart`);
    } else if (history)
      historyFollower = new HistoryFollower(history.store, transport.open(abandon), connection.wire, name);
  }
  await unlessAbandoned(checkTopics(), stop);
  started = true;
  if (!stop.aborted) {
    const work = [...workers.map((worker) => worker.run()), follower?.run(stop), unlessAbandoned(keepGuarding(), stop)];
    keepHeapTuned(() => workers.some((worker) => worker.isRestoring()));
    const archive = context.absentTopics.has('checkpoints') ? undefined : openArchive(topology, options.state);
    if (archive)
      work.push(unlessAbandoned(archiveAlarms({ ...connection, channel: transport.open(stop) }, archive, stop), stop));
    await unlessAbandoned(Promise.all([...work, historyFollower?.run(stop)]), abandon);
  }
  void context.shared.close();
  await reporter.close();
  release?.();
}
