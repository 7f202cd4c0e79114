import { Workspace } from './kernels.ts';

/** The content of `svm.json`. The decision value is above zero on the side of the attacks. */
export interface SupportVectors {
  gamma: number;
  intercept: number;
  coefficients: number[];
  vectors: number[][];
}

/** Support vectors in one block of the kernel. */
const lanes = 16;

/** A support vector machine with a radial basis kernel, on the SIMD kernels. */
export class Svm {
  readonly #input: Float32Array;
  readonly #sum: () => number;

  constructor({ gamma, intercept, coefficients, vectors }: SupportVectors) {
    const inputs = vectors[0].length;
    const blockCount = Math.ceil(vectors.length / lanes);
    const blocks = new Float32Array(blockCount * (inputs + 1) * lanes);
    vectors.forEach((vector, index) => {
      const first = Math.floor(index / lanes) * (inputs + 1) * lanes + (index % lanes);
      for (const [row, value] of [...vector, coefficients[index]].entries()) blocks[first + row * lanes] = value;
    });
    const space = new Workspace();
    const blocksAt = space.store(blocks);
    const inputAt = space.allocate(inputs);
    const { radialBasis } = space.kernels;
    this.#input = space.view(inputAt, inputs);
    this.#sum = () => intercept + radialBasis(inputAt, blocksAt, blockCount, inputs, gamma);
  }

  /** The decision value of each row. */
  decideAll(rows: ArrayLike<number>): number[] {
    const input = this.#input;
    const values: number[] = [];
    for (let first = 0; first < rows.length; first += input.length) {
      for (let index = 0; index < input.length; index++) input[index] = rows[first + index];
      values.push(this.#sum());
    }
    return values;
  }
}
