import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { FixwatchError, problemOf } from '../../domain/errors.ts';
import { validate } from '../../domain/yaml-file.ts';

export const bundleVersion = 1;

export const bundleFiles = {
  manifest: 'manifest.json',
  lines: 'alert.jsonl',
  capture: 'capture.jsonl.gz',
  report: 'report.html',
};

const versions = z.object({ fixwatch: z.string(), node: z.string() });

const manifestFile = z.object({
  bundleVersion: z.literal(bundleVersion, { error: 'a newer fixwatch wrote this bundle; upgrade this one' }),
  alert: z.string(),
  device: z.string(),
  exportedAt: z.string(),
  exportedWith: versions,
  /** The capture's records, in order. A restart, or a gap in a long alarm, begins a new part. */
  parts: z.array(
    z.object({
      records: z.int().min(0),
      /** The device's saved state before them; null for one that was new. */
      state: z
        .string()
        .regex(/^state\/\d+\.bin$/)
        .nullable(),
      topology: z.string().regex(/^settings\/\d+\/topology\.json$/),
      recordedWith: versions,
    }),
  ),
});

export type Manifest = z.output<typeof manifestFile>;

export function readManifest(bundle: string): Manifest {
  const file = join(bundle, bundleFiles.manifest);
  let value: unknown;
  try {
    value = JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    throw new FixwatchError('bad-input', `${file}: ${problemOf(error)}`);
  }
  return validate(file, value, manifestFile);
}
