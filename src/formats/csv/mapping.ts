import { existsSync, readdirSync } from 'node:fs';
import * as z from 'zod';
import { FixwatchError } from '../../domain/errors.ts';
import { packageFile } from '../../domain/package-files.ts';
import { readYaml } from '../../domain/yaml-file.ts';
import { type Mapping, quantities, type Source } from './quantities.ts';
import { columnKey, type Table } from './table.ts';

function sourcesSchema(units: Record<string, number>): z.ZodType<Source[]> {
  const names = Object.keys(units);
  const unit = z.string().refine((name) => names.includes(name), {
    error: names.length > 0 ? `use one of: ${names.join(', ')}` : 'this quantity takes no unit',
  });
  const source = z.strictObject({
    column: z.string(),
    unit: unit.optional(),
    scale: z.number().default(1),
    optional: z.boolean().optional(),
  });
  const spelledOut = (value: unknown): unknown[] =>
    [value].flat().map((each) => (typeof each === 'object' ? each : { column: String(each) }));
  return z
    .preprocess(spelledOut, z.array(source))
    .transform((sources) => sources.map((each) => ({ ...each, scale: each.scale * (units[each.unit ?? ''] ?? 1) })));
}

const mappingSchema = z.strictObject({
  recognizedBy: z.array(z.string()).default([]),
  axes: z.enum(['aircraft', 'ros']).default('aircraft'),
  fused: z.boolean().default(false),
  columns: z.strictObject(
    Object.fromEntries(Object.entries(quantities).map(([name, units]) => [name, sourcesSchema(units).optional()])),
  ),
});

function readyNames(): string[] {
  return readdirSync(packageFile('mappings')).map((file) => file.replace(/\.yaml$/, ''));
}

function readMapping(name: string): z.output<typeof mappingSchema> {
  if (readyNames().includes(name)) return readYaml(packageFile('mappings', `${name}.yaml`), mappingSchema);
  if (existsSync(name)) return readYaml(name, mappingSchema);
  throw new FixwatchError('bad-config', `no mapping "${name}"; give a YAML file or one of: ${readyNames().join(', ')}`);
}

function hasColumn(table: Table, name: string): boolean {
  return table.columns.some((column) => columnKey(column) === columnKey(name));
}

/** The ready mapping that knows this header, if any. */
export function recognizeMapping(table: Table): Mapping | null {
  const ready = readyNames().map(readMapping);
  return ready.find(({ recognizedBy }) => recognizedBy.every((name) => hasColumn(table, name))) ?? null;
}

/** By the name of a ready mapping, or the path of a user's own, all of whose columns must be there. */
export function loadMapping(name: string, table: Table): Mapping {
  const mapping = readMapping(name);
  for (const [quantity, sources = []] of readyNames().includes(name) ? [] : Object.entries(mapping.columns)) {
    if (sources.some(({ column }) => hasColumn(table, column))) continue;
    const wanted = sources.map(({ column }) => `"${column}"`).join(' or ');
    throw new FixwatchError(
      'bad-config',
      `${name}: columns.${quantity}: the file has no column ${wanted}; it has ${table.columns.slice(0, 60).join(', ')}`,
    );
  }
  return mapping;
}
