// The least that a pipeline in another language would pay: decoding the input, and running the models.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { classPathOf, kafkaClassPath } from '../../scripts/broker/maven.ts';
import { schemaOf } from '../../src/avro/schemas.ts';
import { packageFile } from '../../src/domain/package-files.ts';
import { Random } from '../../src/domain/random.ts';
import { Network, readLayers } from '../../src/inference/network.ts';
import { Svm } from '../../src/inference/svm.ts';
import type { Topics } from '../support/kafka.ts';
import { cpuSecondsOf, python } from '../support/process.ts';

/** 3,000 receivers over 12 partitions, in a worker's step of 50 ms. */
const batchRows = 12;
const batches = 5000;

function output(input: unknown, program: string, ...args: string[]): string {
  return execFileSync(program, args, { input: JSON.stringify(input), encoding: 'utf8', stdio: 'pipe' });
}

const own = (file: string): string => packageFile('bench', 'speed', file);

/** CPU microseconds per epoch. */
export function decodingFloorsUs({ brokers, prefix }: Topics): Record<string, number> {
  const [schema, topic] = [schemaOf('observables'), `${prefix}observables`];
  const jars = [kafkaClassPath(), classPathOf('avro-1.12.2', ['org.apache.avro:avro:1.12.2'])].join(delimiter);
  return {
    Python: Number(output(schema, python, own('decode.py'), brokers, topic)),
    Java: Number(output(schema, 'java', '-cp', jars, own('Decode.java'), brokers, topic)),
  };
}

function modelOf(folder: string): { shape: number[]; score(row: Float32Array): number } {
  const read = (name: string): Buffer => readFileSync(join(folder, name));
  if (folder.includes('c-svm')) {
    const saved = JSON.parse(read('svm.json').toString());
    const svm = new Svm(saved);
    return { shape: [saved.vectors[0].length], score: (row) => svm.decideAll(row)[0] };
  }
  const layers = readLayers({ 'model.json': read('model.json'), 'weights.bin': read('weights.bin') });
  const network = new Network(layers);
  function score(row: Float32Array): number {
    const logits = network.predict(row);
    return logits[1] - logits[0];
  }
  return { shape: (layers[0].config.batch_input_shape as number[]).slice(1), score };
}

/** CPU microseconds per score. Both must give the same scores. */
export async function modelCostsUs(): Promise<{ name: string; ownUs: number; onnxUs: number }[]> {
  const random = new Random(1);
  const costs = [];
  for (const name of ['c-svm/signals', 'cnn-lstm/receiver']) {
    const folder = packageFile('models', name);
    const { shape, score } = modelOf(folder);
    const length = shape.reduce((product, size) => product * size);
    const rows = Array.from({ length: batchRows }, () => Float32Array.from({ length }, () => random.normal(0, 1)));
    const scoreAll = (): void => {
      for (let batch = 0; batch < batches; batch++) rows.forEach(score);
    };
    scoreAll();
    const ownUs = (1e6 * (await cpuSecondsOf(scoreAll))) / batches / batchRows;
    const job = { folder, shape, batches, rows: rows.map((row) => [...row]), scores: rows.map(score) };
    costs.push({ name, ownUs, onnxUs: Number(output(job, python, own('onnx_models.py'))) });
  }
  return costs;
}
