import * as z from 'zod';
import { typedName } from '../../domain/yaml-file.ts';
import { secret } from '../secret.ts';

const login = { username: typedName, password: secret };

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
    sessionTimeoutS: z.number().min(1).max(300).default(10),
    voteWaitS: z.number().min(0.1).max(600).default(5),
    silentS: z.number().min(1).max(86_400).default(20),
    maxDevices: z.int().min(1).max(10_000_000).default(10_000),
    bufferMb: z.number().min(0.01).max(1e6).default(1024),
  })
  .prefault({});
