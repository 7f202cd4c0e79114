import { createRequire } from 'node:module';
import type * as tfjs from '@tensorflow/tfjs';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import type { ModelFiles } from '../inference/model-folder.ts';

export type Tensorflow = typeof tfjs;

/** Fastest first. `wasm` lacks the gradient of a convolution. */
export const backends = ['native', 'wasm', 'plain'] as const;
export type Backend = (typeof backends)[number];

const require = createRequire(import.meta.url);
const registeredAs: Record<Backend, string> = { native: 'tensorflow', wasm: 'wasm', plain: 'cpu' };

function register(backend: Backend): void {
  if (backend === 'wasm') require('@tensorflow/tfjs-backend-wasm');
  if (backend !== 'native') return;
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  // These networks are too small to gain from threads, and one thread sums in the same order every time.
  process.env.TF_NUM_INTRAOP_THREADS ??= '1';
  process.env.TF_NUM_INTEROP_THREADS ??= '1';
  // tfjs-node 4.22 calls this, and Node 23 removed it.
  require('node:util').isNullOrUndefined ??= (value: unknown): boolean => value === null || value === undefined;
  require('@tensorflow/tfjs-node');
}

/** It is most of a full install, so only those who train a network add it. */
export function requireTensorflow(): void {
  try {
    require.resolve('@tensorflow/tfjs');
  } catch {
    throw new FixwatchError(
      'unavailable',
      'to train a network, add TensorFlow.js where fixwatch is installed: npm install @tensorflow/tfjs@4 @tensorflow/tfjs-backend-wasm@4',
    );
  }
}

/** TensorFlow.js on the first of the backends that loads. Only training calls this. */
export async function loadTensorflow(
  wanted: readonly Backend[] = backends,
): Promise<{ tf: Tensorflow; backend: Backend }> {
  const tf: Tensorflow = require('@tensorflow/tfjs');
  // Without it, tfjs prints advice and a warning for each kernel that is registered twice.
  tf.enableProdMode();
  // tfjs 4.22 fails on the gradient of unpacking a single step, which an LSTM on one row needs.
  tf.registerGradient({
    kernelName: tf.Unpack,
    gradFunc: (gradients, _, { axis }) => ({ value: () => tf.stack([gradients].flat(), axis as number) }),
  });
  let cause = '';
  for (const backend of wanted) {
    try {
      register(backend);
      if (await tf.setBackend(registeredAs[backend])) return { tf, backend };
    } catch (error) {
      cause = messageOf(error).split('\n')[0];
    }
  }
  throw new FixwatchError(
    'unavailable',
    `the ${wanted.join(' or ')} backend of TensorFlow.js does not load (${cause}); choose another`,
  );
}

/** `model.json` and `weights.bin`, as `tf.loadLayersModel` and `readLayers` read them. */
export async function networkFiles(tf: Tensorflow, network: tfjs.LayersModel): Promise<ModelFiles> {
  const files: ModelFiles = {};
  await network.save(
    tf.io.withSaveHandler(async (artifacts) => {
      const { format, generatedBy, modelTopology, weightSpecs, weightData } = artifacts;
      const weightsManifest = [{ paths: ['weights.bin'], weights: weightSpecs }];
      files['model.json'] = Buffer.from(`${JSON.stringify({ format, generatedBy, modelTopology, weightsManifest })}\n`);
      files['weights.bin'] = Buffer.from(tf.io.CompositeArrayBuffer.join(weightData));
      return { modelArtifactsInfo: tf.io.getModelArtifactsInfoForJSON(artifacts) };
    }),
  );
  return files;
}
