import type { Format } from '../format.ts';
import { columnKey, findTable } from './table.ts';

function recognize(head: Buffer): number {
  const columns = findTable(head.toString())?.columns ?? [];
  if (columns.some((name) => /^(uptimes|latitudedeg|gnsstime)$/.test(columnKey(name)))) return 0.9;
  // Any other format that sees its own marks in the text comes first.
  const isText = columns.every((name) => name.length < 200 && !/\p{Cc}/u.test(name));
  return columns.length > 0 && isText && /[\r\n][^\r\n]*\d[\s"]*[,;\t|]/.test(head.toString('latin1', 0, 8192))
    ? 0.01
    : 0;
}

export const csv: Format = {
  name: 'CSV',
  recognize,
  open: async (context, head) => (await import('./reader.ts')).csvReader(context, head),
};
