import * as z from 'zod';

export const sourcesSection = z.array(z.string()).default([]);
