import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../src/domain/package-files.ts';

const order =
  `domain formats inference navigation estimation site features detectors fusion topology sources kafka avro store
  sinks export history runtime console
  simulation training evaluation app cli`.split(/\s+/);
const layerOf = (path) => order.indexOf(path.split('/')[0]);

/** Those of types too. */
const imports = readdirSync(packageFile('src'), { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(packageFile('src', file), 'utf8').matchAll(/(?:from |import[ (])'(\.[^']+)'/g)].map(
      ([, target]) => [file, join(dirname(file), target)],
    ),
  );

/** The two files or folders that hold them, within the deepest folder that holds both. */
function siblingsOf(paths) {
  const [from, to] = paths.map((path) => path.split('/'));
  const depth = from.findIndex((name, index) => name !== to[index]);
  return [from, to].map((names) => names.slice(0, depth + 1).join('/'));
}

/** What is left once all that only imports, or is only imported, has been taken away. */
function inCycles(edges) {
  const [importers, imported] = [0, 1].map((end) => new Set(edges.map((edge) => edge[end])));
  const inner = edges.filter(([from, to]) => imported.has(from) && importers.has(to));
  return inner.length === edges.length ? [...new Set(edges.map((edge) => edge.join(' -> ')))] : inCycles(inner);
}

it('imports only point to earlier folders', () => {
  expect(imports.some(([file]) => file.endsWith('.tsx'))).toBe(true);
  expect(imports.filter(([file, target]) => layerOf(target) < 0 || layerOf(target) > layerOf(file))).toEqual([]);
});

it('no files or folders import each other in a circle', () => {
  const circle = [
    ['app/a/one.ts', 'app/b/two.ts'],
    ['app/b/three.ts', 'app/a/four.ts'],
  ];
  expect(inCycles(circle.map(siblingsOf))).toEqual(['app/a -> app/b', 'app/b -> app/a']);
  expect(inCycles(imports.map(siblingsOf))).toEqual([]);
});
