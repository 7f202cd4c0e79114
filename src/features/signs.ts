// The estimators' residuals as the models read them: in spreads, and signed so that an attack raises them.
import type { Frame } from '../domain/records.ts';
import { smoothing } from '../domain/statistics.ts';

type Sign = { name: string; of: 'jamming' | 'capture' | 'pattern'; sign: number; usual: number };

/** What each points to. A `capture` shows a spoofer at work, and a `pattern` shows one for as long as it sends. */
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
  { name: 'cn0-horizon', of: 'pattern', sign: 1, usual: 2 },
];

export const signNames: string[] = signs.map(({ name }) => name);
const places = new Map<string, number>(signNames.map((name, place) => [name, place]));

/** By sign. A feed may bring its residuals in different epochs, so the latest of each is kept, and its mean over seconds. */
type Readings = Record<'size' | 'sigmas' | 'lasting' | 'seenAtS', number[]>;
/** With the fading peak of each kind, in spreads. */
export type Signs = Record<Sign['of'], number> & Readings;

const fadesS = 10;
const lastingS = 6;
/** A held offset is any number of spreads out, and its peak would take minutes to fade. */
const mostSigmas = 8;

export function startSigns(): Signs {
  const zeros = (): number[] => signs.map(() => 0);
  const readings = { size: zeros(), sigmas: zeros(), lasting: zeros(), seenAtS: zeros() };
  return { jamming: 0, capture: 0, pattern: 0, ...readings };
}

export function readSigns(state: Signs, { residuals, timeS, stepS, intervalS }: Frame): void {
  const fading = 1 - smoothing(stepS, fadesS);
  state.jamming *= fading;
  state.capture *= fading;
  state.pattern *= fading;
  const { size, sigmas, lasting, seenAtS } = state;
  for (const { name, value, spread } of residuals) {
    const place = places.get(name);
    if (place === undefined) continue;
    const { of, sign, usual } = signs[place];
    size[place] = sign === 0 ? Math.abs(value) : Math.max(0, sign * value);
    sigmas[place] = Math.min(size[place] / spread || 0, mostSigmas);
    lasting[place] += Math.min(smoothing(timeS - seenAtS[place], lastingS), 0.4) * (sigmas[place] - lasting[place]);
    seenAtS[place] = timeS;
    if (sigmas[place] > usual) state[of] = Math.max(state[of], sigmas[place] - usual);
  }
  for (let place = 0; place < signs.length; place++)
    if (timeS - seenAtS[place] > 5 + intervalS) size[place] = sigmas[place] = lasting[place] = 0;
}
