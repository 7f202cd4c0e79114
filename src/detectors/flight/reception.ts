import { gravityMps2 } from '../../domain/geodesy.ts';
import type { Epoch, Frame, Vote } from '../../domain/records.ts';
import { statedErrorM } from '../../estimation/vehicle/observations.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { type BandLevels, type PowerRules, type Rise, readBandPower } from '../signal/band-power.ts';
import { type Level, learn, observe, riseOf, startLevel } from '../signal/level.ts';
import { isRaised } from '../signal/vendor-flags.ts';

const shared = { detector: 'flight-reception', aspect: 'signal', weight: 'sufficient' } as const;
const satelliteLoss = defineCheck({ ...shared, check: 'satellite-loss', unit: 's', cause: 'signal_loss' });
const interference = defineCheck({ ...shared, check: 'interference', unit: 'ratio', cause: 'jamming' });

/** Two signs must come together here, so each needs less proof than it would alone. */
const powerRules: PowerRules = { deviations: 4, confirmS: null, harmlessS: 30 };
/** Longer than a steep turn shades the antenna. */
const shadedS = 5;
/** Cause and effect: autopilots read the front end only every few seconds. */
const togetherS = 6;
/** No electronics on board switch on this much power. */
const overwhelming = 3;
/** A poor sky that has lasted this long is the new normal. */
const lastingS = 120;
const impactMps2 = 6 * gravityMps2;
const shakenS = 15;
const never = Number.NEGATIVE_INFINITY;

interface ReceptionState {
  satellites: Level;
  /** The logarithm of the error that the receiver states. */
  statedError: Level;
  bands: BandLevels;
  rise: Rise | null;
  riseAtS: number;
  /** The receiver's own verdict, from its last report that had one. */
  flagged: 'jamming' | 'spoofing' | null;
  flaggedAtS: number;
  hadFix: boolean;
  harmedSinceS: number | null;
  upsetAtS: number;
  attack: { onsetS: number; captured: boolean } | null;
}

function start(): ReceptionState {
  return {
    satellites: startLevel(),
    statedError: startLevel(),
    bands: new Map(),
    rise: null,
    riseAtS: never,
    flagged: null,
    flaggedAtS: never,
    hadFix: false,
    harmedSinceS: null,
    upsetAtS: never,
    attack: null,
  };
}

/** A crash shakes the receiver, and may leave its antenna in the grass or next to the electronics. */
function noteUpset(state: ReceptionState, frame: Frame): void {
  for (const { sample } of frame.samples) {
    const { accelMps2: force, attitude } = sample;
    const struck = force !== null && force.x * force.x + force.y * force.y + force.z * force.z > impactMps2 ** 2;
    if (struck || (attitude !== null && Math.abs(attitude.rollDeg) > 90)) state.upsetAtS = frame.timeS;
  }
}

/** What reception has suffered: 1 for a third of the satellites, for fewer with twice the error, or for the fix itself. */
function readHarm(state: ReceptionState, { fix, fixLost }: Epoch, timeS: number): number {
  if (fix === null) return Number(fixLost && state.hadFix);
  const { satellites, statedError } = state;
  const errorM = statedErrorM(fix);
  state.hadFix = true;
  observe(satellites, fix.satellites, timeS);
  observe(statedError, errorM > 0 ? Math.log(errorM) : null, timeS);
  const third = Math.max(3, satellites.usual / 3);
  const lost = fix.satellites === null ? 0 : -riseOf(satellites, third, powerRules.deviations);
  const harm = Math.max(0, lost, Math.min(1.5 * lost, riseOf(statedError, Math.LN2, powerRules.deviations)));
  if (state.attack === null && (harm < 1 || timeS - (state.harmedSinceS ?? timeS) > lastingS)) {
    learn(satellites, third);
    learn(statedError, Math.LN2);
  }
  return harm;
}

function readPower(state: ReceptionState, frame: Frame): void {
  const rise = readBandPower(state.bands, frame, powerRules, state.attack !== null);
  if (rise !== null) {
    state.rise = rise;
    state.riseAtS = frame.timeS;
  }
  const health = frame.epoch?.health;
  if (!health || (health.jamming ?? health.spoofing) === null) return;
  state.flagged = isRaised(health.jamming) ? 'jamming' : null;
  if (isRaised(health.spoofing)) state.flagged = 'spoofing';
  state.flaggedAtS = frame.timeS;
}

function satelliteLossVote({ satellites, harmedSinceS }: ReceptionState, timeS: number): Vote {
  if (satellites.atS !== timeS) return satelliteLoss.abstain('needs a satellite count');
  const vote = satelliteLoss.vote(timeS - (harmedSinceS ?? timeS), shadedS);
  if (vote.statistic < vote.threshold) return vote;
  vote.finding = `the receiver uses ${satellites.value} satellites, down from ${satellites.usual.toFixed(0)}`;
  vote.onsetS = harmedSinceS;
  return vote;
}

/** Shade takes satellites and adds no power; a vehicle's own electronics add power and take no satellites. */
function interferenceVote(state: ReceptionState, timeS: number, harm: number): Vote {
  const rise = timeS - state.riseAtS <= togetherS ? state.rise : null;
  const hasVerdict = timeS - state.flaggedAtS <= togetherS;
  if (rise === null && !hasVerdict)
    return interference.abstain("needs a noise floor, a jamming indicator or the receiver's flags");
  const flagged = hasVerdict ? state.flagged : null;
  const power = Math.max(0, rise?.ratio ?? 0);
  const shown = Math.max(power, Number(flagged !== null));
  if (shown < 0.5) state.attack = null;
  if (state.attack === null) {
    const harmedSinceS = state.harmedSinceS ?? timeS;
    const coincide = timeS - harmedSinceS <= togetherS || power >= overwhelming;
    const vote = interference.vote(coincide && harmedSinceS - state.upsetAtS > shakenS ? Math.min(shown, harm) : 0, 1);
    if (vote.statistic < 1) return vote;
    state.attack = { onsetS: Math.min(harmedSinceS, rise?.sinceS ?? timeS), captured: false };
  }
  // A jammer keeps satellites away for as long as its power lasts. Signals that come back through it are stronger.
  const regained = state.satellites.atS === timeS && state.satellites.value >= 0.8 * state.satellites.usual && harm < 1;
  state.attack.captured ||= (regained && state.riseAtS === timeS && power >= 1.5) || flagged === 'spoofing';
  const vote = interference.vote(shown, 0.5);
  vote.onsetS = state.attack.onsetS;
  vote.finding = `the receiver lost satellites as ${power >= 0.5 ? `the ${rise?.gauge}` : `it reported ${flagged}`}`;
  if (state.attack.captured) {
    vote.cause = 'spoofing';
    vote.aspect = 'position';
    if (power >= 0.5) vote.finding += ', and tracks signals that come through that power';
  }
  return vote;
}

function judge(state: ReceptionState, frame: Frame): Vote[] {
  const { epoch, timeS } = frame;
  if (frame.rebooted) Object.assign(state, start());
  noteUpset(state, frame);
  if (epoch === null)
    return [satelliteLoss.abstain('needs a satellite count'), interference.abstain('needs GNSS reports')];
  const harm = readHarm(state, epoch, timeS);
  state.harmedSinceS = harm >= 1 ? (state.harmedSinceS ?? timeS) : null;
  readPower(state, frame);
  return [satelliteLossVote(state, timeS), interferenceVote(state, timeS, harm)];
}

export const flightReception = defineDetector({
  name: 'flight-reception',
  doc: "A vehicle's satellite count and accuracy against its own baseline, and their loss together with power in the band.",
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge }),
});
