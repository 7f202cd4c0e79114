import { defer, type MonoTypeOperatorFunction, map } from 'rxjs';
import type { Preprocessing } from '../inference/model-folder.ts';
import { Projection } from '../inference/projection.ts';
import { blankValues } from './feature-set.ts';

/** What the operators carry. They pass its other fields on, and change nothing that they are given. */
export interface Rows {
  device: string;
  /** Rows of numbers, one after the other; null where there are none. */
  values: ArrayLike<number> | null;
}

/** `width` is that of the rows that come in. */
export type Scaling = Pick<Preprocessing, 'columns' | 'means' | 'deviations'> & { width: number };

/** The same for all, or chosen for each item that has values. */
type Setting<Item, Value> = Value | ((item: Item) => Value);

export function zScores(values: ArrayLike<number>, { width, columns, means, deviations }: Scaling): number[] {
  const scores = blankValues(Math.ceil(values.length / width) * columns.length);
  for (let first = 0, next = 0; first < values.length; first += width) {
    for (let index = 0; index < columns.length; index++)
      scores[next++] = (values[first + columns[index]] - means[index]) / deviations[index] || 0;
  }
  return scores;
}

const projections = new WeakMap<number[][], Projection>();

/** In single precision, as the models are. */
export function project(values: ArrayLike<number>, axes: Preprocessing['axes']): ArrayLike<number> {
  if (axes === null) return values;
  if (!projections.has(axes)) projections.set(axes, new Projection(axes));
  const { input, output, run } = projections.get(axes) as Projection;
  const components = blankValues(Math.ceil(values.length / input.length) * output.length);
  for (let first = 0, next = 0; first < values.length; first += input.length) {
    for (let index = 0; index < input.length; index++) input[index] = values[first + index];
    run();
    for (let index = 0; index < output.length; index++) components[next++] = output[index];
  }
  return components;
}

function mapValues<Item extends Rows, Value extends object | number | null>(
  setting: Setting<Item, Value>,
  change: (values: ArrayLike<number>, setting: Value, item: Item) => ArrayLike<number>,
): MonoTypeOperatorFunction<Item> {
  return map((item) => {
    if (!item.values?.length) return item;
    return { ...item, values: change(item.values, typeof setting === 'function' ? setting(item) : setting, item) };
  });
}

/** Keeps the chosen columns, as z-scores. An empty cell (NaN) becomes the mean. */
export function normalize<Item extends Rows>(scaling: Setting<Item, Scaling>): MonoTypeOperatorFunction<Item> {
  return mapValues(scaling, zScores);
}

/** Puts normalized rows on the principal axes, or with null leaves them. */
export function pca<Item extends Rows>(axes: Setting<Item, Preprocessing['axes']>): MonoTypeOperatorFunction<Item> {
  return mapValues(axes, project);
}

/**
 * Each device's latest rows, oldest first. Its first row stands in for those before it, so that judging starts at
 * once. `keptIn` gives the array that holds a device's window, for a caller who saves state.
 */
export function window<Item extends Rows>(
  length: Setting<Item, number>,
  keptIn?: (item: Item) => number[],
): MonoTypeOperatorFunction<Item> {
  return (items) =>
    defer(() => {
      const own = new Map<string, number[]>();
      function slide(row: ArrayLike<number>, rows: number, item: Item): ArrayLike<number> {
        if (rows === 1) return row;
        if (!keptIn && !own.has(item.device)) own.set(item.device, []);
        const kept = keptIn?.(item) ?? (own.get(item.device) as number[]);
        const older = kept.length === rows * row.length ? kept.length - row.length : 0;
        for (let index = 0; index < rows * row.length; index++)
          kept[index] = index < older ? kept[index + row.length] : row[index % row.length];
        kept.length = rows * row.length;
        return kept.slice();
      }
      return items.pipe(mapValues(length, slide));
    });
}
