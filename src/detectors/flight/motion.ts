import { crossed } from '../../domain/votes.ts';
import { continuity } from '../../estimation/vehicle/continuity.ts';
import { motion } from '../../estimation/vehicle/motion.ts';
import { defineDetector } from '../detector.ts';
import { type GateCheck, gateTests } from './gate-test.ts';

const needs = 'needs two fixes';
const checks: GateCheck[] = [
  {
    check: 'position-jump',
    family: 'track',
    unit: 'm',
    needs,
    finding: (size) => `the fix has moved ${size} further than the vehicle can have`,
    qualify(vote, { explanation }) {
      if (crossed(vote)) vote.weight = 'decisive';
      if (explanation !== 'forgery') return;
      vote.cause = 'spoofing';
      vote.finding += ', and the receiver tracks on there undisturbed';
    },
  },
  { check: 'speed-surge', unit: 'm/s', needs, finding: (size) => `the speed rose by ${size} within about a second` },
  {
    check: 'base-shift',
    from: continuity,
    unit: 'm',
    weight: 'flag',
    needs: 'needs a step as RTK begins or ends',
    finding: (size) => `the fix stepped ${size} as RTK began or ended, so check the position of the base`,
  },
];

export const flightMotion = defineDetector({
  name: 'flight-motion',
  doc: 'A fix that moves further than its own velocity and the vehicle allow, also across outages.',
  kinds: ['vehicle'],
  stateVersion: 2,
  parameters: {
    jumpM: {
      default: 14,
      min: 1,
      max: 10_000,
      unit: 'm',
      doc: 'The smallest jump that counts, unless the site sets its own tolerance.',
    },
    accelerationMps2: {
      default: 15,
      min: 1,
      max: 200,
      unit: 'm/s²',
      doc: 'The hardest manoeuvre that the vehicle can keep up between two fixes.',
    },
    speedMps: {
      default: 45,
      min: 1,
      max: 1000,
      unit: 'm/s',
      doc: 'The speed that the vehicle may reach unseen in an outage, unless it has flown faster.',
    },
  },
  create: (limits, name) => gateTests('flight-motion', motion(name, limits), checks),
});
