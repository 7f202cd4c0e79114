// The estimators' residuals as the models read them: in spreads, and signed so that an attack raises them.
import type { Frame } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';

/** What each points to. A `capture` shows a spoofer at work, and a `pattern` shows one for as long as it sends. */
const signs = [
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
] as const;

export type SignName = (typeof signs)[number]['name'];
export const signNames: SignName[] = signs.map(({ name }) => name);
const places = new Map<string, number>(signNames.map((name, place) => [name, place]));

/** The latest of each residual, since a feed may bring them in different epochs, and the fading peak of each kind. */
export type Signs = Record<(typeof signs)[number]['of'], number> & Record<'sigmas' | 'values' | 'seenAtS', number[]>;

const fadesS = 10;

export function startSigns(): Signs {
  const zeros = (): number[] => signs.map(() => 0);
  return { jamming: 0, capture: 0, pattern: 0, sigmas: zeros(), values: zeros(), seenAtS: zeros() };
}

export function readSigns(state: Signs, { residuals, timeS, stepS, intervalS }: Frame): void {
  const fading = 1 - smoothing(stepS, fadesS);
  state.jamming *= fading;
  state.capture *= fading;
  state.pattern *= fading;
  for (const { name, value, spread } of residuals) {
    const place = places.get(name);
    if (place === undefined) continue;
    const sign: { of: 'jamming' | 'capture' | 'pattern'; sign: number; usual?: number } = signs[place];
    state.values[place] = sign.sign === 0 ? Math.abs(value) : Math.max(0, sign.sign * value);
    state.sigmas[place] = state.values[place] / spread || 0;
    state.seenAtS[place] = timeS;
    // A held offset is any number of spreads out, and its peak would take minutes to fade.
    state[sign.of] = Math.max(state[sign.of], Math.min(state.sigmas[place] - (sign.usual ?? 0), 8));
  }
  for (let place = 0; place < signs.length; place++)
    if (timeS - state.seenAtS[place] > 5 + intervalS) state.sigmas[place] = state.values[place] = 0;
}

export const sigmasOf = ({ sigmas }: Signs, name: SignName): number => sigmas[places.get(name) as number];
export const sizeOf = ({ values }: Signs, name: SignName): number => values[places.get(name) as number];
