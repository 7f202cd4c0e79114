import { userInfo } from 'node:os';
import { FixwatchError } from '../domain/errors.ts';
import { plannedWorkProblem, type Request } from '../domain/planned-work.ts';
import { type MaintenanceWindow, type Note, newInputRecord } from '../domain/records.ts';
import { formatTime } from '../domain/time.ts';
import { isHeld } from '../store/lock.ts';
import { askWatch, hasSaved } from '../store/requests.ts';
import { loadTopology } from '../topology/topology.ts';
import type { KafkaOptions } from './connect.ts';
import { defaultFolders } from './state-folder.ts';
import { print, printable } from './terminal.ts';

export interface RequestOptions extends KafkaOptions {
  state?: string;
  by?: string;
  reason?: string;
}

export interface MaintenanceOptions extends RequestOptions {
  /** UTC milliseconds. */
  from?: number;
  /** Seconds. */
  for: number;
  end?: boolean;
}

async function runningWatch(device: string, given: string | undefined): Promise<string> {
  const running = (given === undefined ? defaultFolders('watch') : [given]).filter(isHeld);
  if (running.length === 0) {
    const problem =
      given === undefined
        ? 'no watch is running for this user; give its --state folder, or --brokers for Kafka'
        : `no watch is running on ${given}`;
    throw new FixwatchError('unavailable', problem);
  }
  if (running.length === 1) return running[0];
  const saved = await Promise.all(running.map((folder) => hasSaved(folder, device)));
  const candidates = running.filter((_, index) => saved[index]);
  if (candidates.length === 1) return candidates[0];
  throw new FixwatchError(
    'bad-argument',
    `several watches are running; choose one with --state: ${running.join(', ')}`,
  );
}

async function send(request: Request, options: RequestOptions): Promise<void> {
  const problem = plannedWorkProblem(newInputRecord(request));
  if (problem !== null) throw new FixwatchError('bad-argument', problem);
  const topology = loadTopology(options.topology);
  if (options.state === undefined && (options.brokers ?? topology.kafka.brokers) !== undefined) {
    await (await import('./kafka/requests.ts')).askKafka(request, topology, options);
  } else if (!(await askWatch(await runningWatch(request.device, options.state), request))) {
    throw new FixwatchError(
      'bad-argument',
      `the watch has no device "${printable(request.device)}"; its console lists their ids`,
    );
  }
}

function loginName(): string | null {
  try {
    return process.env.SUDO_USER || userInfo().username;
  } catch {
    // A container's user may have no name.
    return null;
  }
}

function noteOf({ by, reason }: RequestOptions): Note {
  return { by: by?.trim() || loginName(), reason: reason?.trim() || null };
}

export async function accept(device: string, options: RequestOptions): Promise<void> {
  await send({ device, control: 'accept', note: noteOf(options), maintenance: null }, options);
  await print(`${printable(device)}: its alert closes, and its present state becomes its baseline.\n`);
}

function windowOf(options: MaintenanceOptions): MaintenanceWindow {
  const fromMs = options.from ?? Date.now();
  const toMs = fromMs + 1000 * options.for;
  if (toMs <= Date.now()) throw new FixwatchError('bad-argument', 'that window is over; --from is in UTC');
  return { fromMs, toMs, ...noteOf(options) };
}

export async function maintenance(devices: string[], options: MaintenanceOptions): Promise<void> {
  const window = options.end ? null : windowOf(options);
  for (const device of devices) {
    await send({ device, control: 'maintenance', note: null, maintenance: window }, options);
    const outcome = window
      ? `untrusted, and pages nobody, from ${formatTime(window.fromMs)} to ${formatTime(window.toMs)}`
      : 'any present window ends, and those planned by command are cancelled';
    await print(`${printable(device)}: ${outcome}.\n`);
  }
}
