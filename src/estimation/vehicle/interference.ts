import type { Epoch, Frame } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { isRaised } from '../../domain/votes.ts';
import { residualOf } from '../estimator.ts';
import { type FrontEnds, watchFrontEnds } from '../receiver/front-end.ts';
import { reception } from './reception.ts';
import { addGated, residualFrom, vehicleEstimator } from './residuals.ts';

type State = ReturnType<typeof start>;

/** Two signs must come together here, so each needs fewer spreads than it would alone. */
const signSigmas = 4;
/** Longer than a steep turn shades the antenna. */
const shadedS = 5;
/** Cause and effect: autopilots read the front end only every few seconds. */
const togetherS = 6;
/** No electronics on board switch on this much power, and what they do switch on is harmless after this long. */
const overwhelming = 3;
const harmlessS = 30;
/** A crash shakes the receiver, and may leave its antenna in the grass or next to the electronics. */
const shakenS = 15;
const never = Number.NEGATIVE_INFINITY;

function start() {
  return {
    frontEnds: new Map() as FrontEnds,
    /** The last reading of power, where 1 is a sign, and the receiver's own last verdict. */
    power: { ratio: 0, restlessness: 1, gauge: '', atS: never, quietAtS: never },
    flag: { raised: null as string | null, atS: never },
    /** Satellites, before any harm; null until the first fix. */
    usual: null as number | null,
    harmedSinceS: null as number | null,
    upsetAtS: never,
    /** `captured` counts the satellites that have come through the power. */
    attack: null as Record<'onsetS' | 'usual' | 'fewest' | 'captured', number> | null,
  };
}

/** What reception has suffered: 1 for a third of the satellites, for fewer with twice the error, or for the fix itself. */
function addHarm(state: State, frame: Frame, { fix, fixLost }: Epoch): number {
  const [lost, error] = ['satellites-lost', 'stated-error'].map((name) => residualFrom(frame, reception, name));
  const share = lost ? lost.value / Math.max(3, (lost.count + lost.value) / 3) : 0;
  const harm = fix
    ? Math.max(0, share, Math.min(1.5 * share, (error?.value ?? 0) / Math.LN2))
    : Number(fixLost && state.usual !== null);
  if (fix) state.usual = lost ? lost.count + lost.value : 0;
  state.harmedSinceS = harm >= 1 ? (state.harmedSinceS ?? frame.timeS) : null;
  const sinceS = state.harmedSinceS ?? frame.timeS;
  if (lost === null) return harm;
  const loss = addGated(frame, 'satellite-loss', frame.timeS - sinceS, shadedS, sinceS);
  loss.count = lost.count;
  if (loss.value > 0) loss.explanation = `down from ${state.usual?.toFixed(0)}`;
  return harm;
}

function readPower({ frontEnds, power, flag, attack, harmedSinceS }: State, frame: Frame, { health }: Epoch): void {
  const { timeS } = frame;
  watchFrontEnds(frontEnds, frame, Math.min(timeS - power.atS, togetherS), attack ? 'harmed' : 'sound');
  const band = residualOf(frame, 'band-power');
  if (band) {
    // Motors swing some readings beyond the gate, where the baseline does not learn them.
    const weight = harmedSinceS === null && attack === null ? smoothing(Math.min(timeS - power.atS, 1), harmlessS) : 0;
    const ratio = Math.max(0, band.value) / (signSigmas * Math.sqrt(Math.max(1, power.restlessness)));
    power.restlessness += weight * (clamp(band.value, 0, signSigmas) ** 2 - power.restlessness);
    Object.assign(power, { ratio, gauge: band.subject, atS: timeS });
  }
  if (band && power.ratio < 1) power.quietAtS = timeS;
  if (!health || (health.jamming ?? health.spoofing) === null) return;
  flag.raised = isRaised(health.jamming) ? 'jamming' : null;
  if (isRaised(health.spoofing)) flag.raised = 'spoofing';
  flag.atS = timeS;
}

/** Shade takes satellites and adds no power; a vehicle's own electronics add power and take no satellites. */
function estimate(state: State, frame: Frame): void {
  if (frame.rebooted) Object.assign(state, start());
  const [{ epoch, timeS }, { power, flag }] = [frame, state];
  if (residualFrom(frame, reception, 'shock')?.explanation) state.upsetAtS = timeS;
  if (epoch === null) return;
  const harm = addHarm(state, frame, epoch);
  readPower(state, frame, epoch);
  if (timeS - Math.max(power.atS, flag.atS) > togetherS) return;
  const ratio = timeS - power.atS <= togetherS ? power.ratio : 0;
  const raised = timeS - flag.atS <= togetherS ? flag.raised : null;
  const [shown, harmedSinceS] = [Math.max(ratio, Number(raised !== null)), state.harmedSinceS ?? timeS];
  const coincide = timeS - harmedSinceS <= togetherS && (raised !== null || timeS - power.quietAtS <= harmlessS);
  // The more power there is, the less harm it takes.
  const both = Math.min(shown, harm * clamp(ratio / 1.5, 1, 2));
  const signs = (coincide || ratio >= overwhelming) && harmedSinceS - state.upsetAtS > shakenS ? both : 0;
  if (shown < 0.5) state.attack = null;
  const [onsetS, usual] = [Math.min(harmedSinceS, ratio >= 1 ? power.quietAtS : timeS), state.usual ?? 0];
  if (signs >= 1) state.attack ??= { onsetS, usual, fewest: usual, captured: 0 };
  const { attack } = state;
  const residual = addGated(frame, 'interference', attack ? shown : 0, 0.5, attack?.onsetS);
  residual.explanation = ratio >= 0.5 ? `the ${power.gauge}` : raised && `it reported ${raised}`;
  if (attack === null) return;
  // A jammer keeps satellites away for as long as its power lasts. Signals that come back through it are stronger.
  const count = epoch.fix?.satellites ?? (epoch.fixLost ? 0 : null);
  attack.fewest = Math.min(attack.fewest, count ?? attack.fewest);
  const regained = count !== null && count > Math.max(0.8 * attack.usual, (attack.usual + attack.fewest) / 2);
  if ((regained && power.atS === timeS && ratio >= 1) || raised === 'spoofing') attack.captured = count || 1;
  residual.count = attack.captured;
}

/** Loss of reception, and power in the band together with it. */
export const interference = vehicleEstimator('interference', start, estimate, [reception]);
