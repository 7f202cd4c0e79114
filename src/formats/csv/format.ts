import type { Format } from '../format.ts';

export const csv: Format = { name: 'csv', recognize: () => 0, open: () => Promise.reject(new Error('not built yet')) };
