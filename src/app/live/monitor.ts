import { messageOf } from '../../domain/errors.ts';
import type { Outputs } from '../../domain/outputs.ts';
import { type Alert, type InputRecord, newInputRecord, type Status } from '../../domain/records.ts';
import { correlateStage, fleetKey, mournsRetired, retire } from '../../runtime/fleet-stages.ts';
import { StateFiles } from '../../store/state-files.ts';
import { compileTopology } from '../../topology/pipeline.ts';
import { printProblem } from '../terminal.ts';
import { openInbox } from './accept-inbox.ts';
import { type Desk, type DeskOptions, openDesk } from './desk.ts';
import { holdFolder } from './state-folder.ts';

export interface MonitorOptions extends DeskOptions {
  /** Lines that no call of `process` returns: those of an accepted or a retired device. */
  onAlert?(line: Alert): void;
}

/** The embedded pipeline for live records, with correlation, saved state and the desk behind it. */
export interface Monitor {
  desk: Desk;
  /** Those whose state was restored. */
  devices: string[];
  /** Takes stamped records. The alerts include the lines of incidents. */
  process(records: InputRecord[]): Outputs;
  /** Saves all state. */
  close(): Promise<void>;
}

interface Known {
  status: Status;
  /** Counted while running, since the host's clock may follow a spoofed receiver. */
  unheardS: number;
}

const tickS = 0.5;

export async function openMonitor(options: MonitorOptions): Promise<Monitor> {
  const { topology, stateFolder, onAlert } = options;
  const { fleet } = topology;
  const pipeline = (await compileTopology(topology))();
  const correlation = correlateStage(fleet);
  const known = new Map<string, Known>();
  const stages = [...pipeline.stages, correlation, { name: 'known', fingerprint: '1', states: known }];
  const warn = (message: string): void => printProblem('saved state', message);

  const release = stateFolder === undefined ? null : await holdFolder(stateFolder);
  const files = stateFolder === undefined ? null : new StateFiles(stateFolder, stages, fleet.saveS, warn);
  const answerRequests = stateFolder === undefined ? null : openInbox(stateFolder, accept);
  const desk = await openDesk(options);
  const statuses = [...known.values()].map(({ status }) => status);
  desk.restore({ statuses, alerts: [...statuses.flatMap(({ alert }) => alert ?? []), ...correlation.openIncidents()] });

  function publish(outputs: Partial<Outputs> & Pick<Outputs, 'alerts'>): void {
    desk.publish(outputs);
    if (files === null || outputs.alerts.length === 0) return;
    // At once, so that a crash cannot make an alarmed device look healthy, but never ahead of the notification.
    const keys = new Set(outputs.alerts.map(({ scope, devices }) => (scope === 'device' ? devices[0] : fleetKey)));
    desk.secured().then(
      () => files.save([...keys]),
      (error) => warn(messageOf(error)),
    );
  }

  function process(records: InputRecord[]): Outputs {
    const outputs = pipeline.process(records.filter((record) => !mournsRetired(record, known.has(record.device))));
    for (const status of outputs.statuses) {
      known.set(status.device, { status, unheardS: known.get(status.device)?.unheardS ?? 0 });
    }
    for (const { frame } of outputs.judged) {
      if (frame.control !== 'silence') (known.get(frame.device) as Known).unheardS = 0;
      files?.noteChange(frame.device);
    }
    outputs.alerts.push(...correlation.process(outputs.statuses));
    files?.noteChange(fleetKey);
    publish(outputs);
    return outputs;
  }

  function accept(device: string): boolean {
    const kind = known.get(device)?.status.kind;
    if (kind === undefined) return false;
    const { alerts } = process([newInputRecord({ device, kind, control: 'accept', receivedAtMs: Date.now() })]);
    for (const line of alerts) onAlert?.(line);
    return true;
  }

  function expire(device: string): void {
    const alerts = [...retire(stages, device), ...correlation.forget(device)];
    publish({ alerts });
    desk.forget(device);
    files?.noteChange(device);
    for (const line of alerts) onAlert?.(line);
  }

  let inboxFailed = false;
  const timer = setInterval(() => {
    for (const [device, entry] of known) {
      entry.unheardS += tickS;
      if (entry.unheardS > fleet.retireS) expire(device);
    }
    files?.tick(tickS);
    try {
      answerRequests?.();
    } catch (error) {
      if (!inboxFailed) warn(`cannot take accept requests: ${messageOf(error)}`);
      inboxFailed = true;
    }
  }, 1000 * tickS).unref();

  return {
    desk,
    devices: statuses.map(({ device }) => device),
    process,
    async close(): Promise<void> {
      clearInterval(timer);
      await desk.close();
      await files?.save();
      await release?.();
    },
  };
}
