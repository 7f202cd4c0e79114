import { decimalIn } from '../decimal.ts';

/** How a table is written. */
export interface Table {
  /** The header's cells, trimmed. */
  columns: string[];
  separator: string;
  /** Counted from 1. Titles and notes may stand above it. */
  headerLine: number;
  decimalComma: boolean;
  /** Lines end in a carriage return alone, as Excel for Mac saves them. */
  bareReturns: boolean;
}

const separators = [',', ';', '\t', '|'];
const maxTitleLines = 40;
const sampledRows = 200;

/** Counts names for a line and numbers against it; the pieces of "1,5;2,5" cut at its commas count as neither. */
function headerScore(cells: string[]): number {
  const names = new Set(cells.filter((cell) => /^[\s"'#%]*[\p{L}_]/u.test(cell))).size;
  return names - cells.filter((cell) => /^[\s"]*[-+]?[\d.,]+[\s"]*$/.test(cell)).length;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** A mark before exactly three digits may group thousands, so it decides only where nothing else does. */
function usesDecimalComma(rows: string[], separator: string): boolean {
  const text = rows.join('\n');
  const commaCells = separator === ',' ? (text.match(/"[-+\d.,eE ]+"/g) ?? []).join('\n') : text;
  const commas = count(commaCells, /\d,(\d{1,2}|\d{4,})(?!\d)|(?<![\d.,])0,\d|\d\.\d{3},\d/g);
  const points = count(text, /(?<![\d.:])\d+\.(\d{1,2}|\d{4,})(?![\d.])|(?<![\d.,])0\.\d/g);
  return commas === points ? separator !== ',' && /\d,\d/.test(text) : commas > points;
}

/** Finds the header in the first lines of a file; null where there is no table. */
export function findTable(head: string): Table | null {
  const bareReturns = !head.includes('\n') && /\r./.test(head);
  const lines = head.split(bareReturns ? '\r' : '\n', maxTitleLines + sampledRows);
  let best = { score: 1, index: -1, separator: ',' };
  for (const [index, line] of lines.slice(0, maxTitleLines).entries()) {
    for (const separator of separators) {
      const score = headerScore(line.split(separator));
      if (score > best.score) best = { score, index, separator };
    }
  }
  const { index, separator } = best;
  if (index < 0) return null;
  const header = lines[index].replace(/"([^"]*)"/g, (_, name: string) => name.replaceAll(separator, ' '));
  return {
    columns: header.split(separator).map((name) => name.trim()),
    separator,
    headerLine: index + 1,
    bareReturns,
    decimalComma: usesDecimalComma(lines.slice(index + 1), separator),
  };
}

/** A column's name without letter case, spaces and punctuation, for comparing. */
export function columnKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\d]/gu, '');
}

const grouped = /^[-+]?\d{1,3}([,' \u00a0\u202f]\d{3})+(\.\d*)?$/;
const noValue = /^(|-|nan|na|n\/a|#n\/a|null|none)$/i;

/** Null for an empty cell or a word for "no value"; NaN for anything else that is not a number. */
export function numberIn(cell: string, { decimalComma }: Table): number | null {
  if (cell === '') return null;
  const swapped = decimalComma ? cell.replace(/[.,]/g, (mark) => (mark === ',' ? '.' : ',')) : cell;
  const value = (swapped.length <= 15 && decimalIn(swapped, 0, swapped.length)) || Number(swapped);
  if (Number.isFinite(value) && (value !== 0 || cell.includes('0'))) return value;
  const text = swapped.trim().replace('\u2212', '-');
  if (noValue.test(text)) return null;
  const plain = Number(grouped.test(text) ? text.replace(/[^-+.\d]/g, '') : text);
  return Number.isFinite(plain) ? plain : Number.NaN;
}
