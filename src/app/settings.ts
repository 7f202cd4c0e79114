import { builtInDetectors } from '../detectors/registry.ts';
import type { Parameter, Parameters } from '../domain/parameters.ts';
import { fusionParameters } from '../fusion/rules.ts';
import { fleetParameters } from '../topology/sections/fleet.ts';
import { historyParameters } from '../topology/sections/history.ts';
import { kafkaParameters } from '../topology/sections/kafka.ts';
import { loadTopology } from '../topology/topology.ts';
import { print } from './terminal.ts';

const sections = {
  fusion: fusionParameters,
  fleet: fleetParameters,
  history: historyParameters,
  kafka: kafkaParameters,
};

function allowedBy(parameter: Parameter): string {
  if ('min' in parameter) return `${parameter.min} to ${parameter.max} ${parameter.unit}`.trim();
  return parameter.choices?.join(', ') ?? (parameter.path ? 'a path' : 'text');
}

function linesOf(parameters: Parameters, values: Record<string, unknown>): string[] {
  return Object.entries(parameters).flatMap(([name, parameter]) => {
    const changed = values[name] === parameter.default ? '' : `; by default ${parameter.default || 'none'}`;
    return [
      `  ${name}: ${values[name] === '' ? 'none' : values[name]} (${allowedBy(parameter)}${changed})`,
      `    ${parameter.doc}`,
    ];
  });
}

/** Prints a topology's detectors and parameters from their declarations, so that the list cannot go stale. */
export async function settings(options: { topology: string }): Promise<void> {
  const topology = loadTopology(options.topology);
  const running = topology.detectors.map(({ name, definition, settings, shadow }) => [
    `detectors.${name}, for ${definition.kinds.map((kind) => `${kind}s`).join(' and ')}${shadow ? ', in shadow' : ''}`,
    `  ${definition.doc}`,
    ...linesOf(definition.parameters, settings),
  ]);
  const others = Object.entries(sections).map(([name, parameters]) => [
    name,
    ...linesOf(parameters, topology[name as keyof typeof sections]),
  ]);
  const off = builtInDetectors
    .map(({ name }) => name)
    .filter((name) => !topology.detectors.some((each) => each.name === name));
  const blocks = [...running, ...(off.length > 0 ? [[`Switched off: ${off.join(', ')}`]] : []), ...others];
  await print(`${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`);
}
