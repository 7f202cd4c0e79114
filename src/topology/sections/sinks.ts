import * as z from 'zod';

export const sinksSection = z.strictObject({}).prefault({});
