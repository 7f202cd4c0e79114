import { spellSpan } from '../detectors/wording.ts';
import type { Cause, Note, Vote } from '../domain/records.ts';
import type { Verdict } from './verdict.ts';

export const headlines: Record<Cause, string> = {
  spoofing: 'Spoofing',
  meaconing: 'Meaconing',
  jamming: 'Jamming',
  signal_loss: 'Signal loss',
  position_fault: 'Wrong position',
  time_fault: 'Wrong time',
  silent: 'No data',
  id_clash: 'Shared id',
  maintenance: 'Maintenance',
};

function headlineOf({ cause, severity }: Pick<Verdict, 'cause' | 'severity'>): string {
  return severity === 'info' ? 'Unconfirmed receiver warning' : headlines[cause];
}

function findingOf({ finding, detector, check, statistic, threshold, unit }: Vote): string {
  return (
    finding ?? `${detector} ${check} is at ${statistic.toPrecision(3)} ${unit} against ${threshold.toPrecision(3)}`
  );
}

/** The strongest, and the next that says something else. */
function twoFindings([strongest, ...others]: Vote[]): string[] {
  const wording = (vote: Vote): string => findingOf(vote).replace(/[\d.]+/g, '');
  const sameError = ({ aspect, error }: Vote): boolean =>
    aspect === strongest.aspect && error !== null && strongest.error !== null;
  const second = others.find((vote) => wording(vote) !== wording(strongest) && !sameError(vote));
  return (second ? [strongest, second] : [strongest]).map(findingOf);
}

/** One sentence. `evidence` has its strongest vote first. */
export function summarize(device: string, { cause, severity }: Verdict, evidence: Vote[]): string {
  const findings = twoFindings(evidence).join('; ');
  if (evidence[0].check === 'wrong-clock') return `A second clock of ${device} is in doubt: ${findings}.`;
  const open =
    severity !== 'info' &&
    (cause === 'position_fault' || cause === 'time_fault') &&
    !evidence.some((vote) => vote.explained);
  return `${headlineOf({ cause, severity })} on ${device}: ${findings}${open ? '; the evidence does not tell a fault from an attack' : ''}.`;
}

export function summarizeRecovery(device: string, verdict: Verdict): string {
  return `${headlineOf(verdict)} on ${device}: its checks have cleared, and it ends if they stay clear.`;
}

export function describeAcceptance({ by, reason }: Note): string {
  return `${by ?? 'an operator'} accepted its present state${reason === null ? '' : ` (${reason})`}, and it is relearning`;
}

export function summarizeEnd(
  device: string,
  ended: Pick<Verdict, 'cause' | 'severity'>,
  durationS: number,
  accepted: Note | null,
): string {
  const reason = accepted ? describeAcceptance(accepted) : 'its checks have recovered';
  return `${headlineOf(ended)} on ${device} ended after ${spellSpan(durationS)}: ${reason}.`;
}
