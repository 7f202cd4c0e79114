import * as z from 'zod';

export const kafkaSection = z.strictObject({}).prefault({});
