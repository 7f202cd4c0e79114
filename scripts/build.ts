import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { packageFile } from '../src/domain/package-files.ts';
import { buildConsole } from './build-console.ts';
import { buildKernels } from './build-kernels.ts';
import { generateRecords } from './generate-records.ts';

/** Threads and child processes need a file of their own: `name.worker.ts` becomes `dist/name.worker.js`. */
const workers: string[] = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith('.worker.ts'),
);

rmSync(packageFile('dist'), { recursive: true, force: true });
generateRecords();
await Promise.all([
  buildKernels(),
  buildConsole(),
  build({
    absWorkingDir: packageFile(),
    entryPoints: [
      { in: 'src/cli/main.ts', out: 'fixwatch' },
      { in: 'src/app/index.ts', out: 'index' },
      ...workers.map((file) => ({ in: `src/${file}`, out: basename(file, '.ts') })),
    ],
    outdir: 'dist',
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  }),
]);
chmodSync(packageFile('dist/fixwatch.js'), 0o755);
