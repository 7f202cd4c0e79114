import type { Parameters, Settings } from '../domain/parameters.ts';
import type { Frame, Residual, Vote } from '../domain/records.ts';

import { type Estimator, isDue, residualOf } from '../estimation/estimator.ts';
import { accumulate, alarmNats, gateSigmas, type SequentialTest } from '../estimation/sequential-test.ts';
import { type CheckDeclaration, defineCheck } from './check.ts';
import { type DetectorDefinition, defineDetector } from './detector.ts';

/** Says which residual is tested for which cause. */
export interface ResidualCheck extends Omit<CheckDeclaration, 'detector' | 'unit'> {
  residual: string;
  /** Of the residual. One in metres or seconds is the error of position or time. */
  unit: string;
  /** Why it abstains without the residual. */
  needs: string | ((frame: Frame) => string);
  /** Tests one direction alone. */
  sign?: 1 | -1;
  /** The least residual that counts, where a parameter or the site gives one. */
  least?(frame: Frame): number;
  /** Whether the sequential test is the one for pulses. */
  pulsed?(frame: Frame, residual: Residual): boolean;
  finding(residual: Residual, frame: Frame): string;
  /** Changes the weight or cause of a vote that has evidence. */
  qualify?(vote: Vote, residual: Residual, frame: Frame): void;
}

export interface TestState extends SequentialTest {
  testedAtS: number;

  /** Of the last residual. */
  value: number;
  /** Its estimator holds it as an offset, even if too vaguely for evidence. */
  held: boolean;
  smallest: number;
  smallestIsRate: boolean;
  returned: boolean;
  /** The latest residual that gave evidence. */
  shown: Residual | null;
}

function startTestState(): TestState {
  return {
    nats: 0,
    onsetS: 0,
    testedAtS: Number.NEGATIVE_INFINITY,
    value: 0,
    held: false,
    smallest: 0,
    smallestIsRate: false,
    returned: false,
    shown: null,
  };
}

/** Gives the function from a frame to the check's vote, whose statistic is the evidence. */
function residualTest(detector: string, declared: ResidualCheck): (test: TestState, frame: Frame) => Vote {
  const { residual: name, needs, unit, sign, least, pulsed } = declared;
  const check = defineCheck({ ...declared, detector, unit: 'nats' });
  const rateUnit = `${unit}/s`;
  const isError = declared.aspect !== 'signal' && (unit === 'm' || unit === 's');

  function take(test: TestState, residual: Residual, frame: Frame): void {
    const spread = Math.max(residual.spread, (least?.(frame) ?? 0) / gateSigmas);
    const sigmas = (sign === undefined ? Math.abs(residual.value) : sign * residual.value) / spread;
    if (Number.isNaN(sigmas)) throw new Error(`the residual "${residual.name}" is not a number`);
    // An outage is no time in which anything was seen.
    const stepS = Math.min(frame.timeS - test.testedAtS, Math.max(1, frame.intervalS));
    accumulate(test, sigmas, frame.timeS, stepS, pulsed?.(frame, residual));
    test.testedAtS = frame.timeS;
    test.value = residual.value;
    test.smallest = residual.slowestRate ?? gateSigmas * spread;
    test.smallestIsRate = residual.slowestRate !== null;
    test.returned = residual.explanation === 'returned';
    const over = test.returned || residual.explanation === 'glitch';
    test.held = residual.explanation !== null && !over;
    if (over) test.nats = 0;
    if (test.nats === 0 || sigmas > gateSigmas) test.shown = test.nats === 0 ? null : residual;
  }

  return (test, frame) => {
    const residual = residualOf(frame, name);
    if (residual !== null) take(test, residual, frame);
    // On a fast feed, a test stands until its estimator is due again.
    else if (isDue(frame.timeS - test.testedAtS, frame) || frame.control !== null)
      return check.abstain(typeof needs === 'string' ? needs : needs(frame));
    const vote = check.vote(test.nats, alarmNats);
    vote.smallestError = test.smallest;
    vote.smallestErrorUnit = test.smallestIsRate ? rateUnit : unit;
    vote.returned = test.returned;
    if (isError && (test.held || test.shown !== null)) vote.error = Math.abs(test.value);
    if (test.shown === null) return vote;
    vote.finding = declared.finding(test.shown, frame);
    vote.onsetS = test.shown.onsetS ?? test.onsetS;

    declared.qualify?.(vote, test.shown, frame);
    return vote;
  };
}

interface ResidualDetector<P extends Parameters> extends Omit<DetectorDefinition<P>, 'create'> {
  /** `name` is the one that the topology gives the detector. */
  estimators(settings: Settings<P>, name: string): readonly Estimator[];
  checks(settings: Settings<P>, name: string): ResidualCheck[];
}

/** A detector that is nothing but sequential tests of residuals. */
export function defineResidualDetector<P extends Parameters>(declared: ResidualDetector<P>): DetectorDefinition<P> {
  const { estimators, checks, ...definition } = declared;
  return defineDetector({
    ...definition,
    create(settings, name) {
      const tests = checks(settings, name).map((check) => residualTest(definition.name, check));
      return {
        estimators: estimators(settings, name),
        start: () => tests.map(startTestState),
        judge: (states: TestState[], frame) => tests.map((test, index) => test(states[index], frame)),
      };
    },
  });
}
