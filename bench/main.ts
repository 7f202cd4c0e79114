// `npm run bench -- NAME [ARGUMENT...]` runs bench/NAME.bench.ts.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { packageFile } from '../src/domain/package-files.ts';

const suffix = '.bench.ts';
const names: string[] = readdirSync(packageFile('bench'))
  .filter((file) => file.endsWith(suffix))
  .map((file) => file.slice(0, -suffix.length));

/** The first line of its file. */
function purposeOf(name: string): string {
  return readFileSync(packageFile('bench', name + suffix), 'utf8')
    .split('\n')[0]
    .slice('// '.length);
}

/** Compiled as the product is, and in a process of its own: tsx would slow down every closure. */
async function runCompiled(name: string, args: string[]): Promise<number> {
  await import('../scripts/build.ts');
  const outfile = packageFile('.cache', `${name}.bench.js`);
  await build({
    stdin: {
      contents: `import { run } from './${name}${suffix}'; await run(process.argv.slice(2));`,
      resolveDir: packageFile('bench'),
    },
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
  });
  return spawnSync(process.execPath, ['--expose-gc', outfile, ...args], { stdio: 'inherit' }).status ?? 1;
}

const [name, ...args] = process.argv.slice(2);
if (names.includes(name)) process.exitCode = await runCompiled(name, args);
else {
  const width = Math.max(...names.map(({ length }) => length));
  console.log('Usage: npm run bench -- NAME [ARGUMENT...]\n');
  for (const each of names) console.log(`  ${each.padEnd(width)}  ${purposeOf(each)}`);
  process.exitCode = name === undefined ? 0 : 2;
}
