import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { builtInDetectors } from '../src/detectors/registry.ts';
import { packageFile } from '../src/domain/package-files.ts';
import { loadInventory } from '../src/topology/inventory.ts';
import { loadOwnDetector } from '../src/topology/own-detector.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { scratchFile } from './support/files.ts';

const docs = readdirSync(packageFile('docs'), { recursive: true }).map((file) => join('docs', file));
const pages = [...readdirSync(packageFile()), ...docs].filter((file) => file.endsWith('.md'));
const read = (page) => readFileSync(packageFile(page), 'utf8');
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it('links between the pages lead somewhere', () => {
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file === '' ? page : join(dirname(page), file);
        return !existsSync(packageFile(target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

it('every detector is described', () => {
  const text = docs.filter((file) => pages.includes(file)).map(read);
  const isNamed = (name) => text.some((page) => new RegExp(`\`${name}\`|^## .*${name}`, 'm').test(page));
  expect(builtInDetectors.map(({ name }) => name).filter((name) => !isNamed(name))).toEqual([]);
});

it('the topologies and inventories in the pages load', () => {
  const blocks = pages.flatMap((page) => [...read(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text));
  const having = (...keys) =>
    blocks.filter((text) => keys.some((key) => key in parse(text))).map((text) => scratchFile('block.yaml', text));
  const topologies = having('detectors', 'sinks', 'kafka', 'sources');
  expect(topologies.length).toBeGreaterThan(4);
  const examples = (file) => loadOwnDetector(packageFile('examples', basename(file)));
  for (const file of topologies) loadTopology(file, [], examples);
  for (const file of having('devices')) loadInventory({ inventory: file, fixed: false });
});
