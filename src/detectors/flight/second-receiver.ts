import { distanceM, lengthOf } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import { type Baseline, baselineModel, learn, spreadOf, startBaseline } from '../../estimation/baseline.ts';
import { addResidual, type Estimator } from '../../estimation/estimator.ts';
import { defineResidualDetector } from '../residual-test.ts';

/** Two antennas on one airframe, and receivers of which only one has corrections, differ by a few metres. */
const model = baselineModel({ memoryS: 3600, floor: 4 });
/** The receivers' delays differ by up to this much. */
const lagS = 0.3;
const metresPerHdop = 2.5;
/** Multipath does not put a fix that calls itself good this far off. */
const beyondMultipathM = 100;

function accuracyM({ horizontalAccuracyM, hdop }: Fix): number {
  return horizontalAccuracyM ?? metresPerHdop * (hdop ?? 1);
}

const separation: Estimator<Baseline> = {
  name: 'receiver-separation',
  kinds: ['vehicle'],
  stateVersion: 1,
  start: startBaseline,
  estimate(baseline, frame) {
    const { fix = null, otherFix = null } = frame.epoch ?? {};
    if (fix === null || otherFix === null || otherFix.mode === 'fix2d') return;
    const apartM = distanceM(fix, otherFix);
    const laggedM = lagS * lengthOf(fix.velNorthMps ?? 0, fix.velEastMps ?? 0);
    // The true distance is known, so only the scatter is learned, and a pull that is slow or under way still shows.
    const spreadM = lengthOf(Math.min(spreadOf(baseline, model.floor), 2 * model.floor), laggedM);
    learn(baseline, apartM, frame.stepS, model);
    addResidual(frame, 'receiver-separation', apartM, lengthOf(spreadM, accuracyM(fix), accuracyM(otherFix)));
  },
};

export const secondReceiver = defineResidualDetector({
  name: 'second-receiver',
  doc: "The fix in use against that of the vehicle's other receiver.",
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters: {},
  estimators: () => [separation],
  checks: () => [
    {
      check: 'separation',
      residual: 'receiver-separation',
      aspect: 'position',
      unit: 'm',
      weight: 'sufficient',
      cause: 'position_fault',
      needs: 'needs a second receiver with a fix',
      least: ({ site }) => site.positionToleranceM ?? 0,
      finding: ({ value }) => `its two receivers are ${Math.round(value)} m apart`,
      qualify(vote, { value, spread }) {
        if (value > Math.max(beyondMultipathM, 10 * spread)) vote.weight = 'decisive';
      },
    },
  ],
});
