import { registryDirectory, topicDirectory } from '../avro/directories.ts';
import { Wire } from '../avro/wire.ts';
import { kafkaTransport } from '../kafka/kafka-transport.ts';
import { type BrokerOptions, kafkaSettings } from '../kafka/settings.ts';
import type { Channel, Transport } from '../kafka/transport.ts';
import { readSecret } from '../topology/secret.ts';
import type { Topology } from '../topology/topology.ts';
import { printProblem } from './terminal.ts';

export { commandPatienceS } from '../kafka/kafka-transport.ts';

export interface KafkaOptions extends BrokerOptions {
  topology: string;
}

export interface Connection {
  transport: Transport;
  /** For anything but polling. */
  channel: Channel;
  wire: Wire;
  notify(text: string): void;
}

/** Every link of a process meets the same outage. */
const repeatMs = 10_000;

function notifier(): (text: string) => void {
  let last = { text: '', atMs: 0 };
  return (text) => {
    if (text === last.text && performance.now() - last.atMs < repeatMs) return;
    last = { text, atMs: performance.now() };
    printProblem('kafka', text);
  };
}

/** Checks the settings. Nothing is dialled until it is used. */
export async function connect(
  topology: Topology,
  options: BrokerOptions,
  patienceS?: number,
  signal: AbortSignal = new AbortController().signal,
): Promise<Connection> {
  const notify = notifier();
  const transport = kafkaTransport(kafkaSettings(topology, options), notify);
  const channel = transport.open(signal, patienceS);
  const { url, login } = topology.kafka.registry ?? {};
  const auth = login && {
    ...login,
    password: readSecret(login.password, topology.file, 'kafka.registry.login.password'),
  };
  const registry = url === undefined ? null : await registryDirectory({ url, login: auth }, notify, signal, patienceS);
  return { transport, channel, notify, wire: new Wire(topicDirectory(channel), registry, transport.fullName) };
}

/** Aborts `graceS` after `stop`, for work that should finish but must not hang. */
export function afterGrace(stop: AbortSignal, graceS: number): AbortSignal {
  const controller = new AbortController();
  stop.addEventListener('abort', () => setTimeout(() => controller.abort(), 1000 * graceS));
  return controller.signal;
}

/** Ends with the work, or with the signal, since a request to a frozen broker cannot be recalled. */
export async function unlessAbandoned(work: Promise<unknown>, abandon: AbortSignal): Promise<void> {
  const abandoned = new Promise((resolve) => abandon.addEventListener('abort', resolve));
  try {
    await Promise.race([work, abandoned]);
  } catch (error) {
    if (!abandon.aborted) throw error;
  }
}
