import { FixwatchError } from '../domain/errors.ts';
import type { Frame, InputRecord } from '../domain/records.ts';
import { formatTime } from '../domain/time.ts';
import { csvField, type Value } from '../export/text.ts';
import type { FeatureSet } from '../features/feature-set.ts';
import { NavigationFeed } from '../sources/navigation-feed.ts';
import { sortFiles } from '../sources/navigation-files.ts';
import { type ReadOptions, readRecording } from '../sources/recording.ts';
import { Stamper } from '../sources/stamper.ts';
import { loadInventory } from '../topology/inventory.ts';
import { compileDetector, driver, newPreparation } from '../topology/pipeline.ts';
import { loadTopology } from '../topology/topology.ts';
import { readingOneFile } from './one-file.ts';
import { print } from './terminal.ts';
import { featureSetNamed } from './train.ts';

export interface ResidualsOptions extends ReadOptions {
  topology: string;
  inventory?: string;
  fixed?: boolean;
  features?: string;
}

interface Layout {
  header: readonly string[];
  rowsOf(frame: Frame): Value[][];
}

const perSignal = { cn0: 'cn0Db', carrier: 'carrierM', code: 'codeM' } as const;

const residualLayout: Layout = {
  header: ['residual', 'subject', 'value', 'spread', 'explanation'],
  rowsOf: (frame) => [
    ...frame.residuals.map(({ name, subject, value, spread, explanation }) => [
      name,
      subject,
      value,
      spread,
      explanation,
    ]),
    ...Object.entries(perSignal).flatMap(([name, field]) =>
      (frame[field]?.values ?? []).flatMap((value, index) => {
        const signal = frame.epoch?.signals[index];
        const spread = frame[field]?.spreads[index] ?? null;
        return Number.isNaN(value) ? [] : [[name, `${signal?.satellite} ${signal?.code}`, value, spread, null]];
      }),
    ),
  ],
};

function featureLayout(set: FeatureSet): Layout {
  const states = new Map<string, unknown>();
  const width = set.features.length;
  function rowsOf(frame: Frame): Value[][] {
    if (frame.kind !== set.kind) return [];
    if (!states.has(frame.device)) states.set(frame.device, set.start());
    const rows = set.rows(states.get(frame.device), frame);
    const values = (set.carried(frame) && rows) || [];
    return Array.from({ length: values.length / width }, (_, row) => values.slice(row * width, (row + 1) * width));
  }
  return { header: set.features, rowsOf };
}

function csvLine(cells: readonly Value[]): string {
  return `${cells.map((cell) => csvField(typeof cell === 'number' ? Number(cell.toPrecision(9)) : cell)).join()}\n`;
}

/** Prints what the topology's estimators make of one recording, or a feature set's rows, as CSV. */
export async function printResiduals(
  file: string,
  navigationFiles: string[],
  options: ResidualsOptions,
): Promise<void> {
  const topology = loadTopology(options.topology);
  const set = options.features === undefined ? null : featureSetNamed(options.features);
  const { header, rowsOf } = set ? featureLayout(set) : residualLayout;
  const readers = set
    ? [{ estimators: set.estimators ?? [], outlasting: false }]
    : await Promise.all(topology.detectors.map(compileDetector));
  const prepare = driver(newPreparation(readers).operator);
  const stamper = new Stamper('', loadInventory(topology, options).siteOf);
  const feed = new NavigationFeed((await sortFiles([file, ...navigationFiles])).navigation);
  let begun = false;
  async function write(records: InputRecord[]): Promise<void> {
    for (const frame of prepare(records)) {
      const lead = [frame.device, frame.timeS, formatTime(frame.gnssTimeMs)];
      const lines = rowsOf(frame).map((row) => csvLine([...lead, ...row]));
      if (lines.length === 0) continue;
      await print((begun ? '' : csvLine(['device', 'timeS', 'gnssTime', ...header])) + lines.join(''));
      begun = true;
    }
  }
  await readingOneFile(file, async (notes) => {
    for await (const batch of readRecording(file, options, notes))
      await write(feed.serve(batch).map((record) => stamper.stamp(record)));
    await write(stamper.end());
    if (!begun)
      throw new FixwatchError(
        'bad-input',
        `it gives no rows${set ? ` (${set.needs})` : ''}; \`fixwatch doctor\` says what it holds`,
      );
  });
}
