import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../src/domain/package-files.ts';

const order =
  `domain formats inference navigation estimation site features detectors fusion topology sources kafka avro store
  sinks export history runtime console
  simulation training evaluation app cli`.split(/\s+/);
const layerOf = (path) => order.indexOf(path.split('/')[0]);

it('imports only point to earlier folders', () => {
  const files = readdirSync(packageFile('src'), { recursive: true }).filter((file) => file.endsWith('.ts'));
  const backwards = files.flatMap((file) =>
    [...readFileSync(packageFile('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, target]) => join(dirname(file), target))
      .filter((target) => layerOf(target) < 0 || layerOf(target) > layerOf(file))
      .map((target) => `${file} -> ${target}`),
  );
  expect(files.length).toBeGreaterThan(0);
  expect(backwards).toEqual([]);
});
