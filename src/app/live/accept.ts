import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FixwatchError } from '../../domain/errors.ts';
import { askToAccept, hasSaved } from '../../store/accept-requests.ts';
import { isHeld } from '../../store/lock.ts';
import { loadTopology } from '../../topology/topology.ts';
import type { KafkaOptions } from '../kafka/connect.ts';
import { print, printable } from '../terminal.ts';
import { stateRoot } from './state-folder.ts';

export interface AcceptOptions extends KafkaOptions {
  state?: string;
}

async function runningWatch(device: string, given: string | undefined): Promise<string> {
  const root = stateRoot();
  const defaults = (existsSync(root) ? readdirSync(root) : []).filter((name) => name.startsWith('watch-'));
  const running = (given === undefined ? defaults.map((name) => join(root, name)) : [given]).filter(isHeld);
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

export async function accept(device: string, options: AcceptOptions): Promise<void> {
  const topology = loadTopology(options.topology);
  if (options.state === undefined && (options.brokers ?? topology.kafka.brokers) !== undefined) {
    await (await import('../kafka/accept.ts')).acceptOnKafka(device, topology, options);
  } else if (!(await askToAccept(await runningWatch(device, options.state), device))) {
    throw new FixwatchError(
      'bad-argument',
      `the watch has no device "${printable(device)}"; its console lists their ids`,
    );
  }
  await print(`${printable(device)}: its alert closes, and its present state becomes its baseline.\n`);
}
