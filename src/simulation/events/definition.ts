import type { Random } from '../../domain/random.ts';
import type { Distortion, Scene } from '../attacks/distortion.ts';

/** What stays when an event is over. */
export interface Aftermath {
  antennaGainDb?: number;
  cn0GainDb?: number;
  clockShiftS?: number;
}

export interface Course {
  at(sinceS: number, scene: Scene): Distortion;
  aftermath?: Aftermath;
}

export interface EventDefinition {
  doc: string;
  unit: string;
  size: [least: number, most: number];
  lengthS: [least: number, most: number];
  /** What the receiver must be or do for it to happen. */
  needs?: 'rest' | 'motion' | 'crystal' | 'start';
  course(size: number, lengthS: number, random: Random): Course;
}
