import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Random } from '../../src/domain/random.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { agreementOf } from '../../src/site/one-direction.ts';
import { peerForwarder } from '../../src/site/peer-epochs.ts';
import { describeWith, recording, recordings } from '../support/needs.ts';
import { alertsOf, fixwatch, jsonLines, scratchFolder } from '../support/pipeline.ts';
import { siteFiles, twoAntennas } from '../support/site.ts';

const site = { name: 'substation', antenna: 'east', fixed: true };
const storyOf = (lines) => lines.map(({ state, cause }) => `${state} ${cause}`);

/** East's lines. `delayOf` says how many seconds late each epoch of west comes, or null for never. */
function linesOfEast({ east, west }, delayOf = (_) => 0, antenna = 'west') {
  const forward = peerForwarder(() => antenna);
  const arrivals = west.flatMap((record, second) => {
    const delayS = delayOf(second);
    return delayS === null ? [] : forward(record, ['east']).map((copy) => [second + delayS - 0.5, copy]);
  });
  const all = [...east.map((record, second) => [second, record]), ...arrivals].sort(([one], [other]) => one - other);
  return alertsOf(
    all.map(([, record]) => record),
    site,
  );
}

it.each([1, 2, 3])('catches a capture that neither receiver sees, and its end (seed %d)', async (seed) => {
  const lines = await linesOfEast(twoAntennas({ seed }));
  expect(storyOf(lines)).toEqual(['firing spoofing', 'resolved spoofing']);
  expect(lines[0].timeS).toBeGreaterThanOrEqual(60);
  expect(lines[0].timeS).toBeLessThan(70);
});

it('catches a pull of 0.1 ns/s within 20 s of the capture', async () => {
  const pair = twoAntennas({ captured: (second) => second >= 60 });
  const pulled = (records) => [...injectAttack(records, { kind: 'time-pull', size: 0.1, startS: 60 })];
  const lines = await linesOfEast({ east: pulled(pair.east), west: pulled(pair.west) });
  expect(storyOf(lines)).toEqual(['firing spoofing']);
  expect(lines[0].timeS).toBeLessThan(80);
});

it('catches a spoofer of one constellation', async () => {
  const lines = await linesOfEast(twoAntennas({ captured: (_, satellite) => satellite[0] === 'G' }));
  expect(storyOf(lines)).toEqual(['firing spoofing']);
});

it('copes with epochs that come early, late, out of order or not at all', async () => {
  const random = new Random(1);
  for (const delayOf of [() => -10, () => 20, () => (random.uniform(0, 1) < 0.3 ? null : random.integer(6))])
    expect(storyOf(await linesOfEast(twoAntennas({ durationS: 170 }), delayOf))).toEqual([
      'firing spoofing',
      'resolved spoofing',
    ]);
});

it('takes a peer that falls silent for no recovery', async () => {
  expect(storyOf(await linesOfEast(twoAntennas(), (second) => (second < 80 ? 0 : null)))).toEqual(['firing spoofing']);
});

it('raises nothing behind one splitter', async () => {
  expect(await linesOfEast(twoAntennas(), undefined, 'east')).toEqual([]);
});

it('a true sky agrees no more often than the statistic says', () => {
  const random = new Random(1);
  const group = (length) => Array.from({ length }, () => ({ carrierCycles: random.uniform(0, 1) }));
  const all = Array.from({ length: 20_000 }, () => agreementOf({ groups: [group(5 + random.integer(7))] }).nats);
  for (const nats of [5, 7])
    expect(all.filter((each) => each > nats).length / all.length).toBeLessThan(5 * Math.exp(-nats));
});

it('tells a twin whose time or position is off', async () => {
  const { east, west } = twoAntennas({ durationS: 30, captured: () => false });
  const late = west.map((record) => ({ ...record, gnssTimeMs: record.gnssTimeMs + 400 }));
  expect(await linesOfEast({ east, west: late })).toMatchObject([
    { cause: 'time_fault', summary: expect.stringContaining('400 ms behind that of west') },
  ]);
  const moved = structuredClone(west);
  for (const { epoch } of moved) epoch.fix.latitudeDeg += 0.002;
  expect(await linesOfEast({ east, west: moved }, undefined, 'east')).toMatchObject([{ cause: 'position_fault' }]);
});

it('gives the same lines in `scan`, in `watch`, and for a capture of both', () => {
  const pair = twoAntennas();
  const { inventory, files } = siteFiles(pair);
  const linesOf = (...args) =>
    jsonLines(fixwatch([...args, '--json', '--inventory', inventory]).stdout)
      .map(({ devices, state, cause, gnssTime }) => `${devices} ${gnssTime} ${state} ${cause}`)
      .sort();
  const capture = join(scratchFolder(), 'capture.jsonl');
  const scanned = linesOf('scan', ...files);
  expect(scanned).toHaveLength(4);
  expect(linesOf('watch', '--record', capture, ...files)).toEqual(scanned);
  expect(linesOf('scan', capture)).toEqual(scanned);
});

it('passes epochs on between the receivers of a live feed', () => {
  const { east, west } = twoAntennas({ durationS: 80 });
  const input = east
    .flatMap((record, second) => [record, west[second]])
    .map((record) => `${recordToJson(record)}\n`)
    .join('');
  const args = [
    'watch',
    '--json',
    '--state',
    scratchFolder(),
    '--inventory',
    siteFiles({ east, west }).inventory,
    'stdin:',
  ];
  const lines = jsonLines(fixwatch(args, { input }).stdout).filter(({ cause }) => cause === 'spoofing');
  expect(lines.flatMap(({ devices }) => devices).sort()).toEqual(['east', 'west']);
});

describeWith([recordings], 'real pairs', () => {
  const pair = (name) => [1, 2].map((number) => recording(`field/pairs/${name}-${number}.obs.gz`));
  const scan = (name, inventory = recording(`field/pairs/${name}.yaml`)) =>
    jsonLines(fixwatch(['scan', '--json', '--inventory', inventory, ...pair(name)]).stdout).filter(({ summary }) =>
      summary.includes('one direction'),
    );

  it('one source is spoofing at both receivers, unless they name the same antenna', () => {
    expect(new Set(scan('one-source').map(({ devices, cause }) => `${devices} ${cause}`)).size).toBe(2);
    const inventory = join(scratchFolder(), 'splitter.yaml');
    writeFileSync(inventory, readFileSync(recording('field/pairs/one-source.yaml'), 'utf8').replace('west', 'east'));
    expect(scan('one-source', inventory)).toEqual([]);
  });

  it('two antennas side by side see a true sky', () => expect(scan('side-by-side')).toEqual([]));
});
