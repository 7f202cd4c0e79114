import type { Vote } from '../domain/records.ts';

export type CheckDeclaration = Pick<Vote, 'detector' | 'check' | 'aspect' | 'unit' | 'weight' | 'cause'> &
  Partial<Pick<Vote, 'family' | 'latches'>>;

/** Makes the votes of one check. */
export interface Check {
  /** A new vote, with `threshold` above 0. Once it has crossed, set its `finding`, `onsetS` and `error`. */
  vote(statistic: number, threshold: number): Vote;
  /** A shared vote, not to be changed. `reason` is a fixed phrase that says what is missing. */
  abstain(reason: string): Vote;
}

export function defineCheck(declared: CheckDeclaration): Check {
  const { detector, check, aspect, unit, weight, cause, family = null, latches = false } = declared;
  const abstentions = new Map<string, Vote>();

  function vote(statistic: number, threshold: number): Vote {
    return {
      detector,
      check,
      aspect,
      statistic,
      threshold,
      unit,
      weight,
      cause,
      family,
      latches,
      returned: false,
      abstains: null,
      finding: null,
      explained: false,
      onsetS: null,
      error: null,
      peakError: null,
      smallestError: null,
      smallestErrorUnit: null,
      candidates: null,
    };
  }

  // V8 fixes a field's type by the first value. Were that an integer, it would go on to convert every later vote.
  vote(0.5, 0.5);

  function abstain(reason: string): Vote {
    let abstention = abstentions.get(reason);
    if (!abstention) {
      abstention = vote(0, 1);
      abstention.abstains = reason;
      abstentions.set(reason, abstention);
    }
    return abstention;
  }

  return { vote, abstain };
}
