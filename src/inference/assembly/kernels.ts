// AssemblyScript. Every `usize` is the byte address of 32-bit floats, laid out as tfjs does: the last axis first.
// Element-wise kernels round their length up to 4, for which the allocator leaves room.

function at(base: usize, index: i32): usize {
  return base + ((<usize>index) << 2);
}

function addProduct(sum: v128, one: v128, other: v128): v128 {
  return f32x4.add(sum, f32x4.mul(one, other));
}

/** 2^k times a Taylor series of the rest; the relative error is about 2e-7. */
function exponential(value: v128): v128 {
  const x = f32x4.pmin(f32x4.pmax(value, f32x4.splat(-60)), f32x4.splat(60));
  const k = f32x4.nearest(f32x4.mul(x, f32x4.splat(<f32>Math.LOG2E)));
  const rest = f32x4.sub(x, f32x4.mul(k, f32x4.splat(<f32>Math.LN2)));
  let series = addProduct(f32x4.splat(1.0 / 120), rest, f32x4.splat(1.0 / 720));
  series = addProduct(f32x4.splat(1.0 / 24), rest, series);
  series = addProduct(f32x4.splat(1.0 / 6), rest, series);
  series = addProduct(f32x4.splat(0.5), rest, series);
  series = addProduct(f32x4.splat(1), rest, series);
  series = addProduct(f32x4.splat(1), rest, series);
  // Adding 2^23 leaves the biased exponent in the low bits.
  return f32x4.mul(series, i32x4.shl(f32x4.add(k, f32x4.splat(8388608 + 127)), 23));
}

function logistic(value: v128): v128 {
  return f32x4.div(f32x4.splat(1), f32x4.add(f32x4.splat(1), exponential(f32x4.neg(value))));
}

function hyperbolicTangent(value: v128): v128 {
  return addProduct(f32x4.splat(-1), f32x4.splat(2), logistic(f32x4.add(value, value)));
}

/** output = start + input * weights, where the weights are `inputs` rows of `units`. */
function affine(input: usize, weights: usize, start: usize, output: usize, inputs: i32, units: i32): void {
  const rowBytes = (<usize>units) << 2;
  const end = at(input, inputs);
  let unit = 0;
  // Four independent sums hide the latency of the addition.
  for (; unit + 16 <= units; unit += 16) {
    let first = v128.load(at(start, unit));
    let second = v128.load(at(start, unit), 16);
    let third = v128.load(at(start, unit), 32);
    let fourth = v128.load(at(start, unit), 48);
    for (let place = input, row = at(weights, unit); place < end; place += 4, row += rowBytes) {
      const value = v128.load32_splat(place);
      first = addProduct(first, value, v128.load(row));
      second = addProduct(second, value, v128.load(row, 16));
      third = addProduct(third, value, v128.load(row, 32));
      fourth = addProduct(fourth, value, v128.load(row, 48));
    }
    v128.store(at(output, unit), first);
    v128.store(at(output, unit), second, 16);
    v128.store(at(output, unit), third, 32);
    v128.store(at(output, unit), fourth, 48);
  }
  for (; unit + 4 <= units; unit += 4) {
    let sums = v128.load(at(start, unit));
    for (let place = input, row = at(weights, unit); place < end; place += 4, row += rowBytes) {
      sums = addProduct(sums, v128.load32_splat(place), v128.load(row));
    }
    v128.store(at(output, unit), sums);
  }
  for (; unit < units; unit++) {
    let sum = f32.load(at(start, unit));
    for (let place = input, row = at(weights, unit); place < end; place += 4, row += rowBytes) {
      sum += f32.load(place) * f32.load(row);
    }
    f32.store(at(output, unit), sum);
  }
}

export function dense(
  input: usize,
  output: usize,
  weights: usize,
  bias: usize,
  rows: i32,
  inputs: i32,
  units: i32,
): void {
  for (let row = 0; row < rows; row++) {
    affine(at(input, row * inputs), weights, bias, at(output, row * units), inputs, units);
  }
}

/** Along time. The first window starts `padding` steps before the input. */
export function convolution(
  input: usize,
  output: usize,
  weights: usize,
  bias: usize,
  steps: i32,
  channels: i32,
  outputSteps: i32,
  size: i32,
  stride: i32,
  padding: i32,
  filters: i32,
): void {
  for (let step = 0; step < outputSteps; step++) {
    const start = step * stride - padding;
    const first = max(start, 0);
    const inputs = (min(start + size, steps) - first) * channels;
    const taps = at(weights, (first - start) * channels * filters);
    affine(at(input, first * channels), taps, bias, at(output, step * filters), inputs, filters);
  }
}

export function pooling(
  input: usize,
  output: usize,
  steps: i32,
  channels: i32,
  outputSteps: i32,
  size: i32,
  stride: i32,
  padding: i32,
  average: bool,
): void {
  for (let step = 0; step < outputSteps; step++) {
    const first = max(step * stride - padding, 0);
    const end = min(step * stride - padding + size, steps);
    // Lanes past the last channel spill into the next step, which then overwrites them.
    for (let channel = 0; channel < channels; channel += 4) {
      let pooled = v128.load(at(input, first * channels + channel));
      for (let from = first + 1; from < end; from++) {
        const value = v128.load(at(input, from * channels + channel));
        pooled = average ? f32x4.add(pooled, value) : f32x4.pmax(pooled, value);
      }
      if (average) pooled = f32x4.div(pooled, f32x4.splat(<f32>(end - first)));
      v128.store(at(output, step * channels + channel), pooled);
    }
  }
}

/** Writes the hidden state of every step. The gates come in Keras's order: input, forget, candidate, output. */
export function lstm(
  input: usize,
  output: usize,
  weights: usize,
  recurrent: usize,
  bias: usize,
  gates: usize,
  cells: usize,
  steps: i32,
  inputs: i32,
  units: i32,
): void {
  for (let step = 0; step < steps; step++) {
    affine(at(input, step * inputs), weights, bias, gates, inputs, 4 * units);
    if (step > 0) affine(at(output, (step - 1) * units), recurrent, gates, gates, units, 4 * units);
    for (let unit = 0; unit < units; unit += 4) {
      const candidate = hyperbolicTangent(v128.load(at(gates, 2 * units + unit)));
      let cell = f32x4.mul(logistic(v128.load(at(gates, unit))), candidate);
      if (step > 0) cell = addProduct(cell, logistic(v128.load(at(gates, units + unit))), v128.load(at(cells, unit)));
      v128.store(at(cells, unit), cell);
      const hidden = f32x4.mul(logistic(v128.load(at(gates, 3 * units + unit))), hyperbolicTangent(cell));
      v128.store(at(output, step * units + unit), hidden);
    }
  }
}

/** ReLU with a slope below zero for each value: zeros give the plain one, learned slopes PReLU. */
export function rectify(values: usize, slopes: usize, count: i32): void {
  for (let index = 0; index < count; index += 4) {
    const value = v128.load(at(values, index));
    const below = f32x4.pmin(value, f32x4.splat(0));
    v128.store(at(values, index), addProduct(f32x4.sub(value, below), below, v128.load(at(slopes, index))));
  }
}

export function sigmoid(values: usize, count: i32): void {
  for (let index = 0; index < count; index += 4) v128.store(at(values, index), logistic(v128.load(at(values, index))));
}

export function tanh(values: usize, count: i32): void {
  for (let index = 0; index < count; index += 4) {
    v128.store(at(values, index), hyperbolicTangent(v128.load(at(values, index))));
  }
}

function addSquare(sum: v128, one: v128, other: v128): v128 {
  const difference = f32x4.sub(one, other);
  return addProduct(sum, difference, difference);
}

/**
 * The sum over support vectors of coefficient * exp(-gamma * squared distance). They come in blocks of 16:
 * the 16 values of each input, then the 16 coefficients.
 */
export function radialBasis(input: usize, blocks: usize, blockCount: i32, inputs: i32, gamma: f32): f32 {
  const end = at(input, inputs);
  const scale = f32x4.splat(-gamma);
  let sums = f32x4.splat(0);
  for (let block = 0, vectors = blocks; block < blockCount; block++, vectors += 64) {
    let first = f32x4.splat(0);
    let second = first;
    let third = first;
    let fourth = first;
    for (let place = input; place < end; place += 4, vectors += 64) {
      const value = v128.load32_splat(place);
      first = addSquare(first, value, v128.load(vectors));
      second = addSquare(second, value, v128.load(vectors, 16));
      third = addSquare(third, value, v128.load(vectors, 32));
      fourth = addSquare(fourth, value, v128.load(vectors, 48));
    }
    sums = addProduct(sums, v128.load(vectors), exponential(f32x4.mul(first, scale)));
    sums = addProduct(sums, v128.load(vectors, 16), exponential(f32x4.mul(second, scale)));
    sums = addProduct(sums, v128.load(vectors, 32), exponential(f32x4.mul(third, scale)));
    sums = addProduct(sums, v128.load(vectors, 48), exponential(f32x4.mul(fourth, scale)));
  }
  return (
    f32x4.extract_lane(sums, 0) +
    f32x4.extract_lane(sums, 1) +
    f32x4.extract_lane(sums, 2) +
    f32x4.extract_lane(sums, 3)
  );
}
