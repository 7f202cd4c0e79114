import type { Frame, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { confirmedVote, lasts, type Streak, startStreak } from '../persistence.ts';
import {
  type BandState,
  type Episode,
  followBand,
  isInUse,
  measureBand,
  otherBands,
  startBand,
  warmUpS,
} from './power-episode.ts';
import { bands, groupsPerBand, readSky, type Sky, systemName } from './sky.ts';

interface PowerState {
  groupBySlot: number[];
  bands: BandState[];
  split: Streak;
  splitConfirmed: boolean;
}

const shared = { detector: 'signal-power', aspect: 'signal', unit: 'dB', weight: 'sufficient' } as const;
const fade = defineCheck({ ...shared, check: 'fade', cause: 'jamming' });
const rise = defineCheck({ ...shared, check: 'rise', cause: 'spoofing' });
const balance = defineCheck({ ...shared, check: 'balance', cause: 'spoofing' });
const checks = [fade, rise, balance];

/** The other bands are shared with radars, DME and amateur radio, which cost them a few dB now and then. */
const sharedBandExtraDb = 4;
/** Obstacles cost the few satellites of one system up to about this much more than those of another. */
const splitDb = { fixed: 14, moving: 17 };
const [gpsL1, galileoL1] = [0, 1];

/** On the move, bridges and hands fade all signals too, but not as evenly, nor in one band alone. */
function standsAlone(state: PowerState, band: number, episode: Episode, frame: Frame): boolean {
  if (bands[band] === 'E6') return false;
  if (frame.site.fixed) return true;
  const { swingDb2, learnedS } = state.bands[band].baseline;
  return (
    episode.kind === 'jammed' && episode.satellites >= 8 && episode.unevenness < 0.09 && swingDb2 < 1 && learnedS >= 30
  );
}

function describe(band: number, { kind, sizeDb, satellites }: Episode): string {
  if (kind === 'emptied') return `all ${satellites} ${bands[band]} signals are lost while another band is unharmed`;
  if (kind === 'blocked')
    return `${bands[band]} signals faded unevenly or vanished, as under a cover; strong jamming can look the same`;
  return `${satellites} ${bands[band]} signals ${kind === 'jammed' ? 'fell' : 'rose'} evenly by ${sizeDb.toFixed(0)} dB`;
}

function episodeVote(state: PowerState, frame: Frame, rising: boolean): Vote {
  const check = rising ? rise : fade;
  let vote: Vote | null = null;
  for (let band = 0; band < bands.length; band++) {
    const { episode, thresholdDb } = state.bands[band];
    if (episode === null || (episode.kind === 'overpowered') !== rising) continue;
    const blocked = episode.kind === 'blocked';
    if (blocked && (band > 0 || !frame.site.fixed)) continue;
    const candidate = confirmedVote(check, episode.sizeDb, thresholdDb, true);
    candidate.finding = describe(band, episode);
    candidate.onsetS = episode.onsetS;
    if (blocked) candidate.cause = 'signal_loss';
    else if (!standsAlone(state, band, episode, frame)) candidate.weight = 'supporting';
    if (
      vote === null ||
      (candidate.weight === 'sufficient' && !blocked && (vote.weight === 'supporting' || vote.cause === 'signal_loss'))
    )
      vote = candidate;
  }
  const main = state.bands.find(({ baseline }) => baseline.learnedS >= warmUpS) as BandState;
  vote ??= confirmedVote(check, rising ? main.change.commonDb : -main.change.commonDb, main.thresholdDb, false);
  vote.smallestError = main.thresholdDb;
  vote.smallestErrorUnit = 'dB';
  return vote;
}

/** A spoofer forges one or two systems, and drowns the rest. */
function balanceVote(state: PowerState, sky: Sky, frame: Frame): Vote {
  const { levels, baseline, episode } = state.bands[0];
  if (levels === null || levels.lowest === levels.highest) return balance.abstain('needs two constellations');
  const gpsDb = sky.levelDbHz[gpsL1] - baseline.levelDbHz[gpsL1];
  let drowned = 0;
  let spared = false;
  const thresholdDb = frame.site.fixed ? splitDb.fixed : splitDb.moving;
  for (let group = 1; group < groupsPerBand; group++) {
    const behindDb = gpsDb - (sky.levelDbHz[group] - baseline.levelDbHz[group]);
    if (behindDb >= 0.7 * thresholdDb) drowned++;
    // Galileo is often forged along with GPS. Another system that holds shows that the sky is real.
    else if (group !== galileoL1 && behindDb < 0.3 * thresholdDb) spared = true;
  }
  const gapDb = Number.isNaN(gpsDb) ? 0 : gpsDb - levels.lowestDb;
  // A system that merely vanishes may have been switched off, or be missing from the report.
  const disturbed =
    gpsDb >= 3 ||
    (episode !== null && episode.kind !== 'blocked') ||
    (drowned >= 2 && sky.listed[levels.lowest] >= 3 && !frame.epoch?.signalsPartial);
  const gpsTracked = sky.tracked[gpsL1] >= 5 && sky.levelDbHz[gpsL1] >= 33;
  // A street that hides one system's satellites hides some of GPS's too.
  const begins = disturbed && !spared && (frame.site.fixed || sky.tracked[gpsL1] >= 7);
  const holds = gpsTracked && (state.splitConfirmed ? gapDb >= thresholdDb / 2 : gapDb >= thresholdDb && begins);
  const confirmed = lasts(state.split, holds, frame.timeS, 5);
  state.splitConfirmed = confirmed;
  const vote = confirmedVote(balance, gapDb, thresholdDb, confirmed);
  if (!confirmed) return vote;
  vote.finding = `GPS is tracked at ${sky.levelDbHz[gpsL1].toFixed(0)} dB-Hz while ${systemName(levels.lowest)} has lost ${(-levels.lowestDb).toFixed(0)} dB`;
  vote.onsetS = state.split.sinceS;
  return vote;
}

function judge(state: PowerState, frame: Frame, floorDb: number): Vote[] {
  const { epoch } = frame;
  if (epoch === null || (epoch.signals.length === 0 && !epoch.signalsLost))
    return checks.map((check) => check.abstain('needs C/N0 per signal'));
  const sky = readSky(epoch.signals, frame, state.groupBySlot);
  const inUse = state.bands.map((band, index) => isInUse(band, sky, index));
  state.bands.forEach((band, index) => {
    if (inUse[index]) measureBand(band, sky, index, frame, index === 0 ? floorDb : floorDb + sharedBandExtraDb);
  });
  const ready = state.bands.some(({ baseline }) => baseline.learnedS >= warmUpS);
  const balanced = ready ? balanceVote(state, sky, frame) : null;

  state.bands.forEach((band, index) => {
    if (inUse[index]) followBand(band, sky, index, frame, otherBands(state.bands, band), state.split.sinceS !== null);
  });
  if (balanced === null || !state.bands.some(({ baseline }) => baseline.learnedS >= warmUpS)) {
    return checks.map((check) =>
      check.abstain(sky.count > 0 ? 'is learning the usual signal power' : 'needs C/N0 per signal'),
    );
  }
  return [episodeVote(state, frame, false), episodeVote(state, frame, true), balanced];
}

export const signalPower = defineDetector({
  name: 'signal-power',
  doc: 'Each signal against its own past: an even fade or rise per band, and constellations that part ways.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {
    changeDb: {
      default: 6,
      min: 3,
      max: 30,
      unit: 'dB',
      doc: 'The least change of all L1 signals that counts. A noisy site gets up to 4 dB more.',
    },
  },
  create: ({ changeDb }) => ({
    start: (): PowerState => ({
      groupBySlot: [],
      bands: bands.map(startBand),
      split: startStreak(),
      splitConfirmed: false,
    }),
    judge: (state: PowerState, frame: Frame) => judge(state, frame, changeDb),
  }),
});
