import { gravityMps2 } from '../../domain/geodesy.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { readModel } from '../../inference/model-folder.ts';
import { Network, readLayers } from '../../inference/network.ts';
import { expectedAirMps, type SensedAir } from './air.ts';
import type { Filter } from './filter.ts';
import type { Increment } from './strapdown.ts';

export const convnetDepths = ['shallow', 'medium', 'deep'] as const;
export type ConvnetDepth = (typeof convnetDepths)[number];

export const convnetMethod = 'convnet';
export const convnetFeatureSet = 'body-imu';
export const convnetFeatures: string[] = [
  'accel_x_centred',
  'accel_y_centred',
  'accel_z_plus_g',
  'gyro_x',
  'gyro_y',
  'gyro_z',
];
export const windowRows = 16;
const channels = convnetFeatures.length;
/** Steps are pooled until they fill about a fifth of a second. */
const rowS = 0.17;
/** Brings the accelerations of ordinary flight to about 1, as the rates are in rad/s. */
const accelScaleMps2 = 2;
const learningRate = 0.003;
const scratch = new Float32Array(windowRows * channels);

/** The last 3 s of the IMU, as rows of `convnetFeatures`. */
export interface ImuWindow {
  rows: Float32Array;
  filled: number;
  sums: Float64Array;
  summedS: number;
}

/**
 * Gives a multirotor's air velocity as linear drag plus a correction, so that it stays sane at speeds that it never
 * saw. All vehicles share the body of the network; each has a last layer of its own.
 */
export interface Convnet {
  version: string;
  body: Network;
  /** For each feature and then a constant, the weight into the forward and the right correction. */
  lastLayer: Float32Array;
}

/** What one vehicle has made of the network. */
export interface Adaptation {
  window: ImuWindow;
  lastLayer: Float32Array;
  features: Float32Array;
  axes: AxisAdaptation[];
}

interface AxisAdaptation {
  dragMps: number;
  correctionMps: number;
  slowErrorMps: number;
  /** Fading means of the correction times the error that it should cancel, and of its square. */
  helped: number;
  tried: number;
}

export function loadConvnet(folder: string): Convnet {
  const { version, files } = readModel(folder, convnetMethod, { [convnetFeatureSet]: convnetFeatures });
  const layers = readLayers(files);
  const { kernel, bias } = layers[layers.length - 1].weights;
  return { version, body: new Network(layers.slice(0, -1)), lastLayer: Float32Array.of(...kernel, ...bias) };
}

export function startWindow(): ImuWindow {
  return { rows: new Float32Array(windowRows * channels), filled: 0, sums: new Float64Array(channels), summedS: 0 };
}

/** True when the step completes a row of a full window. */
export function slideWindow(window: ImuWindow, { sums, durationS }: Increment): boolean {
  for (let channel = 0; channel < channels; channel++) window.sums[channel] += sums[channel];
  window.summedS += durationS;
  if (window.summedS < rowS) return false;
  window.rows.copyWithin(0, channels);
  for (let channel = 0; channel < channels; channel++) {
    const mean = window.sums[channel] / window.summedS + (channel === 2 ? gravityMps2 : 0);
    window.rows[(windowRows - 1) * channels + channel] = clamp(channel < 3 ? mean / accelScaleMps2 : mean, -5, 5);
  }
  window.sums.fill(0);
  window.summedS = 0;
  window.filled = Math.min(window.filled + 1, windowRows);
  return window.filled === windowRows;
}

/** The steady force across the rotors is taken out. It is linear drag's to explain; a network bends it to fit its flights. */
export function inputOf({ rows }: ImuWindow, input: Float32Array = new Float32Array(rows.length)): Float32Array {
  input.set(rows);
  for (let channel = 0; channel < 2; channel++) {
    let sum = 0;
    for (let index = channel; index < rows.length; index += channels) sum += rows[index];
    for (let index = channel; index < rows.length; index += channels) input[index] -= sum / windowRows;
  }
  return input;
}

function startAdaptation({ lastLayer }: Convnet): Adaptation {
  // The correction starts at half its weight.
  const axes = [0, 1].map(() => ({ dragMps: 0, correctionMps: 0, slowErrorMps: 0, helped: 0.05, tried: 0.1 }));
  return {
    window: startWindow(),
    lastLayer: lastLayer.slice(),
    features: new Float32Array(lastLayer.length / 2).fill(1),
    axes,
  };
}

/** The share of the correction that has proved right on this vehicle. It falls to 0 where the network does not help. */
export function weightOf({ axes }: Adaptation, body: number): number {
  return clamp(axes[body].helped / axes[body].tried, 0, 1);
}

/** Adds the network's correction to what linear drag has sensed. */
export function correctAir(
  convnet: Convnet,
  given: Adaptation | null,
  increment: Increment,
  air: SensedAir,
): Adaptation {
  const adaptation = given ?? startAdaptation(convnet);
  const { window, features, lastLayer, axes } = adaptation;
  if (slideWindow(window, increment)) {
    features.set(convnet.body.predict(inputOf(window, scratch)));
    for (let body = 0; body < 2; body++) {
      let sum = 0;
      for (let feature = 0; feature < features.length; feature++)
        sum += features[feature] * lastLayer[2 * feature + body];
      axes[body].correctionMps = sum;
    }
  }
  axes[0].dragMps = air.forwardMps ?? 0;
  axes[1].dragMps = air.rightMps;
  air.forwardMps = axes[0].dragMps + weightOf(adaptation, 0) * axes[0].correctionMps;
  air.rightMps = axes[1].dragMps + weightOf(adaptation, 1) * axes[1].correctionMps;
  return adaptation;
}

/** One step of normalized least mean squares on the last layer, against a filter that GNSS has just corrected. */
export function adapt(adaptation: Adaptation, filter: Filter, load: number): void {
  const { window, features, lastLayer, axes } = adaptation;
  if (window.filled < windowRows) return;
  let power = 0;
  for (const feature of features) power += feature * feature;
  const share = smoothing(filter.stepS, 30);
  for (let body = 0; body < 2; body++) {
    const axis = axes[body];
    const wantedMps = clamp(expectedAirMps(filter, body, load) - axis.dragMps, -10, 10);
    axis.helped += share * (wantedMps * axis.correctionMps - axis.helped);
    axis.tried += share * (axis.correctionMps ** 2 + 1e-3 - axis.tried);
    // Slow errors are the wind's. A layer that learned them in a hover would unlearn drag itself.
    const errorMps = wantedMps - axis.correctionMps;
    axis.slowErrorMps += smoothing(filter.stepS, 5) * (errorMps - axis.slowErrorMps);
    const rate = (learningRate * (errorMps - axis.slowErrorMps)) / power;
    for (let feature = 0; feature < features.length; feature++)
      lastLayer[2 * feature + body] += rate * features[feature];
  }
}
