import * as z from 'zod';
import { typedName } from '../../domain/yaml-file.ts';
import { secret } from '../secret.ts';

const sourceEntry = z.strictObject({
  url: z.string().min(1),
  device: typedName.optional(),
  password: secret.optional(),
});

export type SourceEntry = z.output<typeof sourceEntry>;

export const sourcesSection = z
  .array(
    z.union([z.string(), sourceEntry], {
      error:
        'give a source URL, or a mapping with url and optionally device and password ({ env: NAME } or { file: PATH })',
    }),
  )
  .default([]);
