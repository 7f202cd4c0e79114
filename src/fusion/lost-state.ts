import { isAlarm } from '../domain/alerts.ts';
import { type Alert, type Cause, newVote, type Vote } from '../domain/records.ts';
import { isAttack } from '../domain/votes.ts';
import { standsAlone } from './evidence.ts';
import { type FuserState, startFuser } from './fuser.ts';

/** Their checks need no baseline, so they can still see the end. */
const plainCauses: readonly Cause[] = ['silent', 'id_clash', 'signal_loss'];

/**
 * The detectors now learn the attack as normal. To them its end is a new attack and its return a recovery, so nothing
 * that they vote is proof. No detector casts these votes, and only `accept` ends them.
 */
export function withoutBaseline({ aspect, weight, cause }: Pick<Vote, 'aspect' | 'weight' | 'cause'>): Vote {
  const finding = 'its baselines were lost during this alert; check it, and then run `fixwatch accept`';
  const crossed = { statistic: 1, threshold: 1, unit: '', latches: true };
  return newVote({ detector: 'saved-state', check: aspect, aspect, weight, cause, finding, ...crossed });
}

function lostBaselineVotes({ affects, cause, severity }: Alert): Vote[] {
  const weight = severity === 'critical' ? 'decisive' : 'sufficient';
  return (affects.length > 0 ? affects : (['signal'] as const)).map((aspect) =>
    withoutBaseline({ aspect, weight, cause }),
  );
}

/** A fuser that goes on with the open alert of a device whose saved state is lost. Its timeline starts anew. */
export function fuserHolding(open: Alert): FuserState {
  const state = startFuser();
  const plain = open.severity === 'info' || (plainCauses.includes(open.cause) && !isAlarm(open));
  const onsetS = open.onsetS - open.timeS;
  const times = { onsetS, crossedAtS: 0, votedAtS: 0, highAtS: 0, clearForS: 0 };
  state.alerting.open = { ...open, timeS: 0, onsetS };
  state.alerting.attack = !plain && isAttack(open.cause) ? open.cause : null;
  state.alerting.peakTimeErrorS = open.peakTimeErrorS;
  state.alerting.peakPositionErrorM = open.peakPositionErrorM;
  state.alerting.evidence.held = (plain ? open.evidence : lostBaselineVotes(open)).map((vote) => ({
    ...times,
    vote,
    counts: standsAlone(vote),
    critical: open.severity === 'critical',
    latched: !plain,
  }));
  return state;
}
