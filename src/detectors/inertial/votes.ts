import type { Frame, Vote } from '../../domain/records.ts';
import { type Check, defineCheck } from '../check.ts';
import { type CheckName, lengthOf } from './charges.ts';
import { type Dispute, ordinaryErrorM } from './dispute.ts';
import type { Monitor } from './monitor.ts';
import { pullSpanS } from './shapes.ts';

const shared = { detector: 'inertial', aspect: 'position', weight: 'sufficient', cause: 'spoofing' } as const;
const checks: Record<CheckName, Check> = {
  position: defineCheck({ ...shared, check: 'position', unit: 'm' }),
  drift: defineCheck({ ...shared, check: 'drift', unit: 'm/s' }),
  pull: defineCheck({ ...shared, check: 'pull', unit: 'm/s' }),
};
const names = Object.keys(checks) as CheckName[];

export function abstentions(reason: string): Vote[] {
  return names.map((name) => checks[name].abstain(reason));
}

function findingOf({ check, statistic, excuse }: Dispute): string {
  const seen = {
    position: `the fix moved ${statistic.toFixed(0)} m that the vehicle's own sensors did not feel`,
    drift: `the fix began to drift at ${statistic.toFixed(1)} m/s, which the vehicle's own sensors did not feel`,
    pull: `the fix gained ${statistic.toFixed(1)} m/s in ${pullSpanS} s, which the vehicle's motion through the air does not show`,
  }[check];
  return excuse === null ? seen : `${seen}, ${excuse}`;
}

function accusation(dispute: Dispute, { site }: Frame): Vote {
  const vote = checks[dispute.check].vote(dispute.statistic, dispute.threshold);
  if (dispute.excuse !== null) vote.cause = 'position_fault';
  if (dispute.shownM > (site.positionToleranceM ?? ordinaryErrorM)) vote.weight = 'decisive';
  vote.finding = findingOf(dispute);
  vote.onsetS = dispute.onsetS;
  vote.error = lengthOf(dispute.residual);
  return vote;
}

function voteOf(name: CheckName, { dispute, readings }: Monitor, frame: Frame): Vote {
  const check = checks[name];
  if (dispute !== null)
    return dispute.check === name ? accusation(dispute, frame) : check.abstain('the fix is distrusted');
  if (!frame.epoch?.fix) return check.abstain('no fix');
  const reading = readings[name];
  if (reading === null)
    return check.abstain(
      name === 'pull' ? 'needs 17 s of flight with a velocity model' : 'the inertial filter is settling',
    );
  const vote = check.vote(reading.statistic, reading.threshold);
  vote.smallestError = name === 'pull' ? reading.threshold / pullSpanS : reading.threshold;
  vote.smallestErrorUnit = name === 'pull' ? 'm/s^2' : vote.unit;
  return vote;
}

export function votesOf(monitor: Monitor, frame: Frame): Vote[] {
  return names.map((name) => voteOf(name, monitor, frame));
}
