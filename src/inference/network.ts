import { Workspace } from './kernels.ts';
import { addLayer, type Layer, type LayerConfig, type Plan } from './layers.ts';
import type { ModelFiles } from './model-folder.ts';

interface LayersFormat {
  modelTopology: { config: { layers: { class_name: string; config: LayerConfig }[] } };
  weightsManifest: { weights: { name: string; shape: number[] }[] }[];
}

/** The layers of a sequential model that tfjs saved as `model.json` and `weights.bin`. */
export function readLayers(files: ModelFiles): Layer[] {
  const { modelTopology, weightsManifest }: LayersFormat = JSON.parse(files['model.json'].toString());
  const values = new Float32Array(new Uint8Array(files['weights.bin']).buffer);
  const layers = new Map<string, Layer>(
    modelTopology.config.layers.map(({ class_name: type, config }) => [config.name, { type, config, weights: {} }]),
  );
  let offset = 0;
  for (const { name, shape } of weightsManifest[0].weights) {
    const [layer, role] = name.split('/');
    const end = offset + shape.reduce((product, length) => product * length, 1);
    // tfjs numbers a name that the process has used before.
    (layers.get(layer) as Layer).weights[role.replace(/_\d+$/, '')] = values.subarray(offset, end);
    offset = end;
  }
  return [...layers.values()];
}

/** Runs layers on the SIMD kernels, one input at a time. It keeps nothing between calls, so devices can share it. */
export class Network {
  /** Steps of channels, oldest first. */
  readonly #input: Float32Array;
  readonly #output: Float32Array;
  readonly #calls: (() => void)[];

  constructor(layers: Layer[]) {
    const plan: Plan = { space: new Workspace(), calls: [] };
    const [, ...shape] = layers[0].config.batch_input_shape as number[];
    const [steps, channels] = shape.length === 1 ? [1, shape[0]] : shape;
    const input = { address: plan.space.allocate(steps * channels), steps, channels };
    const output = layers.reduce((tensor, layer) => addLayer(plan, tensor, layer), input);
    this.#input = plan.space.view(input.address, steps * channels);
    this.#output = plan.space.view(output.address, output.steps * output.channels);
    this.#calls = plan.calls;
  }

  /** The next call overwrites the result. */
  predict(input: ArrayLike<number>): Float32Array {
    this.#input.set(input);
    for (const call of this.#calls) call();
    return this.#output;
  }
}
