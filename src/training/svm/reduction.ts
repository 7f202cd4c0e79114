import { Matrix, solve } from 'ml-matrix';
import type { Random } from '../../domain/random.ts';
import { type SupportVectors, Svm } from '../../inference/svm.ts';

const maxCandidates = 500;
const maxPoints = 4000;
/** Keeps neighbouring vectors from taking huge coefficients of opposite sign. */
const ridge = 1e-3;

export function squaredDistance(one: number[], other: number[]): number {
  let sum = 0;
  for (let index = 0; index < one.length; index++) sum += (one[index] - other[index]) * (one[index] - other[index]);
  return sum;
}

function dot(one: Float64Array, other: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < one.length; index++) sum += one[index] * other[index];
  return sum;
}

/** Orthogonal least squares: again and again, the column that explains most of what is left of the target. */
function chooseColumns(columns: Float64Array[], target: Float64Array, count: number): number[] {
  const left = new Map(columns.map((column, index) => [index, column.slice()]));
  const chosen: number[] = [];
  while (chosen.length < count) {
    const gains = [...left].map(([index, column]) => ({
      index,
      gain: dot(column, target) ** 2 / (dot(column, column) + ridge),
    }));
    const { index } = gains.reduce((best, next) => (next.gain > best.gain ? next : best));
    const taken = left.get(index) as Float64Array;
    const norm = dot(taken, taken) + Number.EPSILON;
    left.delete(index);
    chosen.push(index);
    for (const column of left.values()) {
      const share = dot(column, taken) / norm;
      for (let point = 0; point < column.length; point++) column[point] -= share * taken[point];
    }
  }
  return chosen;
}

/** At most `count` of the support vectors, weighted anew to give nearly the same decision values on `inputs`. */
export function capVectors(machine: SupportVectors, inputs: number[][], count: number, random: Random): SupportVectors {
  if (machine.vectors.length <= count) return machine;
  const { gamma } = machine;
  // Far from all vectors the decision value is the intercept, and the unfamiliar must not pass for an attack.
  const intercept = Math.min(machine.intercept, -1);
  const points = random.shuffle([...inputs]).slice(0, maxPoints);
  const target = Float64Array.from(new Svm(machine).decideAll(points.flat()), (value) => value - intercept);
  // Beside the border's own vectors, rows from inside the classes carry the broad shape.
  const candidates = [
    ...random.shuffle([...machine.vectors]).slice(0, Math.max(count, maxCandidates / 2)),
    ...points.slice(0, maxCandidates / 2),
  ];
  const columns = candidates.map((vector) =>
    Float64Array.from(points, (point) => Math.exp(-gamma * squaredDistance(point, vector))),
  );
  const chosen = chooseColumns(columns, target, count);
  const gram = chosen.map((one) =>
    chosen.map((other) => dot(columns[one], columns[other]) + (one === other ? ridge : 0)),
  );
  const coefficients = solve(gram, Matrix.columnVector(chosen.map((index) => dot(columns[index], target)))).to1DArray();
  return { gamma, intercept, coefficients, vectors: chosen.map((index) => candidates[index]) };
}
