import { basename } from 'node:path';
import { FixwatchError, messageOf } from '../../domain/errors.ts';
import { rowReader } from '../../formats/csv/rows.ts';
import { columnKey, findTable, numberIn, type Table } from '../../formats/csv/table.ts';
import { headBytes } from '../../formats/registry.ts';
import { fileBytes, peek } from '../../sources/bytes.ts';
import { attack, clean, Dataset, groupBy, requireRoom, type Series } from '../dataset.ts';

export interface TableOptions {
  label: string;
  /** The labels that mean an attack; all others are then clean. */
  attackLabels?: string[];
  group?: string;
  drop?: string[];
}

type Warn = (message: string) => void;

interface TableFile {
  path: string;
  /** Without the label and the group. */
  columns: Map<string, { name: string; index: number; numbers: number; texts: number; firstTextLine: number }>;
  rows: { label: number; group: string; values: number[] }[];
}

const cleanWords = /^(false|no|clean|normal|benign|authentic|genuine|nominal)$/;
const attackWords = /^(true|yes|attack|malicious|spoof|jam|meacon)/;

function labelOf(cell: string, table: Table, { attackLabels }: TableOptions): number | null {
  const [text, value] = [cell.trim().toLowerCase(), numberIn(cell, table)];
  const matches = (given: string): boolean => given.trim().toLowerCase() === text || Number(given) === value;
  if (text === '') return null;
  if (attackLabels) return attackLabels.some(matches) ? attack : clean;
  if (value === null) return null;
  if (value === 0 || cleanWords.test(text)) return clean;
  if ((Number.isInteger(value) && value > 0) || attackWords.test(text)) return attack;
  throw new FixwatchError(
    'bad-input',
    `cannot tell whether the label "${cell}" is an attack; use 0 and 1, or list the attacks with --attack-labels`,
  );
}

function indexOfColumn({ columns }: Table, name: string): number {
  const index = columns.findIndex((column) => columnKey(column) === columnKey(name));
  if (index >= 0) return index;
  throw new FixwatchError('bad-input', `no column "${name}"; it has: ${columns.join(', ')}`);
}

async function readTable(path: string, options: TableOptions, warn: Warn): Promise<TableFile> {
  const [head, chunks] = await peek(await fileBytes(path, warn), headBytes);
  const table = findTable(new TextDecoder().decode(head.subarray(0, headBytes)));
  if (table === null) throw new FixwatchError('bad-input', 'no table with a header row was found');
  const labelAt = indexOfColumn(table, options.label);
  const groupAt = options.group === undefined ? -1 : indexOfColumn(table, options.group);
  const file: TableFile = { path, columns: new Map(), rows: [] };
  for (const [index, name] of table.columns.entries()) {
    if (index === labelAt || index === groupAt || name === '') continue;
    const key = columnKey(name);
    if (file.columns.has(key)) throw new FixwatchError('bad-input', `two columns are called "${name}"; rename one`);
    file.columns.set(key, { name, index, numbers: 0, texts: 0, firstTextLine: 0 });
  }
  const skipped: number[] = [];
  const reader = rowReader(table, {
    row(cells, line) {
      const fits = cells.slice(table.columns.length).every((cell) => cell.trim() === '');
      const label = fits ? labelOf(cells[labelAt] ?? '', table, options) : null;
      if (label === null) return void skipped.push(line);
      const values = new Array<number>(table.columns.length).fill(Number.NaN);
      for (const column of file.columns.values()) {
        const value = numberIn(cells[column.index] ?? '', table);
        if (value === null) continue;
        values[column.index] = value;
        if (!Number.isNaN(value)) column.numbers++;
        else if (column.texts++ === 0) column.firstTextLine = line;
      }
      requireRoom(
        file.rows.push({ label, group: groupAt < 0 ? path : (cells[groupAt] ?? '').trim(), values }) * values.length,
      );
    },
  });
  for await (const chunk of chunks) reader.push(chunk);
  reader.end();
  if (skipped.length > 0)
    warn(`${skipped.length} rows with no label or too many cells are left out, the first on line ${skipped[0]}`);
  if (file.rows.length === 0) throw new FixwatchError('bad-input', 'it has no labelled rows');
  return file;
}

/** The keys of the columns that hold numbers and are in every file. Says what becomes of the others. */
function usableColumns(files: TableFile[], drop: string[], warn: Warn): Map<string, string> {
  const names = new Map(
    files.toReversed().flatMap(({ columns }) => [...columns].map(([key, { name }]) => [key, name] as const)),
  );
  for (const name of drop) {
    if (!names.delete(columnKey(name)))
      throw new FixwatchError(
        'bad-argument',
        `--drop: no column "${name}"; there are: ${[...names.values()].join(', ')}`,
      );
  }
  const leftOut = groupBy(names.keys(), (key) => {
    const found = files.flatMap(({ columns }) => columns.get(key) ?? []);
    if (found.length < files.length) return 'columns that some files lack';
    return found.reduce((lead, { numbers, texts }) => lead + numbers - texts, 0) > 0
      ? null
      : 'columns of text or of empty cells';
  });
  leftOut.delete(null);
  for (const [reason, keys] of leftOut) {
    warn(`${reason} are left out: ${keys.map((key) => names.get(key)).join(', ')}`);
    for (const key of keys) names.delete(key);
  }
  if (names.size === 0) throw new FixwatchError('bad-input', 'no column of numbers is left to learn from');
  return names;
}

function seriesOf({ path, columns, rows }: TableFile, keys: string[], warn: Warn): Series[] {
  const kept = keys.flatMap((key) => columns.get(key) ?? []);
  const gaps = kept
    .filter(({ numbers }) => numbers < rows.length)
    .map(({ name, numbers, texts, firstTextLine }) => {
      return `${name} (${rows.length - numbers}${texts > 0 ? `, text on line ${firstTextLine}` : ''})`;
    });
  if (gaps.length > 0) warn(`${path}: empty and non-numeric cells get their column's mean: ${gaps.join(', ')}`);
  return [...groupBy(rows, ({ group }) => group)].map(([recording, own]) => ({
    recording,
    injected: false,
    values: Float64Array.from(own.flatMap(({ values }) => kept.map(({ index }) => values[index]))),
    labels: own.map(({ label }) => label),
    timesS: [...own.keys()],
  }));
}

/** One dataset for each list of files, all with the same columns. A file is one recording unless a column groups its rows. */
export async function readTables(lists: string[][], options: TableOptions, warn: Warn): Promise<Dataset[]> {
  const files = new Map<string, TableFile>();
  for (const path of lists.flat()) {
    try {
      files.set(path, await readTable(path, options, (message) => warn(`${path}: ${message}`)));
    } catch (error) {
      throw new FixwatchError(
        error instanceof FixwatchError ? error.code : 'unreadable',
        `${path}: ${messageOf(error)}`,
      );
    }
  }
  const columns = usableColumns([...files.values()], options.drop ?? [], warn);
  return lists.map((paths) => {
    const series = paths.flatMap((path) => seriesOf(files.get(path) as TableFile, [...columns.keys()], warn));
    return new Dataset(
      null,
      [...columns.values()],
      series,
      paths.map((path) => ({ name: basename(path) })),
    );
  });
}
