import type { Judged } from '../domain/outputs.ts';
import { type Alert, type Cause, type Frame, newAlert, type Weight } from '../domain/records.ts';
import { forges, isAttack } from '../domain/votes.ts';
import { alertId } from './alert-id.ts';
import { type Held, holdEvidence } from './evidence.ts';
import type { FusionRules } from './rules.ts';
import { summarize, summarizeEnd } from './summary.ts';
import { judgeEvidence, type Verdict } from './verdict.ts';

export interface AlertingState {
  evidence: Held[];
  /** The latest line of the open alert. */
  open: Alert | null;
  /** The latest attack that the open alert has named. */
  attack: Cause | null;
  /** When the evidence last named that attack by itself. */
  attackAtS: number;
}

/** A spoofer's hold comes and goes under its own jamming, and each change of cause is a line that someone reads. */
const forgeryLingersS = 120;

const weightOrder: readonly Weight[] = ['decisive', 'sufficient', 'supporting', 'flag'];

export function startAlerting(): AlertingState {
  return { evidence: [], open: null, attack: null, attackAtS: 0 };
}

export function missingDetectorsOf({ ballots }: Judged): string[] {
  return ballots.filter((ballot) => ballot.failure !== null).map((ballot) => ballot.detector);
}

function clocksOf({
  gnssTimeMs,
  uptimeS,
  receivedAtMs,
  timeS,
}: Frame): Pick<Alert, 'gnssTimeMs' | 'uptimeS' | 'receivedAtMs' | 'timeS'> {
  return { gnssTimeMs, uptimeS, receivedAtMs, timeS };
}

function resolve(state: AlertingState, open: Alert, frame: Frame): Alert {
  state.open = null;
  state.attack = null;
  const summary = summarizeEnd(frame.device, open.cause, frame.timeS - open.onsetS, frame.control === 'accept');
  return { ...open, ...clocksOf(frame), revision: open.revision + 1, state: 'resolved', summary, missingDetectors: [] };
}

function rememberAttack(state: AlertingState, verdict: Verdict, timeS: number): void {
  if (verdict.severity === 'info' || !isAttack(verdict.cause)) return;
  if (
    verdict.cause === 'jamming' &&
    state.attack !== null &&
    forges(state.attack) &&
    timeS - state.attackAtS < forgeryLingersS
  ) {
    verdict.cause = state.attack;
    return;
  }
  state.attack = verdict.cause;
  state.attackAtS = timeS;
}

/** Gives the line that this frame adds to the device's alert, if it opens, changes or resolves it. */
export function updateAlert(state: AlertingState, judged: Judged, rules: FusionRules): Alert | null {
  const { frame } = judged;
  const { open } = state;
  state.evidence = frame.control === 'accept' ? [] : holdEvidence(state.evidence, judged, rules);
  if (state.evidence.length === 0 && open === null) return null;

  const votes = state.evidence.map((held) => held.vote);
  const verdict = judgeEvidence(votes, state.attack, rules);
  if (verdict === null) return open && resolve(state, open, frame);
  rememberAttack(state, verdict, frame.timeS);
  if (open?.cause === verdict.cause && open.severity === verdict.severity) return null;

  const rank = ({ weight, cause }: Held['vote']): number =>
    2 * weightOrder.indexOf(weight) + (cause === verdict.cause ? 0 : 1);
  const evidence = votes.sort((one, other) => rank(one) - rank(other));
  state.open = newAlert({
    ...verdict,
    ...clocksOf(frame),
    id: open?.id ?? alertId(frame.device, frame.sequence, frame.gnssTimeMs, frame.uptimeS, frame.receivedAtMs),
    revision: open ? open.revision + 1 : 0,
    state: 'firing',
    devices: [frame.device],
    site: frame.site.name,
    labels: frame.site.labels,
    onsetS: open && open.severity !== 'info' && open.cause !== 'silent' ? open.onsetS : onsetOf(state.evidence),
    summary: summarize(frame.device, verdict, evidence),
    evidence,
    missingDetectors: missingDetectorsOf(judged),
  });

  return state.open;
}

/** A vendor's flag or a silent link may have stood for hours before anything happened. */
function onsetOf(evidence: Held[]): number {
  const measured = evidence.filter(({ vote }) => vote.weight !== 'flag' && vote.cause !== 'silent');
  return Math.min(...(measured.length > 0 ? measured : evidence).map((held) => held.onsetS));
}
