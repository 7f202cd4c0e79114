// Writes the tables of docs/reference.md from the declarations in the source: `npm run reference`.
import { readFileSync, writeFileSync } from 'node:fs';
import { builtInDetectors } from '../src/detectors/registry.ts';
import { packageFile } from '../src/domain/package-files.ts';
import type { Parameters } from '../src/domain/parameters.ts';
import { table } from '../src/domain/table.ts';
import { fusionParameters } from '../src/fusion/rules.ts';
import { fleetParameters } from '../src/topology/sections/fleet.ts';
import { historyParameters } from '../src/topology/sections/history.ts';

export const referenceFile: string = packageFile('docs/reference.md');
const marker = '<!-- Everything below is written by `npm run reference`. -->';

function rowsOf(section: string, parameters: Parameters): string[][] {
  return Object.entries(parameters).map(([name, parameter]) => {
    const key = `\`${section}.${name}\``;
    if ('min' in parameter)
      return [
        key,
        `${parameter.default} ${parameter.unit}`.trim(),
        `${parameter.min} to ${parameter.max}`,
        parameter.doc,
      ];
    if (parameter.path) return [key, 'shipped', 'a path', parameter.doc];
    return [key, parameter.default, parameter.choices?.join(', ') ?? 'text', parameter.doc];
  });
}

export function referencePage(): string {
  const [written] = readFileSync(referenceFile, 'utf8').split(marker);
  const detectors = builtInDetectors.map(({ name, kinds, doc }) => [
    `\`${name}\``,
    kinds.map((kind) => `${kind}s`).join(', '),
    doc,
  ]);
  const parameters = [
    ...builtInDetectors.flatMap((detector) => rowsOf(`detectors.${detector.name}`, detector.parameters)),
    ...rowsOf('fusion', fusionParameters),
    ...rowsOf('fleet', fleetParameters),
    ...rowsOf('history', historyParameters),
  ];
  const tables = [
    '## Detectors',
    table(['name', 'for', 'watches'], detectors),
    '## Parameters',
    table(['key', 'default', 'range', 'meaning'], parameters),
  ];
  return `${written}${[marker, ...tables].join('\n\n')}\n`;
}

if (process.argv[1] === import.meta.filename) writeFileSync(referenceFile, referencePage());
