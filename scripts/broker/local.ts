import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { kafkaClassPath } from './maven.ts';

export interface LocalOptions {
  nodes?: number;
  /** Adds a listener with TLS, SCRAM and PLAIN. */
  secure?: boolean;
  /** Of the first node. Otherwise a free one. */
  port?: number;
  /** Adds a listener to the first node that names this port as its own, for a relay that a test can cut. */
  relayPort?: number;
}

export interface LocalCluster {
  brokers: string[];
  secure: { brokers: string[]; caFile: string; username: string; password: string } | null;
  /** Where the relay must connect. */
  relayTarget: number;
  /** As a power cut would. */
  kill(node: number): Promise<void>;
  revive(node: number): Promise<void>;
  stop(): Promise<void>;
}

const run = promisify(execFile);
const host = '127.0.0.1';
const username = 'fixwatch';
const quickJvm = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, host));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Writes a self-signed certificate to `caFile`, and gives the settings of the secure listener. */
async function secureSettings(folder: string, caFile: string, password: string): Promise<Record<string, string>> {
  const keystore = join(folder, 'broker.p12');
  const store = [
    '-keystore',
    keystore,
    '-storepass',
    password,
    '-alias',
    'broker',
    ...quickJvm.map((flag) => `-J${flag}`),
  ];
  await run('keytool', ['-genkeypair', '-keyalg', 'EC', '-dname', 'CN=localhost', '-ext', `SAN=ip:${host}`, ...store]);
  await run('keytool', ['-exportcert', '-rfc', '-file', caFile, ...store]);
  const modules = 'org.apache.kafka.common.security';
  return {
    'ssl.keystore.type': 'PKCS12',
    'ssl.keystore.location': keystore,
    'ssl.keystore.password': password,
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'allow.everyone.if.no.acl.found': 'true',
    'sasl.enabled.mechanisms': 'SCRAM-SHA-512,PLAIN',
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${modules}.scram.ScramLoginModule required;`,
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `${modules}.plain.PlainLoginModule required user_${username}="${password}";`,
  };
}

function started(child: ChildProcess): Promise<void> {
  let log = '';
  return new Promise((resolve, reject) => {
    child.stderr?.on('data', (chunk) => {
      log = log.slice(-4000) + chunk;
      if (log.includes('Kafka Server started')) resolve();
    });
    child.on('error', reject).on('exit', () => reject(new Error(`the broker did not start:\n${log}`)));
  });
}

/** Apache Kafka in KRaft mode on loopback, with its data in a temporary folder. */
export async function startLocal({
  nodes = 1,
  secure = false,
  port,
  relayPort,
}: LocalOptions = {}): Promise<LocalCluster> {
  const logging = ['defaultLogLevel=error', 'log.kafka.server.KafkaRaftServer=info'];
  const java = [
    ...quickJvm,
    ...logging.map((setting) => `-Dorg.slf4j.simpleLogger.${setting}`),
    '-cp',
    kafkaClassPath(),
  ];
  const folder = mkdtempSync(join(tmpdir(), 'fixwatch-kafka-'));
  const ids = [...Array(nodes).keys()];
  const ports = await freePorts(3 * nodes + 1);
  const relayTarget = ports[3 * nodes];
  ports[0] = port ?? ports[0];
  const [plain, control, tls] = [0, 1, 2].map((kind) => ids.map((id) => `${host}:${ports[kind * nodes + id]}`));
  const password = randomBytes(12).toString('hex');
  const caFile = join(folder, 'ca.pem');
  const clusterId = `A${randomBytes(15).toString('hex').slice(0, 20)}A`;
  const children: ChildProcess[] = [];
  const settingsFile = (id: number): string => join(folder, `${id}.properties`);

  async function format(id: number, security: Record<string, string>): Promise<void> {
    const served = `PLAINTEXT://${plain[id]}${secure ? `,SASL_SSL://${tls[id]}` : ''}`;
    const relayed = (at?: number): string => (relayPort && id === 0 ? `,RELAYED://${host}:${at}` : '');
    const settings = {
      'process.roles': 'broker,controller',
      'node.id': id,
      'controller.quorum.voters': control.map((address, voter) => `${voter}@${address}`).join(),
      'controller.listener.names': 'CONTROLLER',
      listeners: `${served}${relayed(relayTarget)},CONTROLLER://${control[id]}`,
      'advertised.listeners': served + relayed(relayPort),
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT,RELAYED:PLAINTEXT',
      'log.dirs': join(folder, `data-${id}`),
      'auto.create.topics.enable': false,
      'offsets.topic.replication.factor': nodes,
      'offsets.topic.num.partitions': 1,
      'group.initial.rebalance.delay.ms': 0,
      'group.min.session.timeout.ms': 1000,
      'log.cleaner.dedupe.buffer.size': 2 ** 23,
      'log.index.size.max.bytes': 2 ** 20,
      'num.network.threads': 1,
      'num.io.threads': 2,
      ...security,
    };
    writeFileSync(
      settingsFile(id),
      Object.entries(settings)
        .map(([key, value]) => `${key}=${value}\n`)
        .join(''),
    );
    const user = secure ? ['--add-scram', `SCRAM-SHA-512=[name=${username},password=${password}]`] : [];
    await run('java', [...java, 'kafka.tools.StorageTool', 'format', '-t', clusterId, '-c', settingsFile(id), ...user]);
  }

  function revive(id: number): Promise<void> {
    children[id] = spawn('java', [...java, 'kafka.Kafka', settingsFile(id)], { stdio: ['ignore', 'ignore', 'pipe'] });
    return started(children[id]);
  }

  async function kill(id: number): Promise<void> {
    if (children[id]?.kill('SIGKILL')) await once(children[id], 'exit');
  }

  async function stop(): Promise<void> {
    await Promise.all(ids.map(kill));
    rmSync(folder, { recursive: true, force: true });
  }

  process.once('exit', () => {
    for (const child of children) child.kill('SIGKILL');
  });
  try {
    const security = secure ? await secureSettings(folder, caFile, password) : {};
    await Promise.all(ids.map((id) => format(id, security)));
    await Promise.all(ids.map(revive));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    brokers: plain,
    secure: secure ? { brokers: tls, caFile, username, password } : null,
    relayTarget,
    kill,
    revive,
    stop,
  };
}
