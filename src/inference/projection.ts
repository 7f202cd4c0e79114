import { Workspace } from './kernels.ts';

/** Puts one row at a time on principal axes, on the SIMD kernels. */
export class Projection {
  readonly input: Float32Array;
  readonly output: Float32Array;
  /** From `input` to `output`. */
  readonly run: () => void;

  constructor(axes: number[][]) {
    const [inputs, units] = [axes[0].length, axes.length];
    const space = new Workspace();
    const weightsAt = space.store(axes[0].flatMap((_, input) => axes.map((axis) => axis[input])));
    const [biasAt, inputAt, outputAt] = [units, inputs, units].map((count) => space.allocate(count));
    this.input = space.view(inputAt, inputs);
    this.output = space.view(outputAt, units);
    const { dense } = space.kernels;
    this.run = () => dense(inputAt, outputAt, weightsAt, biasAt, 1, inputs, units);
  }
}
