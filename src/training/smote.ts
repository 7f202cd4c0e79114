import type { Random } from '../domain/random.ts';
import { mean } from '../domain/statistics.ts';
import type { Examples } from './dataset.ts';
import { squaredDistance } from './svm/reduction.ts';
import { solveSvm } from './svm/solver.ts';

const minorityNeighbours = 5;
const dangerNeighbours = 10;
/** How far a safe row is extrapolated away from its neighbour, as imbalanced-learn's `out_step`. */
const outStep = 0.5;
/** The border is found on this many rows; the cost grows with the square. */
const maxBorderRows = 3000;

/** The `count` of the candidates that are nearest to `row`, itself aside. */
function nearest(inputs: number[][], row: number, candidates: number[], count: number): number[] {
  const best: { index: number; distance: number }[] = [];
  for (const index of candidates) {
    const distance = squaredDistance(inputs[row], inputs[index]);
    if (index === row || (best.length === count && distance >= best[count - 1].distance)) continue;
    best.push({ index, distance });
    best.sort((one, other) => one.distance - other.distance).splice(count);
  }
  return best.map(({ index }) => index);
}

/** The minority's support vectors: in `danger` when half of their neighbours or more are of the majority, but not all. */
export async function borderOf(
  { inputs, labels }: Examples,
  minority: number,
): Promise<{ danger: number[]; safe: number[] }> {
  const all = [...inputs.keys()];
  const values = inputs.flat();
  const centre = mean(values);
  const gamma = 1 / (inputs[0].length * mean(values.map((value) => (value - centre) ** 2)));
  const { indices } = await solveSvm({ inputs, labels }, 1, gamma);
  const vectors = indices.filter((index) => labels[index] === minority);
  const foreign = vectors.map(
    (row) => nearest(inputs, row, all, dangerNeighbours).filter((index) => labels[index] !== minority).length,
  );
  return {
    danger: vectors.filter((_, place) => foreign[place] >= dangerNeighbours / 2 && foreign[place] < dangerNeighbours),
    safe: vectors.filter((_, place) => foreign[place] < dangerNeighbours / 2),
  };
}

/**
 * Evens the classes with rows made up near the border (Nguyen, Cooper and Kamei, 2011): between a support vector in
 * danger and its neighbours, and outward from a safe one. The examples must be shuffled.
 */
export async function svmSmote(examples: Examples, random: Random): Promise<Examples> {
  const attacks = examples.labels.filter(Boolean).length;
  const missing = Math.abs(examples.labels.length - 2 * attacks);
  const minority = Number(2 * attacks < examples.labels.length);
  const inputs = examples.inputs.slice(0, maxBorderRows);
  const labels = examples.labels.slice(0, maxBorderRows);
  const own = [...labels.keys()].filter((index) => labels[index] === minority);
  if (missing === 0 || own.length < 2) return examples;
  const { danger, safe } = await borderOf({ inputs, labels }, minority);
  if (danger.length + safe.length === 0) return examples;

  // The tenth smallest of 19 uniform values has the Beta(10, 10) distribution that imbalanced-learn draws from.
  const drawn = Array.from({ length: 19 }, () => random.uniform()).sort((one, other) => one - other)[9];
  const dangerShare = safe.length === 0 ? 1 : danger.length === 0 ? 0 : drawn;
  const neighbours = new Map([...danger, ...safe].map((row) => [row, nearest(inputs, row, own, minorityNeighbours)]));
  const made = Array.from({ length: missing }, (_, count) => {
    const inDanger = count < dangerShare * missing;
    const row = random.pick(inDanger ? danger : safe);
    const toward = inputs[random.pick(neighbours.get(row) as number[])];
    const step = random.uniform() * (inDanger ? 1 : -outStep);
    return inputs[row].map((value, column) => value + step * (toward[column] - value));
  });
  return { inputs: [...examples.inputs, ...made], labels: [...examples.labels, ...made.map(() => minority)] };
}
