import { messageOf } from '../../domain/errors.ts';
import { noOutputs, type Outputs } from '../../domain/outputs.ts';
import { type Request, recordOf } from '../../domain/planned-work.ts';
import type { Alert, InputRecord, Status } from '../../domain/records.ts';
import { consensusStage } from '../../runtime/consensus-stage.ts';
import { correlateStage } from '../../runtime/correlate-stage.ts';
import { EvidenceKeeper } from '../../runtime/evidence-keeper.ts';
import { closedWithoutRecovery, heardAtMsOf, isAlarmed, openAlertOf, reconcile } from '../../runtime/open-alerts.ts';
import { Presence } from '../../runtime/presence.ts';
import { retire, runsOf } from '../../runtime/retirement.ts';
import { devicesIn, snapshotsIn } from '../../store/other-folders.ts';
import { answerRequests } from '../../store/requests.ts';
import { fleetKey, restoreSnapshot } from '../../store/saved-state.ts';
import { Store } from '../../store/store.ts';
import { detectionSettingsOf } from '../../topology/detection-settings.ts';
import { compileTopology } from '../../topology/pipeline.ts';
import { openArchive } from '../evidence/open.ts';
import { openHistory } from '../history/open.ts';
import type { DefaultFolder } from '../state-folder.ts';
import { printProblem } from '../terminal.ts';
import { openReporter, type Reporter, type ReporterOptions } from './reporter.ts';

export interface MonitorOptions extends Omit<ReporterOptions, 'store' | 'history'> {
  stateFolder?: string;
  /** A device goes on from one of these state folders if that has heard it later. */
  otherFolders?: Pick<DefaultFolder, 'related' | 'absorbed'>;
  /** Lines that no call of `process` returns, such as those of an accepted or a retired device. */
  onAlert?(line: Alert): void;
  /** The record that an operator's request has added to a device's stream. */
  onRequest?(record: InputRecord): void;
}

/** The embedded pipeline for live records, with correlation, the store and the reporter behind it. */
export interface Monitor {
  reporter: Reporter;
  /** Those whose state was restored. */
  devices: string[];
  /** Takes stamped records. The alerts include the lines of incidents. */
  process(records: InputRecord[]): Outputs;
  isAlarmed(device: string): boolean;
  /** Saves all state. */
  close(): Promise<void>;
}

interface Known {
  status: Status;
  /** In state from version 0.1.0. */
  unheardS?: number;
}

const tickS = 0.5;

const warn = (message: string): void => printProblem('saved state', message);

export async function openMonitor(options: MonitorOptions): Promise<Monitor> {
  const { topology, stateFolder, onAlert } = options;
  const { related = [], absorbed = [] } = options.otherFolders ?? {};
  const { fleet } = topology;
  const pipeline = (await compileTopology(topology))();
  const store = stateFolder === undefined ? undefined : await Store.open(stateFolder, fleet.saveS, warn);
  const history = openHistory(topology, stateFolder, options.port);
  const archive = openArchive(topology, stateFolder);
  const keeper = archive && new EvidenceKeeper(pipeline, archive, detectionSettingsOf(topology));
  const reporter = await openReporter({ ...options, store, history });
  const sinks = reporter.deliveries.map(({ name }) => name);
  const presence = new Presence(pipeline.stages);
  const correlation = correlateStage(fleet);
  const consensus = consensusStage(fleet);
  const known = new Map<string, Known>();
  const stages = [
    ...pipeline.stages,
    presence,
    correlation,
    consensus,
    { name: 'known', fingerprint: '1', states: known },
  ];

  /** A line and the state that gave it are committed together before anyone hears of it, so no crash opens it twice. */
  function publish(outputs: Partial<Outputs> & Pick<Outputs, 'alerts'>): void {
    if (store !== undefined && outputs.alerts.length > 0) {
      for (const { scope, devices } of outputs.alerts) if (scope === 'device') store.noteChange(devices[0], true);
      store.noteChange(fleetKey, true);
      store.append(outputs.alerts, sinks);
      store.commit();
    }
    reporter.publish(outputs);
  }

  function judge(records: InputRecord[]): Outputs {
    const outputs = (keeper ?? pipeline).process(records);
    for (const status of outputs.statuses) known.set(status.device, { status });
    outputs.alerts.push(...correlation.process(outputs.statuses));
    // These wait for each device's next frame, and give no output yet.
    const contradictions = consensus.process(outputs.statuses);
    if (contradictions.length > 0) (keeper ?? pipeline).process(contradictions);
    for (const { frame } of outputs.judged) store?.noteChange(frame.device);
    store?.noteChange(fleetKey);
    publish(outputs);
    return outputs;
  }

  const sought = new Set<string>();
  function inherit(device: string): void {
    sought.add(device);
    for (const snapshot of snapshotsIn(related, device, warn)) {
      const theirs = { name: 'fuse', fingerprint: pipeline.stages.at(-1)?.fingerprint ?? '', states: new Map() };
      restoreSnapshot([theirs], snapshot);
      if (heardAtMsOf([theirs], device) <= heardAtMsOf(stages, device)) continue;
      const replaced = openAlertOf(stages, device);
      restoreSnapshot(stages, snapshot);
      store?.noteChange(device, true);
      const open = openAlertOf(stages, device);
      if (replaced !== null && replaced.id !== open?.id)
        announce([closedWithoutRecovery(replaced, `Another watch has heard ${device} since`)]);
      if (open === null) continue;
      store?.append([open], []);
      reporter.restore({ alerts: [open] });
    }
  }

  function process(records: InputRecord[]): Outputs {
    if (related.length > 0) for (const { device } of records) if (!sought.has(device)) inherit(device);
    const input = records.map((record) => ({ key: record.device, offset: 0, timestampMs: 0, record }));
    let outputs = noOutputs();
    for (const { entries, retired } of runsOf(presence.admit(input))) {
      // Only time-outs retire a device, and they come with no other records.
      if (entries.length > 0) outputs = judge(entries.map(({ record }) => record));
      if (retired === null) continue;
      store?.noteChange(retired, true);
      announce(retire(stages, retired));
      reporter.forget(retired);
      keeper?.forget(retired);
    }
    return outputs;
  }

  function announce(alerts: Alert[]): void {
    publish({ alerts });
    for (const line of alerts) onAlert?.(line);
  }

  function grant(request: Request): boolean {
    const { device } = request;
    if (!presence.states.has(device)) return false;
    const kind = known.get(device)?.status.kind;
    // Also where it gives no line, as for a window that lies ahead.
    store?.noteChange(device, true);
    const record = recordOf(request, kind);
    const { alerts } = process([record]);
    options.onRequest?.(record);
    for (const line of alerts) onAlert?.(line);
    return true;
  }

  function restore(from: Store): void {
    const logged = from.restore([...stages, ...reporter.stages]);
    const { open, closing } = reconcile(
      stages,
      correlation.state(),
      logged.map(({ line }) => line),
    );
    for (const [device, { unheardS }] of known) presence.expect(device).quietS ||= unheardS ?? 0;
    for (const { devices } of open.filter(({ scope }) => scope === 'device')) presence.expect(devices[0]);
    for (const { id } of open) archive?.resume(id);
    from.append(open, []);
    from.commit();
    const latest = from.latestLines();
    const ended = new Set(latest.flatMap(({ id, state }) => (state === 'resolved' ? id : [])));
    history?.take({ alerts: latest });
    reporter.resend(logged);
    reporter.restore({ alerts: latest.filter(({ id }) => ended.has(id)) });
    reporter.restore({ statuses: [...known.values()].map(({ status }) => status), alerts: open });
    announce(closing);
  }

  if (store !== undefined) restore(store);
  // These are expected even if they never send again.
  for (const device of devicesIn(absorbed, warn)) inherit(device);
  let requestsFailed = false;
  const timer = setInterval(() => {
    process(presence.timeOuts(tickS, { silentS: null, retireS: fleet.retireS }));
    store?.tick(tickS);
    keeper?.tick(tickS);
    try {
      store?.use((database) => answerRequests(database, grant));
    } catch (error) {
      if (!requestsFailed) warn(`cannot take requests: ${messageOf(error)}`);
      requestsFailed = true;
    }
  }, 1000 * tickS).unref();

  return {
    reporter,
    devices: [...presence.states.keys()],
    process,
    isAlarmed: (device) => isAlarmed(stages, device),
    async close(): Promise<void> {
      clearInterval(timer);
      keeper?.close();
      await reporter.close();
      store?.close();
    },
  };
}
