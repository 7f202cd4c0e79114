import type { Frame, Residual, SignalResiduals } from '../../domain/records.ts';
import { addResidual, blankResidual, type Estimator, isDue, nextSpacingS, noResiduals } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import {
  type BandState,
  compareBand,
  compareEmptied,
  compareLevel,
  deficitOf,
  explain,
  fixedModel,
  followGroup,
  isHeld,
  movingModel,
  shiftOf,
} from './common-power.ts';
import { type FrontEnds, watchFrontEnds } from './front-end.ts';
import { bands, type Groups, readGroups } from './groups.ts';
import { addFew, addSwing, followChannels, isFlexPower, measureCommon } from './own-power.ts';
import { addBalance, addEqual, addHorizon, addLoneGps } from './patterns.ts';
import { ranges } from './ranges.ts';

export interface PowerState extends Groups {
  bands: BandState[];
  frontEnds: FrontEnds;
  readAtS: number;
  trackedAtS: number;
  /** When the band last held foreign power, or its signals were last out as they are under an attack. */
  disturbedAtS: number;
  heldAtS: number;
  /** When the front end last showed no power during an outage. */
  quietAtS: number;
  spacingS: number;
  harmed: boolean;
  /** When the signals came back from an outage that nothing hostile led to, and their change of level since. */
  regainedAtS: number;
  gainDb: number;
  /** The last rise that was out, and for how long the signals have been seen since. */
  risenDb: number;
  sinceRisenS: number;
  /** How long before that the signals had last swung. Beating lifts them too, and ends when the spoofer has control. */
  steadyS: number;
  swungAtS: number;
  /** When it ended. The true signals that follow are learned anew. */
  returnedAtS: number;
}

/** Nobody changes an antenna or a cable faster. */
const antennaWorkS = 10;
/** Satellites come back one by one. */
const reacquiresS = 45;
/** C/N0 estimates settle within this time. */
const settlesS = 5;
/** Antennas favour one system of a band over another by less than this. */
const antennaBiasDb = 4;
/** A spoofer that is switched off is gone at once. One that fades out may still be in control. */
const switchedOffS = 5;
const never = Number.NEGATIVE_INFINITY;

function start(): PowerState {
  const times = {
    readAtS: never,
    trackedAtS: never,
    disturbedAtS: never,
    heldAtS: never,
    quietAtS: never,
    regainedAtS: never,
    returnedAtS: never,
    swungAtS: never,
  };
  return {
    groups: [],
    places: [],
    bands: [],
    frontEnds: new Map(),
    ...times,
    spacingS: 0,
    harmed: false,
    gainDb: 0,
    risenDb: 0,
    steadyS: 0,
    sinceRisenS: -never,
  };
}

export function sortIntoBands(state: PowerState): void {
  if (state.bands.reduce((count, { groups }) => count + groups.length, 0) === state.groups.length) return;
  state.bands = bands
    .map((band) => ({
      band,
      departedS: 0,
      evenS: 0,
      doubtDb: 0,
      deficitDb: 0,
      sunk: false,
      ...state.bands.find((known) => known.band === band),
      groups: state.groups.filter((group) => group.band === band),
      uneven: { missedDb: 0, usualDb: 0, sparedDb: 0, signals: 0, known: 0 },
    }))
    .filter(({ groups }) => groups.length > 0);
}

/** Whether the band has come back from an outage with all its systems changed alike, as from another antenna. */
function isAntennaChange(state: PowerState, { groups }: BandState, timeS: number): boolean {
  if (timeS - state.regainedAtS > reacquiresS) return false;
  const shiftsDb = groups.filter(({ compared }) => compared >= 4).map(shiftOf);
  return !(Math.max(...shiftsDb) - Math.min(...shiftsDb) > antennaBiasDb + Math.abs(shiftsDb[0]) / 4);
}

function isTimeError({ name, explanation, value, spread }: Residual): boolean {
  return (
    (name === 'oscillator' || name === 'code-carrier') && explanation !== null && Math.abs(value) > gateSigmas * spread
  );
}

function noteReturn(state: PowerState, frame: Frame): void {
  const { timeS } = frame;
  const outage = frame.rebooted || timeS - state.trackedAtS > Math.max(antennaWorkS, 1.5 * state.spacingS);
  if (outage && state.trackedAtS > never && state.disturbedAtS < state.trackedAtS - antennaWorkS) {
    state.regainedAtS = timeS;
    state.gainDb = state.bands[0].groups[0].recentTopDbHz;
  }
  // Another antenna does not change the time.
  if (timeS - state.regainedAtS < reacquiresS && frame.residuals.some(isTimeError)) state.regainedAtS = never;
  state.trackedAtS = timeS;
}

/** Explains a rise that has ended at once as the return of the true signals. */
function followRise(state: PowerState, rise: Residual, timeS: number, stepS: number): void {
  if (rise.count === 0) return;
  const recent = state.sinceRisenS < switchedOffS;
  state.sinceRisenS += stepS;
  if (recent && state.steadyS > 3 * switchedOffS && rise.value < 0.3 * state.risenDb) {
    rise.explanation = 'returned';
    state.returnedAtS = timeS;
  } else if (rise.value > gateSigmas * rise.spread) {
    state.risenDb = Math.max(rise.value, recent ? 0.99 * state.risenDb : 0);
    if (rise.value > 0.7 * state.risenDb) [state.sinceRisenS, state.steadyS] = [0, timeS - state.swungAtS];
  }
}

function compare(state: PowerState, frame: Frame, out: SignalResiduals, stepS: number): void {
  const { timeS, site, epoch } = frame;
  const model = site.fixed ? fixedModel : movingModel;
  const [fall, rise, level] = [blankResidual('cn0-fall'), blankResidual('cn0-rise'), blankResidual('cn0-level')];
  const lastAtS = state.trackedAtS;
  noteReturn(state, frame);
  const returned = lastAtS - state.returnedAtS < 2 * settlesS;
  let relearned = false;
  if (timeS - state.regainedAtS < settlesS) return;
  const deficitDb = deficitOf(state.groups);
  for (const band of state.bands) {
    const { uneven, groups } = band;
    uneven.missedDb = uneven.usualDb = uneven.sparedDb = uneven.signals = uneven.known = 0;
    for (const group of groups) measureCommon(group, uneven, lastAtS - band.departedS, epoch?.signalsPartial ?? false);
    band.deficitDb = deficitDb;
    const changed = isAntennaChange(state, band, timeS);
    const flexed = groups.find((group) => site.fixed && !isHeld(band) && isFlexPower(group));
    if (flexed) followGroup(flexed, model, stepS, 'flex');
    const sigmas: [number, number] = changed || returned ? [0, 0] : compareBand(band, model, fall, rise);
    if (sigmas[1] > gateSigmas) state.disturbedAtS = timeS;
    const change = changed ? 'antenna' : returned ? 'recovery' : explain(band, sigmas, stepS, model);
    relearned ||= change !== null;
    if (isHeld(band)) state.heldAtS = timeS;
    // A change is judged against the signals as they were before it began.
    const inhibit = sigmas[0] > gateSigmas / 2 && !isHeld(band);
    for (const group of groups) {
      followGroup(group, model, stepS, change);
      followChannels(group, out, stepS, inhibit, group === flexed ? 'flex' : change);
    }
    compareLevel(band, model, level);
  }
  const intact = state.bands.find(({ uneven }) => uneven.signals >= 5);
  if (intact && !epoch?.signalsPartial && timeS - state.regainedAtS > reacquiresS)
    for (const band of state.bands) compareEmptied(band, intact, epoch?.signals ?? [], model, fall);
  followRise(state, rise, timeS, stepS);
  // A level that is learned anew has not come back.
  if (relearned) state.sinceRisenS = -never;
  state.harmed = level.value < -level.spread || fall.value < -gateSigmas * fall.spread;
  for (const residual of [fall, rise, level]) if (residual.count > 0) frame.residuals.push(residual);
}

function estimate(state: PowerState, frame: Frame): void {
  const { epoch, timeS } = frame;
  if (epoch === null) return;
  const reported = epoch.signals.length > 0 || epoch.signalsLost;
  if (reported && isDue(timeS - state.readAtS, frame)) {
    const stepS = Math.min(timeS - state.readAtS, 2 * state.spacingS || 1);
    state.spacingS = nextSpacingS(state.spacingS, timeS - state.readAtS);
    readGroups(state, epoch.signals, frame.slots, timeS);
    sortIntoBands(state);
    state.harmed = true;
    if (state.groups.some(({ channels }) => channels.some(({ index }) => index >= 0))) {
      frame.cn0Db = noResiduals(epoch.signals.length);
      compare(state, frame, frame.cn0Db, stepS);
      // On the move, passing obstacles swing and lift single signals all the time.
      if (frame.site.fixed && addSwing(state.groups, frame) > gateSigmas) state.swungAtS = timeS;
      if (frame.site.fixed) addFew(state.groups, frame);
      const { band, groups } = state.bands[0];
      if (band === 'L1') {
        addEqual(groups, state.groups, epoch.signals, frame);
        addLoneGps(groups, frame);
        addHorizon(groups, epoch.signals, frame);
        addBalance(groups, frame, timeS - state.heldAtS < 600);
      }
      const sinceS = timeS - state.regainedAtS;
      const gainDb = sinceS > reacquiresS / 3 && sinceS < 2 * reacquiresS ? groups[0].recentTopDbHz - state.gainDb : 0;
      if (frame.site.fixed) addResidual(frame, 'antenna-gain', gainDb, fixedModel.fall.floor);
    }
    state.readAtS = timeS;
  }
  // Power that enters the band only once the signals are gone did not take them: it is another antenna's noise.
  const changed = timeS - state.regainedAtS < reacquiresS || state.quietAtS > state.trackedAtS + state.spacingS;
  const reception = changed ? 'changed' : state.harmed || epoch.fixLost ? 'harmed' : 'sound';
  const sigmas = watchFrontEnds(state.frontEnds, frame, frame.intervalS, reception);
  if (sigmas > gateSigmas && reception === 'harmed') state.disturbedAtS = timeS;
  else if (
    sigmas > never &&
    state.trackedAtS > Math.max(never, state.disturbedAtS + antennaWorkS) &&
    timeS - state.trackedAtS > settlesS
  )
    state.quietAtS = timeS;
}

/** C/N0 per signal and the front end's readings, against their own past and against a real sky. */
export const power: Estimator<PowerState> = {
  name: 'power',
  kinds: ['receiver'],
  stateVersion: 1,
  after: [ranges],
  start,
  estimate,
};
