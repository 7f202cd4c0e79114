import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

/** Every command needs these. Loading their several hundred files would take longer than a small scan. */
const bundled: string[] = ['commander', 'rxjs', 'tslib', 'yaml', 'zod'];
const { dependencies, optionalDependencies } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
const external: string[] = Object.keys({ ...dependencies, ...optionalDependencies }).filter(
  (name) => !bundled.includes(name),
);

function licenceOf(name: string): string {
  const file = readdirSync(packageFile('node_modules', name)).find((each) => each.startsWith('LICENSE')) as string;
  return `${name}\n\n${readFileSync(packageFile('node_modules', name, file), 'utf8')}`;
}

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
    external,
    // Node would get their CommonJS builds, from which unused code cannot be dropped.
    alias: { rxjs: './node_modules/rxjs/dist/esm/index.js', yaml: './node_modules/yaml/browser/index.js' },
    // Commander is CommonJS, and requires Node's modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  }),
]);
chmodSync(packageFile('dist/fixwatch.js'), 0o755);
writeFileSync(packageFile('dist/LICENSES.txt'), bundled.map(licenceOf).join('\n\n'));
