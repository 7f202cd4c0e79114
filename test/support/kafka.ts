import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, onTestFinished, vi } from 'vitest';
import { connect } from '../../src/app/connect.ts';
import { inputWriter } from '../../src/app/kafka/input-writer.ts';
import { entriesOf } from '../../src/avro/entries.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { bin, scratchFolder } from './pipeline.ts';

export const eventually = (check) => vi.waitFor(check, { timeout: 200_000, interval: 250 });

/** The built command in the background. It is killed when the test ends, and its messages are shown if that failed. */
export function launch(args, env = {}, program = bin) {
  const child = spawn(process.execPath, [program, ...args], { env: { ...process.env, ...env } });
  const exited = once(child, 'close').then(([status]) => status);
  const handle = {
    child,
    exited,
    stdout: '',
    stderr: '',
    signal(name) {
      child.kill(name);
      return exited;
    },
    async get(path) {
      const url = await eventually(() => handle.stderr.match(/http:\/\/127\.0\.0\.1:\d+/)[0]);
      const response = await fetch(url + path);
      return { status: response.status, text: await response.text() };
    },
    ready: () => eventually(async () => expect((await handle.get('/readyz')).status).toBe(200)),
  };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (chunk) => (handle[stream] += chunk));
  onTestFailed(() => console.error(`fixwatch ${args.join(' ')}\n${handle.stderr}`));
  onTestFinished(() => handle.signal('SIGKILL'));
  return handle;
}

/** Topics of its own under a fresh prefix, with a topology that points at them. */
export async function openDeployment(brokers, { kafka = {}, ...sections } = {}, partitions = 3) {
  const folder = scratchFolder();
  const prefix = `test-${randomUUID().slice(0, 8)}`;
  const settings = {
    fleet: { saveS: 1 },
    ...sections,
    kafka: { brokers, prefix, sessionTimeoutS: 5, silentS: 3600, ...kafka },
  };
  function topologyFile(changes = {}) {
    const file = join(folder, `${randomUUID()}.yaml`);
    writeFileSync(file, JSON.stringify({ ...settings, ...changes, kafka: { ...settings.kafka, ...changes.kafka } }));
    return file;
  }
  const file = topologyFile();
  const topology = loadTopology(file);
  const closing = new AbortController();
  const connection = await connect(topology, {}, undefined, closing.signal);
  const { channel, transport, wire } = connection;
  onTestFinished(() => {
    closing.abort();
    void channel.close();
  });
  if (partitions > 0) await transport.createTopics(partitions);
  const logs = new Map();

  function start(args, changes = undefined, env = {}) {
    const clean = { FIXWATCH_KAFKA_BROKERS: undefined, FIXWATCH_KAFKA_PREFIX: undefined, XDG_STATE_HOME: folder };
    return launch([...args, '--topology', changes ? topologyFile(changes) : file], { ...clean, ...env });
  }

  return {
    ...connection,
    folder,
    prefix,
    file,
    topology,
    start,
    worker: (stage, changes = undefined) =>
      start(['run', '--port', '0', ...(stage ? ['--stage', stage] : [])], changes),
    /** Runs a command to its end. */
    async command(args, changes = undefined, env = {}) {
      const handle = start(args, changes, env);
      const status = await handle.exited;
      return { status, stdout: handle.stdout, stderr: handle.stderr };
    },
    send: inputWriter(connection, (device, reason) => expect.fail(`${device}: ${reason}`)),
    /** Every entry that the topic holds now, repeats included. */
    async entries(topic) {
      if (!logs.has(topic))
        logs.set(
          topic,
          (await channel.places(topic)).map((place) => ({ ...place, offset: 0, entries: [] })),
        );
      for (const log of logs.get(topic)) {
        for await (const messages of channel.read(log)) {
          log.entries.push(...(await entriesOf(wire, topic, messages, () => {})));
          log.offset = (messages.at(-1)?.offset ?? log.offset - 1) + 1;
        }
      }
      return logs.get(topic).flatMap((log) => log.entries);
    },
    async records(topic) {
      return (await this.entries(topic)).flatMap(({ record }) => (record ? [plain(record)] : []));
    },
  };
}

export const plain = (value) => JSON.parse(JSON.stringify(value));

/** Drops the repeats, each of which must equal its original, and orders the lines by device. */
export function distinctLines(lines) {
  const firsts = new Map();
  for (const line of lines) {
    const name = `${line.id} ${line.revision}`;
    if (firsts.has(name)) expect(line).toEqual(firsts.get(name));
    else firsts.set(name, line);
  }
  return [...firsts.values()].sort((one, other) => one.devices[0].localeCompare(other.devices[0]));
}

export const deviceLines = (lines) => distinctLines(lines).filter(({ scope }) => scope === 'device');
