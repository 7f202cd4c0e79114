import * as z from 'zod';
import type { Parameters } from '../../domain/parameters.ts';
import { shapeOf, typedName } from '../../domain/yaml-file.ts';
import { secret } from '../secret.ts';

const login = { username: typedName, password: secret };

export const kafkaParameters = {
  sessionTimeoutS: { default: 10, min: 1, max: 300, unit: 's', doc: "How soon a dead worker's partitions move." },
  voteWaitS: {
    default: 5,
    min: 0.1,
    max: 600,
    unit: 's',
    doc: 'How long `fuse` waits for a detector. For the same alerts whether or not one crashes, set it above the time of a restart.',
  },
  silentS: {
    default: 20,
    min: 1,
    max: 86_400,
    unit: 's',
    doc: 'How soon the devices of an ingest that has stopped are `silent`, but no sooner than three of their epochs.',
  },
  maxDevices: {
    default: 10_000,
    min: 1,
    max: 10_000_000,
    unit: '',
    doc: 'The devices that one worker takes on. The records of further ones are counted as rejects.',
  },
  bufferMb: {
    default: 1024,
    min: 0.01,
    max: 1e6,
    unit: 'MB',
    doc: "The size of ingest's disk buffer. When it is full, the oldest records are dropped and counted.",
  },
} satisfies Parameters;

export const kafkaSection = z
  .strictObject({
    brokers: z.array(z.string()).optional(),
    prefix: z.string().optional(),
    compression: z.enum(['none', 'gzip', 'snappy', 'lz4', 'zstd']).default('lz4'),
    tls: z
      .union([
        z.boolean(),
        z.strictObject({ ca: z.string().optional(), certificate: z.string().optional(), key: secret.optional() }),
      ])
      .optional(),
    sasl: z
      .strictObject({
        mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']).default('scram-sha-512'),
        ...login,
      })
      .optional(),
    registry: z
      .strictObject({
        url: z.url({ protocol: /^https?$/ }).refine((url) => !url.includes('@'), 'give the login under `login`'),
        login: z.strictObject(login).optional(),
      })
      .optional(),
    ...shapeOf(kafkaParameters),
  })
  .prefault({});
