import { gravityMps2 } from '../../domain/geodesy.ts';
import type { Frame, Health, VendorFlag, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { departure, isKnown, type Level, learn, observe, startLevel } from './level.ts';
import { measuredFix, statedErrorM } from './observations.ts';

const shared = { detector: 'flight-reception', aspect: 'signal', weight: 'sufficient' } as const;
const satelliteLoss = defineCheck({ ...shared, check: 'satellite-loss', unit: 's', cause: 'signal_loss' });
const interference = defineCheck({ ...shared, check: 'interference', unit: '', cause: 'jamming' });

/** Longer than a steep turn shades the antenna. */
const shadedS = 5;
/** Cause and effect: autopilots read the front end only every few seconds. */
const togetherS = 6;
/** A raised level that has done no harm for this long is the vehicle's own, such as a camera's. */
const harmlessS = 30;
/** A poor sky that has lasted this long is the new normal. */
const lastingS = 120;
const impactMps2 = 6 * gravityMps2;
const shakenS = 15;
const never = Number.NEGATIVE_INFINITY;

interface ReceptionState {
  satellites: Level;
  statedError: Level;
  noise: Level;
  indicator: Level;
  gain: Level;
  /** The last report that had any of the receiver's own verdicts. */
  flags: Health | null;
  flagsAtS: number;
  hadFix: boolean;
  saysLost: boolean;
  harmedSinceS: number | null;
  raisedSinceS: number | null;
  upsetAtS: number;
  attack: { onsetS: number; captured: boolean } | null;
}

function start(): ReceptionState {
  return {
    satellites: startLevel(),
    statedError: startLevel(),
    noise: startLevel(),
    indicator: startLevel(),
    gain: startLevel(),
    flags: null,
    flagsAtS: never,
    hadFix: false,
    saysLost: false,
    harmedSinceS: null,
    raisedSinceS: null,
    upsetAtS: never,
    attack: null,
  };
}

function isSet(flag: VendorFlag | null | undefined): boolean {
  return flag === 'indicated' || flag === 'critical';
}

/** A crash shakes the receiver, and may leave its antenna in the grass or next to the electronics. */
function noteUpset(state: ReceptionState, frame: Frame): void {
  for (const { sample } of frame.samples) {
    const { accelMps2: force, attitude } = sample;
    const struck = force !== null && force.x ** 2 + force.y ** 2 + force.z ** 2 > impactMps2 ** 2;
    if (struck || (attitude !== null && Math.abs(attitude.rollDeg) > 90)) state.upsetAtS = frame.timeS;
  }
}

function read(state: ReceptionState, frame: Frame): void {
  const { epoch, timeS } = frame;
  const fix = measuredFix(frame);
  if (epoch === null) return;
  state.hadFix ||= fix !== null;
  state.saysLost = epoch.fixLost;
  observe(state.satellites, epoch.fix?.satellites ?? null, timeS);
  observe(state.statedError, (epoch.fix && statedErrorM(epoch.fix)) || null, timeS);
  const { health } = epoch;
  if (health === null) return;
  if ((health.jamming ?? health.spoofing) !== null) {
    state.flags = health;
    state.flagsAtS = timeS;
  }
  const frontEnd = health.frontEnds[0];
  observe(state.noise, frontEnd?.noiseLevel ?? null, timeS);
  observe(state.indicator, frontEnd?.jammingIndicator ?? null, timeS);
  observe(state.gain, frontEnd?.agcPercent ?? null, timeS);
}

function freshFlags(state: ReceptionState, timeS: number): Health | null {
  return timeS - state.flagsAtS <= togetherS ? state.flags : null;
}

/** Power that has entered the band: 1 where any field shows it clearly. */
function powerOf({ noise, indicator, gain }: ReceptionState, timeS: number): number {
  return Math.max(
    departure(noise, timeS, 1, 0.2 * noise.usual),
    departure(indicator, timeS, 1, 80),
    departure(gain, timeS, -1, 0.25 * gain.usual),
  );
}

/** What reception has suffered: 1 for a third of the satellites, for fewer with a worse fix, or for the fix itself. */
function harmOf(state: ReceptionState, timeS: number): number {
  const { satellites, statedError } = state;
  if (state.hadFix && state.saysLost) return 1;
  const lost = departure(satellites, timeS, -1, Math.max(3, satellites.usual / 3));
  return Math.max(lost, Math.min(1.5 * lost, departure(statedError, timeS, 1, statedError.usual)));
}

function satelliteLossVote(state: ReceptionState, timeS: number): Vote {
  const { satellites, harmedSinceS } = state;
  if (state.saysLost || !isKnown(satellites, timeS)) return satelliteLoss.abstain('there is no satellite count');
  const vote = satelliteLoss.vote(timeS - (harmedSinceS ?? timeS), shadedS);
  if (vote.statistic < vote.threshold) return vote;
  vote.finding = `the receiver uses ${satellites.value} satellites, down from ${satellites.usual.toFixed(0)}`;
  vote.onsetS = harmedSinceS;
  return vote;
}

/** Shade takes satellites and adds no power; a vehicle's own electronics add power and take no satellites. */
function interferenceVote(state: ReceptionState, timeS: number, power: number, harm: number): Vote {
  const flags = freshFlags(state, timeS);
  if (flags === null && ![state.noise, state.indicator, state.gain].some((level) => isKnown(level, timeS))) {
    return interference.abstain('there is no noise level or jamming indicator');
  }
  const shown = Math.max(power, isSet(flags?.jamming) || isSet(flags?.spoofing) ? 1 : 0);
  if (shown < 0.5) state.attack = null;
  if (state.attack === null) {
    const harmedSinceS = state.harmedSinceS ?? timeS;
    const coincide = timeS - harmedSinceS <= togetherS || power >= 3;
    const sure = coincide && harmedSinceS - state.upsetAtS > shakenS;
    const vote = interference.vote(sure ? Math.min(shown, harm) : 0, 1);
    if (vote.statistic < 1) return vote;
    state.attack = { onsetS: Math.min(harmedSinceS, state.raisedSinceS ?? timeS), captured: false };
  }
  // A jammer keeps satellites away for as long as its power lasts. Signals that come back through it are stronger.
  const { satellites } = state;
  const regained = !state.saysLost && isKnown(satellites, timeS) && satellites.value >= 0.8 * satellites.usual;
  state.attack.captured ||= (regained && harm < 1 && power >= 1.5) || isSet(flags?.spoofing);
  const vote = interference.vote(shown, 0.5);
  vote.onsetS = state.attack.onsetS;
  vote.finding = 'the receiver lost satellites as power entered its band';
  if (state.attack.captured) {
    vote.cause = 'spoofing';
    vote.aspect = 'position';
    vote.finding += ', and now tracks signals that come through that power';
  }
  return vote;
}

function judge(state: ReceptionState, frame: Frame): Vote[] {
  const { timeS } = frame;
  if (frame.rebooted) Object.assign(state, start());
  noteUpset(state, frame);
  read(state, frame);
  const [power, harm] = [powerOf(state, timeS), harmOf(state, timeS)];
  state.harmedSinceS = harm >= 1 ? (state.harmedSinceS ?? timeS) : null;
  state.raisedSinceS = power >= 1 ? (state.raisedSinceS ?? timeS) : null;
  const votes = [satelliteLossVote(state, timeS), interferenceVote(state, timeS, power, harm)];
  if (state.attack !== null) return votes;
  if (timeS - (state.harmedSinceS ?? never) > lastingS)
    for (const level of [state.satellites, state.statedError]) learn(level);
  if (timeS - (state.raisedSinceS ?? never) > harmlessS)
    for (const level of [state.noise, state.indicator, state.gain]) learn(level);
  return votes;
}

export const flightReception = defineDetector({
  name: 'flight-reception',
  doc: "A vehicle's satellite count and accuracy against its own baseline, and their loss together with power in the band.",
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge }),
});
