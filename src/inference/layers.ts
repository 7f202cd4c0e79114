import { FixwatchError } from '../domain/errors.ts';
import { floatBytes, type Workspace } from './kernels.ts';

/** The keys of tfjs's layer configurations that the kernels need. */
export interface LayerConfig {
  name: string;
  batch_input_shape?: number[];
  units: number;
  filters: number;
  kernel_size: number[];
  pool_size: number[];
  strides: number[];
  dilation_rate: number[];
  padding: string;
  activation: string;
  recurrent_activation: string;
  return_sequences: boolean;
  go_backwards: boolean;
  alpha: number;
}

export interface Layer {
  type: string;
  config: LayerConfig;
  /** By tfjs's own names: kernel, recurrent_kernel, bias, alpha. */
  weights: Record<string, Float32Array>;
}

export interface Tensor {
  address: number;
  steps: number;
  channels: number;
}

/** A network being laid out: each layer appends its kernel calls. */
export interface Plan {
  space: Workspace;
  calls: (() => void)[];
}

function unsupported(what: string): never {
  throw new FixwatchError('bad-model', `the network uses ${what}, which fixwatch cannot run`);
}

function newTensor({ space }: Plan, steps: number, channels: number): Tensor {
  return { address: space.allocate(steps * channels), steps, channels };
}

function rectify({ space, calls }: Plan, tensor: Tensor, slopes: ArrayLike<number>): Tensor {
  const count = tensor.steps * tensor.channels;
  const repeated = space.store(Float32Array.from({ length: count }, (_, index) => slopes[index % slopes.length]));
  calls.push(() => space.kernels.rectify(tensor.address, repeated, count));
  return tensor;
}

function activate(plan: Plan, tensor: Tensor, name: string): Tensor {
  if (name === 'linear') return tensor;
  if (name === 'relu') return rectify(plan, tensor, [0]);
  if (name !== 'sigmoid' && name !== 'tanh') unsupported(`the activation ${name}`);
  const kernel = plan.space.kernels[name];
  plan.calls.push(() => kernel(tensor.address, tensor.steps * tensor.channels));
  return tensor;
}

/** The number of windows along time, and how far the first starts before the input. */
function windowsOf(steps: number, size: number, stride: number, padding: string): [count: number, before: number] {
  if (padding === 'valid') return [Math.floor((steps - size) / stride) + 1, 0];
  if (padding !== 'same') unsupported(`${padding} padding`);
  const count = Math.ceil(steps / stride);
  return [count, Math.floor(Math.max(0, (count - 1) * stride + size - steps) / 2)];
}

function dense(plan: Plan, { address, steps, channels }: Tensor, { config, weights }: Layer): Tensor {
  const { space } = plan;
  const output = newTensor(plan, steps, config.units);
  const kernel = space.store(weights.kernel);
  const bias = space.store(weights.bias ?? new Float32Array(config.units));
  plan.calls.push(() => space.kernels.dense(address, output.address, kernel, bias, steps, channels, output.channels));
  return activate(plan, output, config.activation);
}

function convolution(plan: Plan, { address, steps, channels }: Tensor, { config, weights }: Layer): Tensor {
  if (config.dilation_rate[0] !== 1) unsupported('a dilated convolution');
  const { space } = plan;
  const {
    filters,
    kernel_size: [size],
    strides: [stride],
  } = config;
  const [count, before] = windowsOf(steps, size, stride, config.padding);
  const output = newTensor(plan, count, filters);
  const kernel = space.store(weights.kernel);
  const bias = space.store(weights.bias ?? new Float32Array(filters));
  const run = space.kernels.convolution;
  plan.calls.push(() =>
    run(address, output.address, kernel, bias, steps, channels, count, size, stride, before, filters),
  );
  return activate(plan, output, config.activation);
}

function pooling(plan: Plan, { address, steps, channels }: Tensor, { type, config }: Layer): Tensor {
  const [size, stride] = type.startsWith('Global') ? [steps, 1] : [config.pool_size[0], config.strides[0]];
  const [count, before] = windowsOf(steps, size, stride, config.padding ?? 'valid');
  const average = Number(type.includes('Average'));
  const output = newTensor(plan, count, channels);
  const run = plan.space.kernels.pooling;
  plan.calls.push(() => run(address, output.address, steps, channels, count, size, stride, before, average));
  return output;
}

function lstm(plan: Plan, { address, steps, channels }: Tensor, { config, weights }: Layer): Tensor {
  if (config.activation !== 'tanh' || config.recurrent_activation !== 'sigmoid' || config.go_backwards) {
    unsupported('an LSTM other than a forward one with tanh and sigmoid');
  }
  const { space } = plan;
  const { units } = config;
  const output = newTensor(plan, steps, units);
  const kernel = space.store(weights.kernel);
  const recurrent = space.store(weights.recurrent_kernel);
  const bias = space.store(weights.bias ?? new Float32Array(4 * units));
  const gates = space.allocate(4 * units);
  const cells = space.allocate(units);
  const run = space.kernels.lstm;
  plan.calls.push(() => run(address, output.address, kernel, recurrent, bias, gates, cells, steps, channels, units));
  if (config.return_sequences) return output;
  return { address: output.address + (steps - 1) * units * floatBytes, steps: 1, channels: units };
}

/** Lays out one layer behind `input`, and gives its output. */
export function addLayer(plan: Plan, input: Tensor, layer: Layer): Tensor {
  switch (layer.type) {
    case 'Dense':
      return dense(plan, input, layer);
    case 'Conv1D':
      return convolution(plan, input, layer);
    case 'MaxPooling1D':
    case 'AveragePooling1D':
    case 'GlobalMaxPooling1D':
    case 'GlobalAveragePooling1D':
      return pooling(plan, input, layer);
    case 'LSTM':
      return lstm(plan, input, layer);
    case 'PReLU':
      return rectify(plan, input, layer.weights.alpha);
    case 'LeakyReLU':
      return rectify(plan, input, [layer.config.alpha]);
    case 'Activation':
      return activate(plan, input, layer.config.activation);
    case 'Flatten':
      return { address: input.address, steps: 1, channels: input.steps * input.channels };
    case 'Dropout':
    case 'GaussianNoise':
      return input;
    default:
      return unsupported(`a ${layer.type} layer`);
  }
}
