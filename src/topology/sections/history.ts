import * as z from 'zod';
import type { Parameters } from '../../domain/parameters.ts';
import { shapeOf } from '../../domain/yaml-file.ts';

export const historyParameters = {
  keepDays: { default: 400, min: 1, max: 36_500, unit: 'days', doc: 'How many UTC days with data are kept.' },
  maxMegabytes: {
    default: 2000,
    min: 1,
    max: 1e7,
    unit: 'MB',
    doc: 'The bound on `history.db`. The oldest series go first, and then the oldest days.',
  },
} satisfies Parameters;

export const historySection = z.strictObject(shapeOf(historyParameters)).prefault({});
