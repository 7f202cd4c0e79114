import * as z from 'zod';
import type { Parameters } from '../../domain/parameters.ts';
import { shapeOf } from '../../domain/yaml-file.ts';
import { correlationParameters } from '../../fusion/correlation/rules.ts';

export const fleetParameters = {
  ...correlationParameters,
  saveS: { default: 20, min: 0.1, max: 600, unit: 's', doc: "How often each device's state is saved." },
  retireS: {
    default: 604_800,
    min: 1,
    max: 1e9,
    unit: 's',
    doc: 'A device unheard of for this much running time is forgotten, unless it is under alarm.',
  },
  evidenceMb: {
    default: 1024,
    min: 0,
    max: 1e9,
    unit: 'MB',
    doc: 'The most that the input around alarms takes in a state folder. 0 keeps none, and writes no checkpoints.',
  },
} satisfies Parameters;

export const fleetSection = z.strictObject(shapeOf(fleetParameters)).prefault({});
