import type { Parameters, Settings } from '../domain/parameters.ts';
import type { Frame, Residual, Vote } from '../domain/records.ts';
import { type Estimator, residualOf } from '../estimation/estimator.ts';
import { accumulate, alarmNats, gateSigmas, type SequentialTest, startTest } from '../estimation/sequential-test.ts';
import { type CheckDeclaration, defineCheck } from './check.ts';
import { type DetectorDefinition, defineDetector } from './detector.ts';

/** Says which residual is tested for which cause. */
export interface ResidualCheck extends Omit<CheckDeclaration, 'detector' | 'unit'> {
  residual: string;
  /** Of the residual. One in metres or seconds is the error of position or time. */
  unit: string;
  /** Why it abstains without the residual. */
  needs: string;
  /** Tests one direction alone. */
  sign?: 1 | -1;
  /** The least residual that counts, where a parameter or the site gives one. */
  least?(frame: Frame): number;
  finding(residual: Residual, frame: Frame): string;
  /** Changes the weight or cause of a vote that has evidence. */
  qualify?(vote: Vote, residual: Residual, frame: Frame): void;
}

export interface TestState extends SequentialTest {
  testedAtS: number;
  /** The latest residual that gave evidence. */
  shown: Residual | null;
}

export function startTestState(): TestState {
  return { ...startTest(), testedAtS: Number.NEGATIVE_INFINITY, shown: null };
}

/** Gives the function from a frame to the check's vote, whose statistic is the evidence. */
export function residualTest(detector: string, declared: ResidualCheck): (test: TestState, frame: Frame) => Vote {
  const check = defineCheck({ ...declared, detector, unit: 'nats' });
  const isError = declared.aspect !== 'signal' && (declared.unit === 'm' || declared.unit === 's');
  return (test, frame) => {
    const residual = residualOf(frame, declared.residual);
    if (residual === null) return check.abstain(declared.needs);
    const spread = Math.max(residual.spread, (declared.least?.(frame) ?? 0) / gateSigmas);
    const sigmas = (declared.sign === undefined ? Math.abs(residual.value) : declared.sign * residual.value) / spread;
    if (Number.isNaN(sigmas)) throw new Error(`the residual "${residual.name}" is not a number`);
    // An outage is no time in which anything was seen.
    const stepS = Math.min(frame.timeS - test.testedAtS, Math.max(1, frame.intervalS));
    test.testedAtS = frame.timeS;
    const vote = check.vote(accumulate(test, sigmas, frame.timeS, stepS), alarmNats);
    vote.smallestError = gateSigmas * spread;
    vote.smallestErrorUnit = declared.unit;
    if (sigmas > gateSigmas) test.shown = residual;
    if (test.nats === 0 || test.shown === null) return vote;
    vote.finding = declared.finding(test.shown, frame);
    vote.onsetS = test.onsetS;
    if (isError) vote.error = Math.abs(residual.value);
    declared.qualify?.(vote, test.shown, frame);
    return vote;
  };
}

interface ResidualDetector<P extends Parameters> extends Omit<DetectorDefinition<P>, 'create'> {
  estimators: readonly Estimator[];
  checks(settings: Settings<P>): ResidualCheck[];
}

/** A detector that is nothing but sequential tests of residuals. */
export function defineResidualDetector<P extends Parameters>(declared: ResidualDetector<P>): DetectorDefinition<P> {
  const { estimators, checks, ...definition } = declared;
  return defineDetector({
    ...definition,
    create(settings) {
      const tests = checks(settings).map((check) => residualTest(definition.name, check));
      return {
        estimators,
        start: () => tests.map(startTestState),
        judge: (states: TestState[], frame) => tests.map((test, index) => test(states[index], frame)),
      };
    },
  });
}
