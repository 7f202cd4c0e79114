import { setMaxListeners } from 'node:events';
import { alertJson } from '../../domain/alerts.ts';
import { FixwatchError } from '../../domain/errors.ts';
import { Follower } from '../../runtime/follow.ts';
import type { Observe } from '../../runtime/tasks/verdicts.ts';
import { Worker } from '../../runtime/worker.ts';
import { loadTopology } from '../../topology/topology.ts';
import { type Desk, openDesk } from '../live/desk.ts';
import { stopSignal } from '../stop-signal.ts';
import { describeAlert } from '../terminal.ts';
import { afterGrace, type Connection, connect, type KafkaOptions, unlessAbandoned } from './connect.ts';
import { rolesOf, stagesOf } from './roles.ts';

export interface RunOptions extends KafkaOptions {
  stage?: string;
  staged?: boolean;
  port?: number;
  host?: string;
  json?: boolean;
}

/** To save and hand over, within the 30 s that Kubernetes allows. What is left undone is replayed. */
const graceS = 20;

function consoleFollower({ transport, wire }: Connection, desk: Desk, abandon: AbortSignal): Follower {
  return new Follower(transport.open(abandon), wire, {
    show: (outputs, earlier) => (earlier ? desk.restore(outputs) : desk.publish(outputs)),
    forget: desk.forget,
  });
}

/** Until SIGINT or SIGTERM. */
export async function run(options: RunOptions): Promise<void> {
  const stop = stopSignal();
  const abandon = afterGrace(stop, graceS);
  setMaxListeners(0, stop, abandon);
  const topology = loadTopology(options.topology);
  const stages = stagesOf(topology, options);
  const connection = await connect(topology, options, undefined, abandon);
  const { transport, channel } = connection;
  const workers: Worker[] = [];
  let follower: Follower | null = null;
  let started = false;

  const first = (reasons: (string | null | undefined)[]): string | null => reasons.find(Boolean) ?? null;
  const lagOf = (group: string, source: Worker | Follower | null) =>
    (source?.lag() ?? []).map((lag) => ({
      ...lag,
      group: transport.fullName(group),
      topic: transport.fullName(lag.topic),
    }));
  const desk = await openDesk({
    topology,
    port: options.port,
    host: options.host,
    sinks: false,
    seesFleet: stages.includes('console'),
    probes: {
      stuck: () => first(workers.map((worker) => worker.stuck())),
      unready: () =>
        first([
          stop.aborted ? 'stopping' : null,
          started ? null : (channel.problem ?? 'starting'),
          follower?.unready(),
          ...workers.map((worker) => worker.unready()),
        ]),
      lag: () => [...workers.flatMap((worker) => lagOf(worker.role.group, worker)), ...lagOf('console', follower)],
    },
  });
  if (desk.url !== null) console.error(`Serving ${desk.url} (Prometheus metrics at /metrics)`);

  const observe: Observe = ({ judged, alerts = [] }) => {
    desk.publish({ judged });
    for (const line of alerts) console.log(options.json ? JSON.stringify(alertJson(line)) : describeAlert(line));
  };
  const context = {
    ...connection,
    reader: channel,
    saveS: topology.fleet.saveS,
    countReject: desk.countReject,
    stop,
    abandon,
  };
  for (const stage of stages) {
    for (const role of await rolesOf(stage, topology, desk.sinks, observe)) workers.push(new Worker(role, context));
  }
  if (stages.includes('console') && desk.url !== null) follower = consoleFollower(connection, desk, abandon);
  if (workers.length === 0 && follower === null) {
    throw new FixwatchError(
      'bad-argument',
      'nothing to do: `console` needs --port, and `notify` needs sinks in the topology',
    );
  }

  await unlessAbandoned(channel.places('state'), stop);
  started = true;
  if (!stop.aborted)
    await unlessAbandoned(Promise.all([...workers.map((worker) => worker.run()), follower?.run(stop)]), abandon);
  await desk.close();
}
