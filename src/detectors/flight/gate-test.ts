import type { Frame, Residual, Vote } from '../../domain/records.ts';
import type { Estimator } from '../../estimation/estimator.ts';
import { alarmNats, alarmSigmas, windowNatsOf } from '../../estimation/sequential-test.ts';
import { residualFrom } from '../../estimation/vehicle/residuals.ts';
import { type CheckDeclaration, defineCheck } from '../check.ts';
import type { Detector } from '../detector.ts';

/** Tests the residual of the same name. Unless it says otherwise, it warns of a wrong position. */
export interface GateCheck extends Partial<CheckDeclaration> {
  check: string;
  unit: string;
  /** Where another estimator than the detector's own gives it. */
  from?: Estimator;
  /** Why it abstains without the residual. */
  needs: string | ((frame: Frame) => string);
  finding(size: string, residual: Residual): string;
  /** Changes the weight, cause or error of a vote that has evidence. */
  qualify?(vote: Vote, residual: Residual, frame: Frame): void;
}

/** Each residual sums a window, and its estimator holds what it has found, so the detector keeps no state. */
export function gateTests(detector: string, estimator: Estimator, declared: GateCheck[]): Detector<null> {
  const shared = { detector, aspect: 'position', weight: 'sufficient', cause: 'position_fault' } as const;
  const checks = declared.map((each) => defineCheck({ ...shared, ...each, unit: 'nats' }));

  function test(
    { check, unit, from = estimator, needs, finding, qualify }: GateCheck,
    index: number,
    frame: Frame,
  ): Vote {
    const residual = residualFrom(frame, from, check);
    if (residual === null) return checks[index].abstain(typeof needs === 'string' ? needs : needs(frame));
    const vote = checks[index].vote(windowNatsOf(residual.value / residual.spread), alarmNats);
    vote.smallestError = alarmSigmas * residual.spread;
    vote.smallestErrorUnit = unit;
    if (vote.statistic === 0) return vote;
    vote.finding = finding(`${residual.value.toFixed(residual.value < 10 ? 1 : 0)} ${unit}`, residual);
    vote.onsetS = residual.onsetS;
    if (unit === 'm') vote.error = residual.value;
    qualify?.(vote, residual, frame);
    return vote;
  }

  function judge(_: null, frame: Frame): Vote[] {
    const votes = declared.map((each, index) => test(each, index, frame));
    const candidates = frame.candidates?.[estimator.name];
    if (candidates?.length) votes[0] = { ...votes[0], candidates };
    return votes;
  }
  return { estimators: [estimator], start: () => null, judge };
}
