// The estimators' residuals as the models read them: in spreads, and signed so that an attack raises them.
import type { Frame } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';

type Sign = { name: string; of: 'jamming' | 'capture' | 'pattern'; sign: number; usual?: number };

/** What each points to. A `capture` shows a spoofer at work, and a `pattern` shows one for as long as it sends. */
const signs: readonly Sign[] = [
  { name: 'cn0-fall', of: 'jamming', sign: -1 },
  { name: 'cn0-level', of: 'jamming', sign: -1 },
  { name: 'band-power', of: 'jamming', sign: 1 },
  { name: 'cn0-rise', of: 'capture', sign: 1 },
  { name: 'cn0-swing', of: 'capture', sign: 1, usual: 1 },
  { name: 'cn0-few', of: 'capture', sign: 1 },
  { name: 'oscillator', of: 'capture', sign: 0 },
  { name: 'code-carrier', of: 'capture', sign: 0 },
  { name: 'parting', of: 'capture', sign: 0 },
  { name: 'cn0-equal', of: 'pattern', sign: 1 },
  { name: 'cn0-lone-gps', of: 'pattern', sign: 1 },
  { name: 'cn0-balance', of: 'pattern', sign: 1 },
  { name: 'cn0-horizon', of: 'pattern', sign: 1, usual: 2 },
];

export const signNames: string[] = signs.map(({ name }) => name);
const places = new Map<string, number>(signNames.map((name, place) => [name, place]));

/** A feed may bring its residuals in different epochs, so the latest of each is kept, and its mean over seconds. */
type Reading = Record<'size' | 'sigmas' | 'lasting' | 'seenAtS', number>;
/** With the fading peak of each kind, in spreads. */
export type Signs = Record<Sign['of'], number> & { readings: Reading[] };

const fadesS = 10;
const lastingS = 6;
/** A held offset is any number of spreads out, and its peak would take minutes to fade. */
const mostSigmas = 8;

export function startSigns(): Signs {
  const readings = signs.map(() => ({ size: 0, sigmas: 0, lasting: 0, seenAtS: 0 }));
  return { jamming: 0, capture: 0, pattern: 0, readings };
}

export function readSigns(state: Signs, { residuals, timeS, stepS, intervalS }: Frame): void {
  const fading = 1 - smoothing(stepS, fadesS);
  state.jamming *= fading;
  state.capture *= fading;
  state.pattern *= fading;
  for (const { name, value, spread } of residuals) {
    const place = places.get(name);
    if (place === undefined) continue;
    const [{ of, sign, usual = 0 }, reading] = [signs[place], state.readings[place]];
    reading.size = sign === 0 ? Math.abs(value) : Math.max(0, sign * value);
    reading.sigmas = Math.min(reading.size / spread || 0, mostSigmas);
    reading.lasting += Math.min(smoothing(timeS - reading.seenAtS, lastingS), 0.4) * (reading.sigmas - reading.lasting);
    reading.seenAtS = timeS;
    state[of] = Math.max(state[of], reading.sigmas - usual);
  }
  for (const reading of state.readings)
    if (timeS - reading.seenAtS > 5 + intervalS) reading.size = reading.sigmas = reading.lasting = 0;
}
