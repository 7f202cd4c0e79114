import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { loadInventory } from '../../src/topology/inventory.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { scratchFile } from '../support/files.ts';

it.each(readdirSync(packageFile('topologies')))('%s compiles, with the learned detectors voting', async (file) => {
  const { stages } = (await compileTopology(loadTopology(file.replace('.yaml', ''))))();
  expect(stages.map(({ name }) => name)).toEqual(expect.arrayContaining(['prepare', 'cnn-lstm', 'fuse']));
});

it.each([
  ['detectors: {clok: }', /mine\.yaml: detectors\.clok: no such detector; use one of: .*signal-power/],
  ['detectors: {signal-power: {changeDb: 0}}', /detectors\.signal-power\.changeDb: .*>=1/],
  ['detectors: {signal-power: {change: 9}}', /unknown key "change"; use one of: changeDb/],
  ['detectors: {clok: false}', /detectors\.clok: no such detector/],
  ['detectors: {clock: off}', /detectors\.clock: give its settings, or false/],
  ['detectors: {only: [clock]}', /put `only` beside `detectors`/],
  ['only: [clok]', /only: no detector "clok"; use any of: .*clock/],
  ['only: clock', /only: give a list/],
  ['only: []', /can raise no alarm \(no detector runs\)/],
  ['only: [link, signal-loss]', /can raise no alarm \(link gives notices only, signal-loss/],
  ['{only: [clock], detectors: {clock: {shadow: true}}}', /can raise no alarm \(clock runs in shadow\)/],
  ['Fixed: true', /unknown key "Fixed"; use one of: fixed/],
  ['fusion: {clearS: soon}', /fusion\.clearS: .*expected number/],
  ['detectors:\n\tlink:', /mine\.yaml: .*line 2/],
])('%j is refused with the file, the key and the fix', (text, message) => {
  expect(() => loadTopology(scratchFile('mine.yaml', text))).toThrow(message);
});

const namesIn = (topology) => loadTopology(topology).detectors.map(({ name }) => name);
const running = (text) => namesIn(scratchFile('mine.yaml', text));

it('an entry tunes, adds or switches off one detector, and `only` restricts the run', () => {
  const all = namesIn('default');
  expect(running('detectors: {signal-power: {changeDb: 8}}')).toEqual(all);
  expect(running('detectors:')).toEqual(all);
  expect(running('detectors: {trial: {type: c-svm, shadow: true}}')).toEqual([...all, 'trial']);
  expect(running('detectors: {clock: false, site: true}')).toEqual(all.filter((name) => name !== 'clock'));
  expect(running('{detectors: {trial: {type: c-svm}, site: false}, only: [clock, site, trial]}')).toEqual([
    'clock',
    'trial',
  ]);
  expect(namesIn('papers').sort()).toEqual(['c-svm', 'cnn-lstm', 'lr-trajectory']);
});

it.each(['timing-site', 'drone-fleet'])('%s leaves out no detector, whichever kind of device turns up', (topology) => {
  expect(namesIn(topology)).toEqual(namesIn('default'));
});

it('a file saved on Windows reads like a clean one', () => {
  const clean = 'fixed: true\ndetectors:\n  signal-power:\n    changeDb: 8\n';
  const read = (text) => ({ ...loadTopology(scratchFile('mine.yaml', text)), file: '' });
  expect(read(`\uFEFF${clean.replaceAll('\n', '\r\n\r\n')}`)).toEqual(read(clean));
});

it("a device's entry wins over the defaults, and a surveyed position means a fixed antenna", () => {
  const inventory = scratchFile(
    'inventory.yaml',
    `defaults: {site: north, timeToleranceS: 1e-7, labels: {team: time}}
devices:
  roof: {surveyed: {latitudeDeg: 60, longitudeDeg: 25}, labels: {rack: 7}}
  van: {site: road, fixed: false}`,
  );
  const { siteOf } = loadInventory(loadTopology(), { inventory });
  expect(siteOf('roof')).toMatchObject({
    name: 'north',
    fixed: true,
    timeToleranceS: 1e-7,
    labels: { team: 'time', rack: '7' },
  });
  expect(siteOf('constructor')).toMatchObject({ name: 'north', fixed: false });
  expect(loadInventory(loadTopology(), { inventory, fixed: true }).siteOf('van')).toMatchObject({
    name: 'road',
    fixed: false,
  });
});

it('names keep their leading zeros, and an empty one is refused', () => {
  const load = (text) => loadInventory(loadTopology(), { inventory: scratchFile('sites.yaml', text) });
  expect(load('devices:\r  007:\r    site: 042\r').siteOf('007').name).toBe('042');
  expect(() => load('devices:\n  roof:\n    site:\n')).toThrow('devices.roof.site: give a name');
  const sources = 'sources:\n  - url: tcp://rooftop:5000\n    device:\n';
  expect(() => loadTopology(scratchFile('mine.yaml', sources))).toThrow('sources.0');
});
