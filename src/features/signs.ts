// The estimators' residuals as the models read them: in spreads, and signed so that an attack raises them.
import type { Frame, Summary } from '../domain/records.ts';
import { smoothing } from '../domain/statistics.ts';

type Sign = { name: string; of: 'jamming' | 'capture' | 'pattern'; sign: number; usual: number };

/**
 * What each points to. A `capture` shows a spoofer at work, and a `pattern` shows one for as long as it sends.
 * `cn0-horizon` is left out: a true sky can hold it high for an hour, which is longer than training shows.
 */
const signs: readonly Sign[] = [
  { name: 'cn0-fall', of: 'jamming', sign: -1, usual: 0 },
  { name: 'cn0-level', of: 'jamming', sign: -1, usual: 0 },
  { name: 'band-power', of: 'jamming', sign: 1, usual: 0 },
  { name: 'cn0-rise', of: 'capture', sign: 1, usual: 0 },
  { name: 'cn0-swing', of: 'capture', sign: 1, usual: 1 },
  { name: 'cn0-few', of: 'capture', sign: 1, usual: 0 },
  { name: 'oscillator', of: 'capture', sign: 0, usual: 0 },
  { name: 'code-carrier', of: 'capture', sign: 0, usual: 0 },
  { name: 'parting', of: 'capture', sign: 0, usual: 0 },
  { name: 'cn0-equal', of: 'pattern', sign: 1, usual: 0 },
  { name: 'cn0-lone-gps', of: 'pattern', sign: 1, usual: 0 },
  { name: 'cn0-balance', of: 'pattern', sign: 1, usual: 0 },
];

export const signNames: string[] = signs.map(({ name }) => name);
const places = new Map<string, number>(signNames.map((name, place) => [name, place]));

/** A feed may bring its residuals in different epochs, so the latest of each is kept, and its mean over seconds. */
const fields = { size: 0, sigmas: 1, lasting: 2, seenAtS: 3 };
const fieldCount = 4;
export type Reading = Exclude<keyof typeof fields, 'seenAtS'>;

/** Where a sign's reading stands among `readings`. */
export function placeOf(name: string, reading: Reading): number {
  return fieldCount * signNames.indexOf(name) + fields[reading];
}

export type Signs = Record<Sign['of'], number> & { readings: number[] };

const fadesS = 10;
const lastingS = 6;
/** A held offset is any number of spreads out, and its peak would take minutes to fade. */
const mostSigmas = 8;

export function startSigns(): Signs {
  return { jamming: 0, capture: 0, pattern: 0, readings: new Array(fieldCount * signs.length).fill(0) };
}

export function strongestOf({ jamming, capture, pattern }: Signs | Summary): number {
  return Math.max(jamming, capture, pattern);
}

export function readSigns(state: Signs, { residuals, timeS, stepS, intervalS }: Frame): void {
  const fading = 1 - smoothing(stepS, fadesS);
  state.jamming *= fading;
  state.capture *= fading;
  state.pattern *= fading;
  const { readings } = state;
  for (const { name, value, spread } of residuals) {
    const place = places.get(name);
    if (place === undefined) continue;
    const { of, sign, usual } = signs[place];
    const at = fieldCount * place;
    const size = sign === 0 ? Math.abs(value) : Math.max(0, sign * value);
    const sigmas = Math.min(size / spread || 0, mostSigmas);
    const share = Math.min(smoothing(timeS - readings[at + fields.seenAtS], lastingS), 0.4);
    readings[at + fields.size] = size;
    readings[at + fields.sigmas] = sigmas;
    readings[at + fields.lasting] += share * (sigmas - readings[at + fields.lasting]);
    readings[at + fields.seenAtS] = timeS;
    if (sigmas > usual) state[of] = Math.max(state[of], sigmas - usual);
  }
  for (let at = 0; at < readings.length; at += fieldCount) {
    if (timeS - readings[at + fields.seenAtS] <= 5 + intervalS) continue;
    readings[at + fields.size] = readings[at + fields.sigmas] = readings[at + fields.lasting] = 0;
  }
}
