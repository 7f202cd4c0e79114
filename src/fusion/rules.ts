import type { Parameters, Settings } from '../domain/parameters.ts';

export const fusionParameters = {
  clearS: {
    default: 15,
    min: 0,
    max: 3600,
    unit: 's',
    doc: 'How long a crossed check must stay clear before it stops counting.',
  },
  pauseS: {
    default: 90,
    min: 0,
    max: 3600,
    unit: 's',
    doc: 'A jammer may pause, or make way for a spoofer. Its alert waits as long as it has lasted, from half of this to all of it. The signs of a spoofer wait for half.',
  },
  supportS: {
    default: 5,
    min: 0,
    max: 600,
    unit: 's',
    doc: 'How long a supporting vote waits for another detector to agree.',
  },
  statusS: { default: 5, min: 0.1, max: 3600, unit: 's', doc: 'How often an unchanged status is repeated.' },
} satisfies Parameters;

export interface FusionRules extends Settings<typeof fusionParameters> {
  /** Names of the detectors that are learned models. */
  learned: ReadonlySet<string>;
  /** Names of the detectors that vote into the status and metrics only. */
  shadow: ReadonlySet<string>;
  /** Names of the detectors that keep their baselines through a maintenance window. */
  outlasting: ReadonlySet<string>;
}
