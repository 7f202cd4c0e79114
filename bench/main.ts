// `npm run bench -- NAME [ARGUMENT...]` runs bench/NAME.bench.ts.
import { readdirSync } from 'node:fs';

const suffix = '.bench.ts';
const names: string[] = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(suffix))
  .map((file) => file.slice(0, -suffix.length));
const [name, ...rest] = process.argv.slice(2);

if (names.includes(name)) {
  const benchmark: { run(args: string[]): Promise<void> } = await import(`./${name}${suffix}`);
  await benchmark.run(rest);
} else {
  console.error(`Usage: npm run bench -- NAME\nNames: ${names.join(', ')}`);
  process.exitCode = name === undefined ? 0 : 2;
}
