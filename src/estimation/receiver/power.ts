import type { Frame, Residual, Signal, SignalResiduals } from '../../domain/records.ts';
import {
  addResidual,
  blankResidual,
  type Estimator,
  isDue,
  nextSpacingS,
  noResiduals,
  slowFeedS,
} from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import {
  type BandState,
  compareBand,
  compareLevel,
  deficitOf,
  explain,
  fixedModel,
  followGroup,
  isAsBefore,
  isHeld,
  movingModel,
  obstacleOfAllDb,
  shiftOf,
  slowModel,
} from './common-power.ts';
import { type FrontEnds, watchFrontEnds } from './front-end.ts';
import { bands, type Groups, readGroups } from './groups.ts';
import { compareEmptied, compareTwins } from './one-band.ts';
import { addFew, addSwing, followChannels, isFlexPower, measureCommon } from './own-power.ts';
import { addBalance, addEqual, addHorizon, addLoneGps } from './patterns.ts';
import { ranges } from './ranges.ts';
import { addDrop, hasReturned, type Rise, startRise } from './return.ts';
import { compareSemiCodeless, type SemiCodeless } from './semi-codeless.ts';

export interface PowerState extends Groups {
  bands: BandState[];
  frontEnds: FrontEnds;
  semiCodeless: SemiCodeless;
  readAtS: number;
  trackedAtS: number;
  /** When the band last held foreign power, or its signals were last out as they are under an attack. */
  disturbedAtS: number;
  heldAtS: number;
  obstructedAtS: number;
  /** When the front end last showed no power during an outage. */
  quietAtS: number;
  spacingS: number;
  harmed: boolean;
  /** The one C/N0 that the feed has given so far; NaN once it has given two. */
  onlyDbHz: number | null;
  /** When the signals came back from an outage that nothing hostile led to. */
  regainedAtS: number;
  rise: Rise;
  swungAtS: number;
  /** When a rise ended. The true signals that follow are learned anew. */
  returnedAtS: number;
}

/** Nobody changes an antenna or a cable faster. */
const antennaWorkS = 10;
/** Satellites come back one by one. */
const reacquiresS = 45;
const undoneWithinS = 3600;
/** C/N0 estimates settle within this time. */
const settlesS = 5;
/** Antennas favour one system of a band over another by less than this. */
const antennaBiasDb = 4;
const never = Number.NEGATIVE_INFINITY;

function start(): PowerState {
  const times = {
    readAtS: never,
    trackedAtS: never,
    disturbedAtS: never,
    heldAtS: never,
    obstructedAtS: never,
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
    semiCodeless: new Map(),
    ...times,
    spacingS: 0,
    harmed: false,
    onlyDbHz: null,
    rise: startRise(),
  };
}

export function sortIntoBands(state: PowerState): void {
  if (state.bands.reduce((count, { groups }) => count + groups.length, 0) === state.groups.length) return;
  state.bands = bands
    .map((band) => ({
      band,
      departedS: 0,
      evenS: 0,
      quietS: 0,
      doubtDb: 0,
      obstacleDb: 0,
      deficitDb: 0,
      sunk: false,
      ...state.bands.find((known) => known.band === band),
      groups: state.groups.filter((group) => group.band === band),
      uneven: { missedDb: 0, usualDb: 0, sparedDb: 0, signals: 0, known: 0 },
    }))
    .filter(({ groups }) => groups.length > 0);
}

/** Whether the band has come back from an outage with all its systems changed alike, as from another antenna. */
function isAntennaChange(state: PowerState, band: BandState, timeS: number): boolean {
  const { groups } = band;
  const sinceS = timeS - state.regainedAtS;
  if (sinceS > reacquiresS) return sinceS < undoneWithinS && isAsBefore(band);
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
    for (const group of state.groups) group.formerTopDbHz = group.recentTopDbHz;
  }
  // Another antenna does not change the time. What has already passed for one may still be undone.
  if (timeS - state.regainedAtS < reacquiresS && frame.residuals.some(isTimeError))
    state.regainedAtS -= 2 * reacquiresS;
  state.trackedAtS = timeS;
}

function compare(state: PowerState, frame: Frame, out: SignalResiduals, stepS: number): void {
  const { timeS, site, epoch } = frame;
  const model = !site.fixed ? movingModel : frame.intervalS > slowFeedS ? slowModel : fixedModel;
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
  }
  const obstacleDb = obstacleOfAllDb(state.bands);
  for (const band of state.bands) {
    const { groups } = band;
    band.obstacleDb = obstacleDb;
    band.deficitDb = deficitDb;
    const changed = isAntennaChange(state, band, timeS);
    const flexed = groups.find((group) => site.fixed && !isHeld(band) && isFlexPower(group));
    if (flexed) followGroup(flexed, model, stepS, 'flex');
    const sigmas: [number, number] = changed || returned ? [0, 0] : compareBand(band, model, stepS, fall, rise);
    if (sigmas[1] > gateSigmas) state.disturbedAtS = timeS;
    const change = changed
      ? 'antenna'
      : returned
        ? 'recovery'
        : explain(band, sigmas, stepS, model, state.obstructedAtS >= lastAtS);
    if (change === 'obstacle') state.obstructedAtS = timeS;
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
  if (intact && !epoch?.signalsPartial && timeS - state.regainedAtS > reacquiresS) {
    for (const band of state.bands) compareEmptied(band, intact, epoch?.signals ?? [], model, fall);
    for (const group of state.groups) compareTwins(group, state.groups, fall);
  }
  const civil = state.bands[0].groups.find(({ system, band }) => system === 'G' && band === 'L1');
  const hasOpenL2 = state.groups.some(({ band, channels }) => band === 'L2' && channels.length >= model.fewest);
  if (relearned) state.semiCodeless.clear();
  else if (civil && epoch && site.fixed && !hasOpenL2 && !epoch.signalsPartial)
    compareSemiCodeless(state.semiCodeless, civil, epoch.signals, stepS, fall);
  if (hasReturned(state.rise, rise, state.groups, stepS, timeS - state.swungAtS)) {
    rise.explanation = 'returned';
    state.returnedAtS = timeS;
  }
  // A level that is learned anew has not come back.
  if (relearned) state.rise.sinceS = -never;
  state.harmed = level.value < -level.spread || fall.value < -gateSigmas * fall.spread;
  for (const residual of [fall, rise, level]) if (residual.count > 0) frame.residuals.push(residual);
}

/** Some converters write one constant for C/N0. A signal generator can give one too, but not over systems and bands. */
function isPlaceholder(state: PowerState, signals: Signal[]): boolean {
  if (Number.isNaN(state.onlyDbHz)) return false;
  for (const { cn0DbHz } of signals) {
    state.onlyDbHz ??= cn0DbHz || null;
    if (cn0DbHz && cn0DbHz !== state.onlyDbHz) state.onlyDbHz = Number.NaN;
  }
  if (state.onlyDbHz === null || Number.isNaN(state.onlyDbHz)) return false;
  return new Set(signals.map(({ satellite, code }) => satellite[0] + code[0])).size > 1;
}

function estimate(state: PowerState, frame: Frame): void {
  const { epoch, timeS } = frame;
  if (epoch === null) return;
  const reported = (epoch.signals.length > 0 || epoch.signalsLost) && !isPlaceholder(state, epoch.signals);
  if (reported && isDue(timeS - state.readAtS, frame)) {
    const stepS = Math.min(timeS - state.readAtS, 2 * state.spacingS || 1);
    state.spacingS = nextSpacingS(state.spacingS, timeS - state.readAtS);
    readGroups(state, epoch.signals, frame.slots, timeS);
    sortIntoBands(state);
    state.harmed = true;
    if (state.groups.some(({ channels }) => channels.some(({ index }) => index >= 0))) {
      frame.cn0Db = noResiduals(epoch.signals.length);
      compare(state, frame, frame.cn0Db, stepS);
      addDrop(state.groups, frame);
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
      const gainDb =
        sinceS > reacquiresS / 3 && sinceS < 2 * reacquiresS ? groups[0].recentTopDbHz - groups[0].formerTopDbHz : 0;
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
