import type { EventDefinition } from './definition.ts';
import { equipment } from './equipment.ts';
import { obstructions } from './obstructions.ts';
import { propagation } from './propagation.ts';

/** A seed picks an event by its place in this order. */
const definitions = { ...obstructions, ...propagation, ...equipment };

export type EventKind = keyof typeof definitions;
export const eventCatalogue: Readonly<Record<EventKind, EventDefinition>> = definitions;
export const eventKinds = Object.keys(definitions) as EventKind[];
