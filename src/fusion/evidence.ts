import type { Judged } from '../domain/outputs.ts';
import type { Vote } from '../domain/records.ts';
import { crossed } from '../domain/votes.ts';
import type { FusionRules } from './rules.ts';

/** A check that crossed and has not yet shown recovery. */
export interface Held {
  /** Its last crossed vote. */
  vote: Vote;
  onsetS: number;
  crossedAtS: number;
  /** The time for which it has voted clear since then. Outages and abstentions do not count. */
  clearForS: number;
}

export function standsAlone({ weight }: Vote): boolean {
  return weight === 'sufficient' || weight === 'decisive';
}

function find(evidence: Held[], { detector, check }: Vote): Held | undefined {
  return evidence.find(({ vote }) => vote.check === check && vote.detector === detector);
}

/** Takes a frame's votes into the evidence, and returns what still counts. */
export function holdEvidence(evidence: Held[], { frame, ballots }: Judged, rules: FusionRules): Held[] {
  let complete = true;
  for (const ballot of ballots) {
    if (rules.shadow.has(ballot.detector)) continue;
    if (ballot.failure !== null) complete = false;
    for (const vote of ballot.votes) {
      const held = evidence.length > 0 ? find(evidence, vote) : undefined;
      if (crossed(vote)) {
        const onsetS = held?.onsetS ?? Math.min(vote.onsetS ?? frame.timeS, frame.timeS);
        // A check that falls back to a hint has begun to recover from what it showed.
        if (held && standsAlone(held.vote) && !standsAlone(vote) && held.clearForS + frame.stepS < rules.clearS) {
          held.clearForS += frame.stepS;
          continue;
        }
        const next: Held = { vote: { ...vote, candidates: null }, onsetS, crossedAtS: frame.timeS, clearForS: 0 };
        if (held) Object.assign(held, next);
        else evidence.push(next);
      } else if (held && vote.abstains === null) {
        held.clearForS += Math.min(frame.stepS, 2 * frame.intervalS);
      }
    }
  }
  if (evidence.length === 0) return evidence;
  return evidence.filter(({ vote, crossedAtS, clearForS }) => {
    if (standsAlone(vote)) return clearForS < rules.clearS || crossedAtS === frame.timeS;
    return !complete || frame.timeS - crossedAtS <= (vote.weight === 'flag' ? rules.clearS : rules.supportS);
  });
}
