import type { Frame } from '../../domain/records.ts';
import type { Estimator } from '../../estimation/estimator.ts';
import { defaultVelocityModel, inertialFilter, shippedConvnets } from '../../estimation/vehicle/inertial/estimator.ts';
import { pulled } from '../../estimation/vehicle/inertial/shapes.ts';
import { ordinaryErrorM } from '../../estimation/vehicle/observations.ts';
import { residualFrom } from '../../estimation/vehicle/residuals.ts';
import { convnetDepths } from '../../navigation/inertial/convnet.ts';
import { defineDetector } from '../detector.ts';
import { type GateCheck, gateTests } from './gate-test.ts';

function checksOf(filter: Estimator): GateCheck[] {
  const needs = (settling: string) => (frame: Frame) => {
    const candidates = frame.candidates?.[filter.name];
    if (!candidates)
      return "needs the IMU at 25 Hz or a multirotor's attitude at 4 Hz; raise the rate of those messages";
    if (candidates.length === 0) return 'waits for a fix and a heading in flight';
    if (residualFrom(frame, filter, 'offset')) return 'the fix is distrusted';
    return frame.epoch?.fix ? settling : 'no fix';
  };
  const qualify: GateCheck['qualify'] = (vote, { explanation }, frame) => {
    if (explanation === null) vote.cause = 'spoofing';
    else vote.finding += `, ${explanation}`;
    vote.error = residualFrom(frame, filter, 'offset')?.value ?? null;
    const shownM = residualFrom(frame, filter, 'offset-shown')?.value ?? 0;
    if (shownM > (frame.site.positionToleranceM ?? ordinaryErrorM)) vote.weight = 'decisive';
  };
  const shared = { unit: 'm/s', needs: needs('the inertial filter is settling'), qualify };
  const unfelt = "the vehicle's own sensors did not feel";
  const unshown = `in ${pulled.riseS} s, which the vehicle's motion through the air does not show`;
  const unaided = needs('needs 17 s of flight with a velocity model');
  return [
    { ...shared, check: 'position', unit: 'm', finding: (size) => `the fix moved ${size} that ${unfelt}` },
    { ...shared, check: 'drift', finding: (size) => `the fix began to drift at ${size}, which ${unfelt}` },
    { ...shared, check: 'pull', needs: unaided, finding: (size) => `the fix gained ${size} ${unshown}` },
  ];
}

export const inertial = defineDetector({
  name: 'inertial',
  doc: "A fix that moves as the vehicle's inertial sensors say that it does not. Gives the position without GNSS.",
  kinds: ['vehicle'],
  stateVersion: 3,
  parameters: {
    velocityModel: {
      default: defaultVelocityModel,
      choices: [...convnetDepths, 'linear', 'none'],
      doc: 'What aids the filter without GNSS: the ConvNet in one of its depths, linear rotor drag, or nothing.',
    },
    model: { default: shippedConvnets, path: true, doc: 'A folder that `fixwatch train convnet` wrote.' },
  },
  create({ velocityModel, model }) {
    const filter = inertialFilter(velocityModel, model);
    return gateTests('inertial', filter, checksOf(filter));
  },
});
