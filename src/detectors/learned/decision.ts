// From scores to a vote. Training judges its folds with the same rules, so that a card describes what is served.

/** A spoofer has to forge four signals to move a fix. */
const forgedSignals = 4;
/** A vote crosses once this many scores in a row reach the threshold. */
export const sustainedScores = 3;

/** The score that four of an epoch's signals reach. Sorts the scores. */
export function epochScore(signalScores: number[]): number {
  if (signalScores.length < forgedSignals) return Number.NEGATIVE_INFINITY;
  for (let place = 0; place < forgedSignals; place++) {
    for (let other = place + 1; other < signalScores.length; other++) {
      const score = signalScores[other];
      if (score <= signalScores[place]) continue;
      signalScores[other] = signalScores[place];
      signalScores[place] = score;
    }
  }
  return signalScores[forgedSignals - 1];
}

/** Adds a score to the recent ones, and gives the level that all of them reach. */
export function sustain(recent: number[], score: number): number {
  if (recent.push(score) > sustainedScores) recent.shift();
  return recent.length < sustainedScores ? Number.NEGATIVE_INFINITY : Math.min(...recent);
}

/** The logarithm of the odds of an attack, from the network's two outputs. */
export function logOdds(outputs: ArrayLike<number>): number {
  return outputs[1] - outputs[0];
}
