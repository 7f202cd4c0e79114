// Whether a receiver's residuals hold anything that an attack could have left.
import type { EpochSummary } from '../../domain/records.ts';
import { gateSigmas } from '../../estimation/sequential-test.ts';
import type { Trace } from '../feature-set.ts';
import { placeOf, signNames } from '../signs.ts';

/** Clean feeds keep the lasting residuals within about one spread, and some within two. */
const usualSigmas: Record<string, number> = { 'cn0-swing': 1.8, 'cn0-lone-gps': 1.3 };
/** Of the residuals together, in spreads beyond the usual. Less is needed while one of them is far out. */
const [slowLimits, suddenLimits] = [
  { faint: 1.2, telling: 1.8 },
  { faint: 0.6, telling: 1.2 },
];
/** What passers-by give, and on the move a row of bridges or trees. */
const innocentPulses = { fixed: 1.5, moving: 3.5 };
/** A cover on few signals is this even by chance. */
const coverEvenness = 4.5;
/** Snow that slides off and flex power lift all signals by this much, so it takes a second sign. */
const innocentRiseDb = 2.6;

export function traceOf({ signs, edges }: EpochSummary, fixed: boolean): Trace {
  const beyond = Object.fromEntries(
    signNames.map((name) => [name, Math.max(0, signs[placeOf(name, 'lasting')] - (usualSigmas[name] ?? 1))]),
  );
  beyond.pulses = Math.max(0, edges.pulses - innocentPulses[fixed ? 'fixed' : 'moving']);
  const evenFall = Math.min(edges.fallDb - 1, edges.fallSigmas - 2, edges.fallEvenness - coverEvenness);
  beyond['cn0-fall'] = Math.max(beyond['cn0-fall'], evenFall);
  if (signs[placeOf('cn0-rise', 'size')] < innocentRiseDb)
    beyond['cn0-rise'] = Math.min(beyond['cn0-rise'], slowLimits.faint);
  // A cover lowers the level, and a cable moves the gain. It takes both, or a fall, to show a jammer.
  const { 'cn0-level': level, 'band-power': power, ...others } = beyond;
  const sigmas = Math.hypot(...Object.values(others), Math.min(power, 2 * Math.max(level, beyond['cn0-fall'])));
  const sudden = signNames.some((name) => signs[placeOf(name, 'sigmas')] > 2 * gateSigmas);
  const { faint, telling } = sudden ? suddenLimits : slowLimits;
  return sigmas >= telling ? 'telling' : sigmas >= faint ? 'faint' : 'none';
}
