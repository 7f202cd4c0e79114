import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { FixwatchError, problemOf } from '../domain/errors.ts';

/** A topology says where a secret is, and never holds one. */
export const secret = z.union([z.strictObject({ env: z.string() }), z.strictObject({ file: z.string() })], {
  error: 'say where the secret is: { env: NAME } or { file: PATH }',
});

export type Secret = z.output<typeof secret>;

/** A file is relative to the topology. `setting` names the key in an error. */
export function readSecret(source: Secret, topologyFile: string, setting: string): string {
  let value: string | undefined;
  try {
    value =
      'env' in source ? process.env[source.env] : readFileSync(resolve(dirname(topologyFile), source.file), 'utf8');
  } catch (error) {
    throw new FixwatchError('bad-config', `${setting}: ${Object.values(source)[0]}: ${problemOf(error)}`);
  }
  if (value?.trim()) return value.trim();
  const problem =
    'env' in source ? `set the environment variable ${source.env}` : `${source.file} is empty; put the secret in it`;
  throw new FixwatchError('bad-config', `${setting}: ${problem}`);
}
