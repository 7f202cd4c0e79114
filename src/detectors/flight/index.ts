import type { DetectorDefinition } from '../detector.ts';
import { airspeed } from './airspeed.ts';
import { barometer } from './barometer.ts';
import { inertial } from './inertial.ts';
import { lrTrajectory } from './lr-trajectory.ts';
import { flightMotion } from './motion.ts';
import { flightReception } from './reception.ts';
import { secondReceiver } from './second-receiver.ts';

export const flightDetectors: DetectorDefinition[] = [
  flightMotion,
  barometer,
  airspeed,
  flightReception,
  lrTrajectory,
  secondReceiver,
  inertial,
];
