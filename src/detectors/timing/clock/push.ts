import { median, smoothing } from '../../../domain/statistics.ts';

/** Watches the rate at which the code leaves the carrier, or the Doppler, in all signals together. */
export interface Push {
  /** The last rates. Their median passes over steps, such as those of phones and of reflections. */
  ratesMps: number[];
  waitingMps: number[];
  /** The steady slope that the receiver has anyway. */
  usualMps: number;
  varianceM2ps2: number;
  learned: number;
  /** The mean standard error of one rate, from how far the signals disagree. */
  doubtMps: number;
  /** The share of its epochs in which the code steps. */
  stepping: number;
  excessMps: number;
  thresholdMps: number;
  /** Epochs in a row beyond the threshold. */
  beyond: number;
  /** Set from when the code began to move until it is back. */
  held: { onsetS: number; offsetM: number; peakM: number; doubtM: number } | null;
  /** The offset of the last push and when it ended, for the clock model, which takes a while to see that. */
  ended: { offsetM: number; atS: number } | null;
}

const windowS = 15;
const fewestRates = 5;
const learningRates = 5;
const memoryS = 300;
/** Several times what the ionosphere does to all signals at once, even in a storm. */
const floorMps = 0.4;
const ionosphereMps = 0.02;
/** An offset that is hard to tell from multipath. */
const backM = 25;
/** RINEX time tags count in 100 ns, and phones round their code to suit. */
const phoneStepM = 30;
const endedCountsS = 20;

export function startPush(): Push {
  return {
    ratesMps: [],
    waitingMps: [],
    usualMps: 0,
    varianceM2ps2: 0,
    learned: 0,
    doubtMps: 0,
    stepping: 0,
    excessMps: 0,
    thresholdMps: Number.POSITIVE_INFINITY,
    beyond: 0,
    held: null,
    ended: null,
  };
}

/** Phones steer their code and not their Doppler, so that the two part whenever the crystal warms. */
export function sharesClock({ usualMps, varianceM2ps2, stepping, doubtMps }: Push): boolean {
  return Math.abs(usualMps) < 0.2 && varianceM2ps2 < 0.25 ** 2 && stepping < 0.03 && doubtMps < 2.5;
}

/** The largest recent offset, by which the clock may be about to step back. */
export function pushedM({ held, ended }: Push, timeS: number, spacingS: number): number {
  if (held !== null) return held.peakM;
  return ended !== null && timeS - ended.atS < endedCountsS * spacingS ? ended.offsetM : 0;
}

function moveHeld(push: Push, stepM: number, doubtM: number, timeS: number): void {
  const { held } = push;
  if (held === null) return;
  held.offsetM += stepM;
  held.doubtM += doubtM;
  if (Math.abs(held.offsetM) > Math.abs(held.peakM)) held.peakM = held.offsetM;
  const moving = Math.abs(push.excessMps) > push.thresholdMps / 2;
  if (moving || Math.abs(held.offsetM) > Math.max(backM + held.doubtM, Math.abs(held.peakM) / 3)) return;
  push.ended = { offsetM: held.peakM, atS: timeS };
  push.held = null;
}

/** The other reference may have seen the end of the same push, while this one had too few signals. */
export function endWith(push: Push, { ended }: Push, timeS: number): void {
  if (push.held === null || ended?.atS !== timeS || ended.offsetM / push.held.peakM < 0.5) return;
  push.ended = { offsetM: push.held.peakM, atS: timeS };
  push.held = null;
  push.ratesMps.fill(push.usualMps);
}

/** Across an outage only the clock tells where the code went. Its prediction takes the push to have gone on. */
export function bridgePush(push: Push, surpriseM: number, doubtM: number, stepS: number, timeS: number): void {
  const { held } = push;
  if (held === null) return;
  const stepM = surpriseM + push.excessMps * stepS;
  if (Math.abs(held.offsetM + stepM) < Math.abs(held.offsetM) / 2 + doubtM) {
    push.ratesMps.fill(push.usualMps);
    push.excessMps = 0;
    held.offsetM = -stepM;
  }
  moveHeld(push, stepM, 0, timeS);
}

function learn(push: Push, rateMps: number, stepS: number): void {
  const share = Math.max(1 / ++push.learned, smoothing(stepS, memoryS));
  if (push.learned > 1) push.varianceM2ps2 += share * ((rateMps - push.usualMps) ** 2 - push.varianceM2ps2);
  push.usualMps += share * (rateMps - push.usualMps);
}

function countSteps(push: Push, rateMps: number, stepS: number): void {
  const { ratesMps, learned } = push;
  const isStep = (oneMps: number): boolean => Math.abs(oneMps - rateMps) * stepS > phoneStepM / 2;
  // Later only the oldest counts, since the newest may be the start of a fast push.
  const stepped =
    learned < learningRates ? ratesMps.filter(isStep).length / ratesMps.length : Number(isStep(ratesMps[0]));
  push.stepping += Math.max(1 / (learned + 1), smoothing(stepS, memoryS)) * (stepped - push.stepping);
}

/** Medians wait a window before they are learned, or a push that rises slowly out of the noise would teach itself. */
function holdBack(push: Push, rateMps: number, stepS: number): void {
  const { waitingMps } = push;
  countSteps(push, rateMps, stepS);
  waitingMps.push(rateMps);
  if (push.learned < 2 * learningRates || waitingMps.length > push.ratesMps.length)
    learn(push, waitingMps.shift() as number, stepS);
}

/** Takes how far the code moved against its reference in `stepS`, and the standard error of that. */
export function stepPush(push: Push, stepM: number, doubtM: number, stepS: number, timeS: number): void {
  const { ratesMps } = push;
  const wanted = Math.max(fewestRates, Math.round(windowS / stepS));
  ratesMps.push(stepM / stepS);
  while (ratesMps.length > wanted) ratesMps.shift();
  push.doubtMps += (doubtM / stepS - push.doubtMps) / ratesMps.length;
  if (ratesMps.length < 0.6 * wanted) return;
  const rateMps = median(ratesMps);
  push.excessMps = rateMps - push.usualMps;
  if (push.learned >= learningRates) {
    const noiseMps = Math.sqrt(push.varianceM2ps2 * (1 + 10 / push.learned));
    // Steps that come so often can reach the median.
    const steppedMps = push.stepping > 0.15 ? phoneStepM / stepS : Math.abs(push.usualMps) / 10;
    push.thresholdMps = Math.max(floorMps, 4.5 * noiseMps, (4 * push.doubtMps) / Math.sqrt(wanted)) + steppedMps;
  }
  const ratio = Math.abs(push.excessMps) / push.thresholdMps;
  push.beyond = ratio < (push.beyond > 0 ? 0.8 : 1) ? 0 : push.beyond + 1;
  if (push.held !== null) moveHeld(push, stepM - push.usualMps * stepS, ionosphereMps * stepS, timeS);
  else if (push.beyond === 0) holdBack(push, rateMps, stepS);
  // Noise may touch the threshold. It does not stay there for half a window, nor double it.
  else if (ratio >= 2 || push.beyond > Math.max(wanted / 2, fewestRates)) {
    const sinceS = stepS * (ratesMps.length / 2 + push.beyond - 1);
    const offsetM = push.excessMps * sinceS;
    push.waitingMps = [];
    push.held = { onsetS: timeS - sinceS, offsetM, peakM: offsetM, doubtM: 0 };
  }
}
