// What the receiver detectors of saved state 1 had learned, as the estimators keep it.
import { speedOfLightMps } from '../../domain/geodesy.ts';
import { newClockOffset } from '../../domain/records.ts';
import { type Baseline, startBaseline } from '../../estimation/baseline.ts';
import type { Offset } from '../../estimation/offset.ts';
import { bands, startGroup } from '../../estimation/receiver/groups.ts';
import { type PowerState, power, sortIntoBands } from '../../estimation/receiver/power.ts';
import { type RangesState, ranges } from '../../estimation/receiver/ranges.ts';
import { type SiteWatch, startSiteWatch } from '../../estimation/receiver/site.ts';
import { type SolutionState, startSolution } from '../../estimation/receiver/solution.ts';
import { alarmNats } from '../../estimation/sequential-test.ts';
import { at } from '../../estimation/trend.ts';
import { type SecondClock, secondClocks } from '../../site/second-clocks.ts';

interface SiteWatch1 extends Pick<SiteWatch, 'survey' | 'readAtS'> {
  departure: { onsetS: number; shown: boolean; forged: boolean; beyondAtS: number } | null;
}

interface Solution1 extends Pick<SolutionState, 'solver' | 'waiting' | 'motion'> {
  site: SiteWatch1;
  systemOffset: { usualM: number; readings: number };
}

interface ClockModel1 {
  ledger: { onsetS: number; atS: number; offsetS: number; rateSps: number } | null;
  last: { timeS: number } | null;
}

interface Push1 {
  held: { onsetS: number; offsetM: number } | null;
  usualMps: number;
  excessMps: number;
}

interface Clock1 {
  observed: { ranges: { model: ClockModel1 }; frequency: ClockModel1; drift: { carrier: Push1; doppler: Push1 } };
  reported: { model: ClockModel1 };
}

interface Power1 {
  bands: {
    baseline: { levelDbHz: number[] };
    change: { commonDb: number };
    episode: { kind: string; sizeDb: number } | null;
  }[];
}

type FrontEnds1 = Map<string, ({ level: { usual: number; variance: number } } | undefined)[]>;

interface Reference1 extends Pick<SecondClock, 'offsetsS' | 'heardAtS' | 'periodS'> {
  name: string;
  uncertaintyS: number;
  /** The mean size of a second difference, which is about two deviations. */
  jitterS: number;
  readings: number;
}

function learned(mean: number, variance = 0, readings = 100): Baseline {
  return { ...startBaseline(), mean, variance, readings };
}

function siteOf({ survey, readAtS, departure }: SiteWatch1): SiteWatch {
  // A new survey had one object for both places.
  if (survey) survey.recent = { ...survey.recent };
  const watch = { ...startSiteWatch(), survey, readAtS, movedAtS: readAtS };
  if (!departure?.shown) return watch;
  return {
    ...watch,
    held: true,
    nats: alarmNats,
    onsetS: departure.onsetS,
    forged: departure.forged,
    beyondAtS: departure.beyondAtS,
  };
}

function solutionOf({ solver, waiting, motion, site, systemOffset }: Solution1): SolutionState {
  const usual = learned(systemOffset.usualM, 0, systemOffset.readings);
  return { ...startSolution(), solver, waiting, motion, site: siteOf(site), systemOffset: usual };
}

/** A pull that goes on is no longer seen to, so any step back by half of what is known ends it. */
function offsetOf(onsetS: number, offsetM: number, pulled: boolean): Offset {
  const doubtM = pulled ? Number.POSITIVE_INFINITY : 0;
  const sizes = { offsetM, restM: offsetM, peakM: offsetM, rateMps: 0, peakMps: 0, doubtM };
  return { onsetS, updatedAtS: onsetS, ...sizes, coasting: null };
}

function clockOf(state: RangesState, { observed, reported }: Clock1): void {
  const { ledger, last } = [observed.ranges.model, reported.model].find((model) => model.ledger) ?? observed.frequency;
  const { held, usualMps, excessMps } = observed.drift.carrier.held ? observed.drift.carrier : observed.drift.doppler;
  if (held !== null) {
    const { divergence } = state;
    divergence.held = {
      ...offsetOf(held.onsetS, held.offsetM, true),
      rateMps: excessMps,
      peakMps: Math.abs(excessMps),
    };
    divergence.usualRate = usualMps + excessMps;
    Object.assign(divergence.trend, { [at.rate]: divergence.usualRate, [at.readings]: 100, [at.rateVariance]: 0.01 });
  } else if (ledger !== null) {
    const offsetS = ledger.offsetS + ledger.rateSps * ((last?.timeS ?? ledger.atS) - ledger.atS);
    state.oscillator.held = offsetOf(ledger.onsetS, speedOfLightMps * offsetS, ledger.rateSps !== 0);
  }
}

function powerOf(state: PowerState, old: Power1): void {
  old.bands.forEach(({ baseline, change, episode }, place) => {
    // New channels start at a common level of 0, so a change that is held goes into the usual one.
    const heldDb =
      episode?.kind === 'overpowered'
        ? episode.sizeDb
        : episode?.kind === 'jammed'
          ? Math.min(change.commonDb, -episode.sizeDb)
          : 0;
    baseline.levelDbHz.forEach((topDbHz, system) => {
      if (Number.isNaN(topDbHz)) return;
      const tops = { recentTopDbHz: topDbHz, bestTopDbHz: topDbHz, usualTop: learned(topDbHz) };
      const common = { usualCommon: learned(-heldDb), bestCommonDb: -heldDb };
      state.groups.push({ ...startGroup(bands[place], 'GECR'[system]), ...tops, ...common });
    });
  });
  sortIntoBands(state);
}

function frontEndsOf(state: PowerState, old: FrontEnds1): void {
  for (const [band, gauges] of old) {
    const levels = [0, 1, 2, 3].map((gauge) => gauges[gauge]?.level);
    state.frontEnds.set(
      band,
      levels.map((level) => (level ? learned(level.usual, level.variance) : startBaseline())),
    );
  }
}

function secondClockOf({
  name,
  uncertaintyS,
  jitterS,
  readings,
  offsetsS,
  heardAtS,
  periodS,
}: Reference1): SecondClock {
  const reading = newClockOffset({ reference: name, offsetS: offsetsS[0], uncertaintyS });
  return {
    reading,
    offsetsS,
    heardAtS,
    periodS,
    noise: learned(0, (jitterS / 2) ** 2, readings),
    level: startBaseline(),
  };
}

/** Takes the state of a detector of that type and name into the estimators' states. False for other detectors. */
export function migrateReceiverState(
  estimators: Map<string, unknown>,
  type: string,
  name: string,
  own: unknown,
): boolean {
  function shared<State>(estimator: { name: string; start(): State }): State {
    if (!estimators.has(estimator.name)) estimators.set(estimator.name, estimator.start());
    return estimators.get(estimator.name) as State;
  }
  if (type === 'site') estimators.set(name, siteOf((own as { watch: SiteWatch1 }).watch));
  else if (type === 'solution') estimators.set(name, solutionOf(own as Solution1));
  else if (type === 'motion') estimators.set(name, own);
  else if (type === 'standstill') estimators.set(type, own);
  else if (type === 'clock') clockOf(shared(ranges), own as Clock1);
  else if (type === 'signal-power') powerOf(shared(power), own as Power1);
  else if (type === 'front-end') frontEndsOf(shared(power), own as FrontEnds1);
  else if (type === 'reference-clock') estimators.set(secondClocks.name, (own as Reference1[]).map(secondClockOf));
  else return false;
  return true;
}
