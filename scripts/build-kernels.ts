import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { promisify } from 'node:util';
import { packageFile } from '../src/domain/package-files.ts';

const source: string = packageFile('src/inference/assembly/kernels.ts');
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
  const hash = createHash('sha256').update(readFileSync(source)).update(flags.join()).digest('hex').slice(0, 16);
  const cached = packageFile('.cache', `kernels-${hash}.wasm`);
  if (!existsSync(cached)) {
    const unfinished = `${cached}.${process.pid}.wasm`;
    const compiler = packageFile('node_modules/assemblyscript/bin/asc.js');
    await promisify(execFile)(process.execPath, [compiler, source, '--outFile', unfinished, ...flags]);
    renameSync(unfinished, cached);
  }
  mkdirSync(packageFile('dist'), { recursive: true });
  copyFileSync(cached, packageFile('dist/kernels.wasm'));
}
