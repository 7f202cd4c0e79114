import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type { SASLOptions } from 'kafkajs';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import { readSecret } from '../topology/secret.ts';
import type { Topology } from '../topology/topology.ts';

export interface BrokerOptions {
  /** Separated by commas. */
  brokers?: string;
  prefix?: string;
}

export interface KafkaSettings extends Pick<Topology['kafka'], 'compression' | 'sessionTimeoutS'> {
  brokers: string[];
  prefix: string;
  ssl: ConnectionOptions | boolean;
  sasl: SASLOptions | undefined;
}

function brokerAddress(text: string): string {
  const [, host, port = '9092'] = /^([\w.-]+)(?::(\d+))?$/.exec(text.trim()) ?? [];
  if (host !== undefined && Number(port) > 0 && Number(port) < 65_536) return `${host}:${port}`;
  // The text is not repeated, since a URL may hold a password.
  throw new FixwatchError('bad-config', 'write each broker as HOST:PORT, with no scheme or login');
}

function tlsOf({ file, kafka: { tls, sasl } }: Topology): KafkaSettings['ssl'] {
  // A login travels unprotected only where the topology says `tls: false`.
  if (typeof tls !== 'object') return tls ?? sasl !== undefined;
  function read(key: 'ca' | 'certificate', path: string | undefined): Buffer | undefined {
    try {
      return path === undefined ? undefined : readFileSync(resolve(dirname(file), path));
    } catch (error) {
      throw new FixwatchError('bad-config', `${file}: kafka.tls.${key}: ${messageOf(error)}`);
    }
  }
  return {
    ca: read('ca', tls.ca),
    cert: read('certificate', tls.certificate),
    key: tls.key && readSecret(tls.key, file, 'kafka.tls.key'),
  };
}

/** The command line and the environment win over the topology. */
export function kafkaSettings(topology: Topology, options: BrokerOptions): KafkaSettings {
  const { kafka, file } = topology;
  const brokers = options.brokers?.split(',') ?? kafka.brokers ?? [];
  if (brokers.length === 0) {
    throw new FixwatchError(
      'bad-config',
      'name the brokers with --brokers, FIXWATCH_KAFKA_BROKERS or kafka.brokers in the topology',
    );
  }
  const prefix = options.prefix ?? kafka.prefix ?? 'fixwatch';
  if (!/^[\w-][\w.-]{0,99}$/.test(prefix)) {
    throw new FixwatchError('bad-config', 'a topic prefix has 1 to 100 letters, digits, dots, hyphens or underscores');
  }
  return {
    brokers: brokers.map(brokerAddress),
    prefix: prefix.endsWith('.') ? prefix : `${prefix}.`,
    compression: kafka.compression,
    sessionTimeoutS: kafka.sessionTimeoutS,
    ssl: tlsOf(topology),
    sasl:
      kafka.sasl &&
      ({ ...kafka.sasl, password: readSecret(kafka.sasl.password, file, 'kafka.sasl.password') } as SASLOptions),
  };
}
