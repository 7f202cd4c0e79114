// AssemblyScript. `p` is the byte address of a Kalman filter's `n` by `n` covariance, in 64-bit floats, row by row.
// `sumStates` rounds `n` up to 10, for which its caller leaves room behind `p` and the covariances.

function at(base: usize, index: i32): usize {
  return base + ((<usize>index) << 3);
}

/** Of a weighted sum of `count` states: writes its covariance with each state, and gives its variance. */
export function sumStates(p: usize, n: i32, states: usize, weights: usize, count: i32, covariances: usize): f64 {
  // Five independent sums hide the latency of the addition.
  for (let first = 0; first < n; first += 10) {
    let a = f64x2.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let e = a;
    for (let term = 0; term < count; term++) {
      const weight = v128.load64_splat(at(weights, term));
      const row = at(p, i32.load(states + ((<usize>term) << 2)) * n + first);
      a = f64x2.add(a, f64x2.mul(weight, v128.load(row)));
      b = f64x2.add(b, f64x2.mul(weight, v128.load(row, 16)));
      c = f64x2.add(c, f64x2.mul(weight, v128.load(row, 32)));
      d = f64x2.add(d, f64x2.mul(weight, v128.load(row, 48)));
      e = f64x2.add(e, f64x2.mul(weight, v128.load(row, 64)));
    }
    const output = at(covariances, first);
    v128.store(output, a);
    v128.store(output, b, 16);
    v128.store(output, c, 32);
    v128.store(output, d, 48);
    v128.store(output, e, 64);
  }
  let variance: f64 = 0;
  for (let term = 0; term < count; term++)
    variance += f64.load(at(weights, term)) * f64.load(at(covariances, i32.load(states + ((<usize>term) << 2))));
  return variance;
}

/** The error of `target` grows by a sum that has these covariances and this variance. */
export function feedState(p: usize, n: i32, covariances: usize, variance: f64, target: i32): void {
  const row = at(p, target * n);
  for (let other = 0, column = at(p, target); other < n; other++, column = at(column, n)) {
    const value = f64.load(at(row, other)) + f64.load(at(covariances, other));
    f64.store(at(row, other), value);
    f64.store(column, value);
  }
  f64.store(at(row, target), f64.load(at(row, target)) + f64.load(at(covariances, target)) + variance);
}

function subtract(place: usize, one: v128, other: usize): void {
  v128.store(place, f64x2.sub(v128.load(place), f64x2.mul(one, v128.load(other))));
}

/** Takes the outer product of `root` with itself from `p`, which leaves it symmetric to the last bit. */
export function subtractOuter(p: usize, n: i32, root: usize): void {
  for (let state = 0, row = p; state < n; state++, row = at(row, n)) {
    const factor = f64.load(at(root, state));
    // Without an IMU, its twelve states are tied to no other.
    if (factor === 0) continue;
    const factors = f64x2.splat(factor);
    let other = 0;
    for (; other + 4 <= n; other += 4) {
      subtract(at(row, other), factors, at(root, other));
      subtract(at(row, other) + 16, factors, at(root, other) + 16);
    }
    for (; other < n; other++) f64.store(at(row, other), f64.load(at(row, other)) - factor * f64.load(at(root, other)));
  }
}
