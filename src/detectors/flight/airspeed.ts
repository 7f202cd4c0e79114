import { wind } from '../../estimation/vehicle/wind.ts';
import { defineDetector } from '../detector.ts';
import { type GateCheck, gateTests } from './gate-test.ts';

// A blocked pitot tube looks the same as a false velocity, so this check warns and leaves the alarm to others.
const triangle: GateCheck = {
  check: 'wind-triangle',
  unit: 'm/s',
  needs: 'needs an airspeed in flight and GNSS velocity',
  finding: (size) => `the ground speed is ${size} off what airspeed and wind give`,
};

export const airspeed = defineDetector({
  name: 'airspeed',
  doc: 'Ground speed against airspeed and the wind learned so far.',
  kinds: ['vehicle'],
  stateVersion: 2,
  parameters: {},
  create: () => gateTests('airspeed', wind, [triangle]),
});
