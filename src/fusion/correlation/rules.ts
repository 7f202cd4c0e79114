import type { Parameters, Settings } from '../../domain/parameters.ts';

export const correlationParameters = {
  minDevices: {
    default: 3,
    min: 2,
    max: 1000,
    unit: '',
    doc: 'How many alarmed devices, or distant sites, make an incident.',
  },
  areaM: {
    default: 25_000,
    min: 1,
    max: 1e6,
    unit: 'm',
    doc: 'An alarmed device joins an area this close to one of its members.',
  },
  distantM: {
    default: 200_000,
    min: 1,
    max: 1e7,
    unit: 'm',
    doc: 'Sites this far apart do not share a transmitter on the ground.',
  },
  togetherS: {
    default: 60,
    min: 1,
    max: 86_400,
    unit: 's',
    doc: 'Faults at distant sites that begin within this time are one.',
  },
  gatherS: {
    default: 4,
    min: 0,
    max: 600,
    unit: 's',
    doc: 'How long a new alarm waits for others, so that they make one line.',
  },
} satisfies Parameters;

export type CorrelationRules = Settings<typeof correlationParameters>;
