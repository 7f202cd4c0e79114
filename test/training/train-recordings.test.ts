import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { trainingFlights, trainingReceivers } from '../../scripts/training-recordings.ts';
import { crossed } from '../../src/domain/votes.ts';
import { replay } from '../../src/evaluation/replay.ts';
import { epochSets } from '../../src/features/receiver/rows.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { readRecordings } from '../../src/training/sources/recordings.ts';
import { describeWith, recordingIndex, recordings } from '../support/needs.ts';
import { fixwatch, scratchFolder } from '../support/pipeline.ts';

const quick = ['--folds', '2', '--max-rows', '600', '--cost', '3', '--gamma', '0.03'];
const sky = (seed) => simulateReceiver({ profile: 'nmea', seed, durationS: 120 });
const spoofedSky = (seed) => injectAttack(sky(seed), { kind: 'overpowered', startS: 60 });

function save(folder, name, records) {
  writeFileSync(join(folder, name), [...records].map((record) => `${recordToJson(record)}\n`).join(''));
  return join(folder, name);
}

/** The times at which the model in the folder votes on a receiver that it never saw, spoofed from 60 s on. */
async function servedVotesS(folder) {
  writeFileSync(join(folder, 'own.yaml'), '{detectors: {c-svm: {model: model}}, only: [c-svm]}');
  const timesS = [];
  replay((await compileTopology(loadTopology(join(folder, 'own.yaml'))))(), spoofedSky(9), {}, ({ judged }) => {
    timesS.push(...judged.filter(({ ballots }) => ballots[0].votes.some(crossed)).map(({ frame }) => frame.timeS));
  });
  return timesS;
}

it('clean recordings alone give a model that a topology serves', async () => {
  const folder = scratchFolder();
  const files = [1, 2, 3].map((seed) => save(folder, `${seed}.jsonl`, sky(seed)));
  const { stdout, stderr } = fixwatch(['train', 'c-svm', ...files, '--out', join(folder, 'model'), ...quick]);
  expect(stdout, stderr).toContain('2 folds of whole recordings');
  const { featureSet, vote } = JSON.parse(readFileSync(join(folder, 'model/manifest.json'), 'utf8'));
  expect([featureSet, vote]).toEqual(['signals', { cause: 'spoofing', weight: 'supporting' }]);
  expect((await servedVotesS(folder))[0]).toSatisfy((timeS) => timeS > 60 && timeS < 80);
});

it('a list with labelled intervals is learned as it is, and its credits reach the card', async () => {
  const folder = scratchFolder();
  const attacks = [{ cause: 'spoofing', clock: 'elapsedS', from: 60, to: 120 }];
  const list = [1, 2, 3].map((seed) => ({
    file: save(folder, `${seed}.jsonl`, spoofedSky(seed)),
    attacks,
    credit: 'Our lab',
    licence: 'CC BY 4.0',
  }));
  writeFileSync(join(folder, 'index.json'), JSON.stringify(list));
  expect(
    fixwatch(['train', 'c-svm', join(folder, 'index.json'), '--out', join(folder, 'model'), ...quick]).status,
  ).toBe(0);
  const card = readFileSync(join(folder, 'model/README.md'), 'utf8');
  expect(card).toContain('Our lab (licence: CC BY 4.0)');
  expect(card).not.toContain('injected');
  expect((await servedVotesS(folder))[0]).toSatisfy((timeS) => timeS > 60 && timeS < 80);
});

it('flights are refused for c-svm, and a mix of flights and receivers asks which is meant', () => {
  const folder = scratchFolder();
  const [flight, receiver] = [
    save(folder, 'flight.jsonl', simulateFlight({ durationS: 15 })),
    save(folder, 'sky.jsonl', sky(1)),
  ];
  const out = ['--out', join(folder, 'model')];
  expect(fixwatch(['train', 'c-svm', flight, ...out]).stderr).toContain('the recordings have no C/N0 of signals');
  expect(fixwatch(['train', 'cnn-lstm', flight, receiver, ...out]).stderr).toContain('choose one with --features');
});

describeWith([recordings], 'the shipped models', () => {
  it('learn from no recorded attack, and only under licences that allow it', () => {
    const parts = [...trainingReceivers, ...trainingFlights];
    const used = recordingIndex().filter(({ file }) => parts.some((part) => file.includes(part)));
    expect(used.length).toBeGreaterThanOrEqual(parts.length);
    expect(used.filter(({ attacks, licence }) => attacks || !/^(MIT|BSD|Apache|MPL|CC BY 4)/.test(licence))).toEqual(
      [],
    );
  });
});

it('a recording of any length is read in parts, and what does not fit is sampled evenly', async () => {
  const [set] = epochSets;
  const attacks = [{ cause: 'spoofing', clock: 'elapsedS', from: 60, to: 120 }];
  const source = {
    name: 'long',
    attacks,
    async *read() {
      yield [...spoofedSky(1)];
    },
  };
  const warnings = [];
  const reporter = { progress() {}, warn: (warning) => warnings.push(warning) };
  const read = (limits) => readRecordings([source], set, { cause: 'spoofing', seed: 1 }, reporter, limits);
  const valuesOf = ({ series }) => series.flatMap(({ values }) => [...values]);
  const whole = await read();
  const parted = await read({ signals: 100, values: 1e6 });
  expect(parted.series.length).toBeGreaterThan(10);
  expect([valuesOf(parted), parted.labels]).toEqual([valuesOf(whole), whole.labels]);
  expect(warnings).toEqual([]);

  const half = valuesOf(whole).length / 2;
  const sampled = await read({ signals: 100, values: half });
  expect(valuesOf(sampled).length).toBeLessThanOrEqual(half);
  expect(new Set(sampled.labels)).toEqual(new Set([0, 1]));
  expect(warnings).toEqual([expect.stringContaining('an even sample')]);
});
