import type { Format } from '../format.ts';

const recordLine =
  /^\W?\s*\{(?!\s*"class").*"(captureVersion|gnssTime|uptimeS|signals|fix|navigation|clockOffset|control)"\s*:/m;

export const jsonl: Format = {
  name: 'JSON Lines',
  recognize: (head) => (recordLine.test(head.toString('utf8', 0, 8192)) ? 1 : 0),
  open: async (context) => (await import('./reader.ts')).jsonlReader(context),
};
