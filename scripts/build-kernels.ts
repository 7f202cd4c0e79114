import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { promisify } from 'node:util';
import { packageFile } from '../src/domain/package-files.ts';

const sources: string[] = ['kernels.ts', 'covariance.ts'].map((file) => packageFile('src/inference/assembly', file));
const flags: string[] = [
  '-O3',
  '--enable',
  'simd',
  '--runtime',
  'stub',
  '--noAssert',
  '--runPasses',
  'inlining-optimizing',
];

/** Compiles the SIMD kernels to `dist/kernels.wasm`. The compiler takes seconds to load, so its output is cached. */
export async function buildKernels(): Promise<void> {
  const inputs = [...sources.map((source) => readFileSync(source, 'utf8')), ...flags];
  const hash = createHash('sha256').update(inputs.join()).digest('hex').slice(0, 16);
  const cached = packageFile('.cache', `kernels-${hash}.wasm`);
  if (!existsSync(cached)) {
    const unfinished = `${cached}.${process.pid}.wasm`;
    const compiler = packageFile('node_modules/assemblyscript/bin/asc.js');
    await promisify(execFile)(process.execPath, [compiler, ...sources, '--outFile', unfinished, ...flags]);
    renameSync(unfinished, cached);
  }
  mkdirSync(packageFile('dist'), { recursive: true });
  copyFileSync(cached, packageFile('dist/kernels.wasm'));
}
