import { isAlarm } from '../domain/alerts.ts';
import type { Judged } from '../domain/outputs.ts';
import {
  type Alert,
  type Aspect,
  type Cause,
  type Frame,
  newAlert,
  newNote,
  type Vote,
  type Weight,
} from '../domain/records.ts';
import { crossed, forges, isAttack } from '../domain/votes.ts';
import { alertId } from './alert-id.ts';
import { type Evidence, type Held, holdEvidence, natsIn, standsAlone, startEvidence } from './evidence.ts';
import type { FusionRules } from './rules.ts';
import { summarize, summarizeEnd, summarizeRecovery } from './summary.ts';
import { judgeEvidence, type Verdict } from './verdict.ts';

export interface AlertingState {
  evidence: Evidence;
  /** The latest line of the open alert. */
  open: Alert | null;
  /** The latest attack that the open alert has named. */
  attack: Cause | null;
  /** When the evidence last named that attack by itself. */
  attackAtS: number;
  peakTimeErrorS: number | null;
  peakPositionErrorM: number | null;
}

/** A spoofer's hold comes and goes under its own jamming, and each change of cause is a line that someone reads. */
const forgeryLingersS = 120;

const outgrownFactor = 10;

const weightOrder: readonly Weight[] = ['decisive', 'sufficient', 'supporting', 'flag'];

export function startAlerting(): AlertingState {
  return {
    evidence: startEvidence(),
    open: null,
    attack: null,
    attackAtS: 0,
    peakTimeErrorS: null,
    peakPositionErrorM: null,
  };
}

export function missingDetectorsOf({ ballots }: Judged): string[] {
  return ballots.filter((ballot) => ballot.failure !== null).map((ballot) => ballot.detector);
}

function errorOf(evidence: Vote[], aspect: Aspect, of: 'error' | 'peakError', atLeast: number | null): number | null {
  const errors = evidence.flatMap((vote) => (vote.aspect === aspect && standsAlone(vote) ? (vote[of] ?? []) : []));
  return errors.length === 0 ? atLeast : Math.max(atLeast ?? 0, ...errors);
}

type Figures = Pick<
  Alert,
  'summary' | 'evidence' | 'timeErrorS' | 'peakTimeErrorS' | 'positionErrorM' | 'peakPositionErrorM'
>;

function figuresOf(state: AlertingState, device: string, verdict: Verdict): Figures {
  const rank = ({ vote, clearForS }: Held): number =>
    (standsAlone(vote) ? 0 : 16) +
    (clearForS > 0 ? 8 : 0) +
    2 * weightOrder.indexOf(vote.weight) +
    Number(vote.cause !== verdict.cause);
  const shown = state.evidence.held.filter(({ vote, counts }) => counts || crossed(vote));
  shown.sort((one, other) => rank(one) - rank(other) || natsIn(other.vote) - natsIn(one.vote));
  const evidence = shown.map(({ vote }) => vote);
  // A finding is in the present tense, and a check that has cleared no longer makes it.
  const standing = shown.filter(({ clearForS, latched }) => clearForS === 0 || latched).map(({ vote }) => vote);
  return {
    summary: standing.length > 0 ? summarize(device, verdict, standing) : summarizeRecovery(device, verdict),
    evidence,
    timeErrorS: errorOf(evidence, 'time', 'error', null),
    peakTimeErrorS: state.peakTimeErrorS,
    positionErrorM: errorOf(evidence, 'position', 'error', null),
    peakPositionErrorM: state.peakPositionErrorM,
  };
}

/** The open alert's last line, with its figures as they are now. */
export function currentAlert(state: AlertingState): Alert | null {
  const { open } = state;
  if (open === null || open.cause === 'maintenance') return open;
  return { ...open, ...figuresOf(state, open.devices[0], open) };
}

/** Whether an error has grown so much that the last line misleads. */
function isOutgrown({ evidence, open }: AlertingState): boolean {
  return evidence.held.some(({ vote }) => {
    const toldError = vote.aspect === 'time' ? open?.peakTimeErrorS : open?.peakPositionErrorM;
    return toldError && standsAlone(vote) && vote.aspect !== 'signal' && (vote.error ?? 0) > outgrownFactor * toldError;
  });
}

/** Whether the last line says that there is no fix, and the loss now lasts for another reason. */
function hasOtherReason({ evidence, open }: AlertingState): boolean {
  const told = open?.cause === 'signal_loss' && open.evidence[0]?.detector === 'signal-loss';
  return told && !evidence.held.some(({ vote }) => vote.detector === 'signal-loss');
}

export function clocksOf({
  gnssTimeMs,
  uptimeS,
  receivedAtMs,
  timeS,
}: Frame): Pick<Alert, 'gnssTimeMs' | 'uptimeS' | 'receivedAtMs' | 'timeS'> {
  return { gnssTimeMs, uptimeS, receivedAtMs, timeS };
}

export function resolve(state: AlertingState, open: Alert, frame: Frame): Alert {
  const { peakTimeErrorS, peakPositionErrorM } = state;
  state.open = null;
  state.attack = null;
  const accepted = frame.control === 'accept' ? (frame.note ?? newNote()) : null;
  const summary = summarizeEnd(frame.device, open, frame.timeS - open.onsetS, accepted);
  const errors = { timeErrorS: null, positionErrorM: null, peakTimeErrorS, peakPositionErrorM };
  return {
    ...open,
    ...clocksOf(frame),
    ...errors,
    revision: open.revision + 1,
    state: 'resolved',
    summary,
    missingDetectors: [],
    accepted,
  };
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
  if (frame.control === 'accept') state.evidence = startEvidence();
  else holdEvidence(state.evidence, judged, rules, open?.cause ?? null);
  const { held } = state.evidence;
  if (held.length === 0 && open === null) return null;

  const verdict = judgeEvidence(held, state.attack, rules);
  if (verdict === null) return open && resolve(state, open, frame);
  rememberAttack(state, verdict, frame.timeS);
  const votes = held.map(({ vote }) => vote);
  state.peakTimeErrorS = errorOf(votes, 'time', 'peakError', open && state.peakTimeErrorS);
  state.peakPositionErrorM = errorOf(votes, 'position', 'peakError', open && state.peakPositionErrorM);
  const unchanged = open?.cause === verdict.cause && open.severity === verdict.severity;
  if (unchanged && !isOutgrown(state) && !hasOtherReason(state)) return null;

  state.open = newAlert({
    ...verdict,
    ...clocksOf(frame),
    id: open?.id ?? alertId(frame.device, frame.sequence, frame.gnssTimeMs, frame.uptimeS, frame.receivedAtMs),
    revision: open ? open.revision + 1 : 0,
    state: 'firing',
    devices: [frame.device],
    kind: frame.kind,
    site: frame.site.name,
    labels: frame.site.labels,
    onsetS: onsetAfter(open, verdict, held),
    ...figuresOf(state, frame.device, verdict),
    missingDetectors: missingDetectorsOf(judged).filter((detector) => !rules.shadow.has(detector)),
  });

  return state.open;
}

/** An alarm keeps its onset. A warning hands its own on only to the same cause. */
function onsetAfter(open: Alert | null, verdict: Verdict, evidence: Held[]): number {
  if (open === null || open.severity === 'info' || open.cause === 'silent') return onsetOf(evidence);
  return isAlarm(open) || open.cause === verdict.cause ? open.onsetS : verdict.onsetS;
}

/** A vendor's flag or a silent link may have stood for hours before anything happened. */
function onsetOf(evidence: Held[]): number {
  const measured = evidence.filter(({ vote, counts }) => counts && vote.cause !== 'silent');
  return Math.min(...(measured.length > 0 ? measured : evidence).map((held) => held.onsetS));
}
