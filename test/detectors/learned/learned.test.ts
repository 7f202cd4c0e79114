import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../../src/domain/package-files.ts';
import { crossed } from '../../../src/domain/votes.ts';
import { replay } from '../../../src/evaluation/replay.ts';
import { epochSets } from '../../../src/features/receiver/rows.ts';
import { readModel, writeModel } from '../../../src/inference/model-folder.ts';
import { distortAll } from '../../../src/simulation/attacks/distorter.ts';
import { jammingScript } from '../../../src/simulation/attacks/jamming.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { drift, injectFlight, outage } from '../../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../../src/topology/pipeline.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { editSignals } from '../../../src/training/sources/takeovers.ts';
import { injectEvent } from '../../support/innocent-events.ts';
import { scratchFolder } from '../../support/pipeline.ts';

function compile(detectors, folder = scratchFolder()) {
  writeFileSync(join(folder, 'topology.yaml'), JSON.stringify({ detectors, only: Object.keys(detectors) }));
  return compileTopology(loadTopology(join(folder, 'topology.yaml')));
}

async function watch(records, detectors = { 'c-svm': {}, 'cnn-lstm': {} }, site = {}) {
  const votes = [];
  const alerts = replay((await compile(detectors))(), records, site, ({ judged }) => {
    for (const { frame, ballots } of judged) {
      expect(ballots.flatMap(({ failure }) => failure ?? [])).toEqual([]);
      votes.push(...ballots.flatMap((ballot) => ballot.votes).map((vote) => ({ ...vote, timeS: frame.timeS })));
    }
  });
  const crossedS = (name) => votes.filter((vote) => crossed(vote) && vote.detector === name).map(({ timeS }) => timeS);
  return { votes, alerts, crossedS };
}

const released = (name) => packageFile('test/detectors/learned/receiver-0.1', name);
const takeover = { kind: 'overpowered', startS: 100, endS: 160 };

describe.each(['nmea', 'ublox', 'septentrio', 'phone'])('a receiver like %s', (profile) => {
  const records = [...simulateReceiver({ profile, seed: 5, durationS: 240 })];

  it('is called spoofed by each model alone while one transmitter sends all signals', async () => {
    for (const name of ['c-svm', 'cnn-lstm']) {
      const { crossedS, alerts } = await watch(injectAttack(records, takeover), { [name]: {} });
      expect(crossedS(name)[0]).toBeGreaterThanOrEqual(100);
      expect(crossedS(name).length).toBeGreaterThan(40);
      expect(alerts[0]).toMatchObject({ state: 'firing', severity: 'warning', cause: 'spoofing' });
      expect(alerts.at(-1).state).toBe('resolved');
    }
  });

  it('is called jammed, and no longer when the jammer stops', async () => {
    const { alerts } = await watch(injectAttack(records, { kind: 'jamming', startS: 60, endS: 90, size: 14 }));
    expect(new Set(alerts.map(({ cause }) => cause))).toEqual(new Set(['jamming']));
    expect(alerts.at(-1).state).toBe('resolved');
  });

  it.each(['covered-antenna', 'street-canyon', 'tunnel', 'scintillation'])('gets no vote for a %s', async (kind) => {
    const { votes } = await watch(injectEvent(records, { kind, startS: 100, endS: 160 }));
    expect(votes.filter(crossed)).toEqual([]);
    expect(votes.at(-3).abstains).toBeNull();
  });
});

it('a feed that gives one constant for C/N0 is not judged', async () => {
  const constant = editSignals(simulateReceiver({ profile: 'nmea', durationS: 60 }), (signal) => [
    { ...signal, cn0DbHz: 40 },
  ]);
  const { votes } = await watch(constant);
  expect(new Set(votes.map(({ abstains }) => abstains))).toEqual(new Set(['no C/N0 of signals']));
});

it('a model that takes every row for an attack votes only where the residuals hold a trace', async () => {
  const [{ name, features }] = epochSets;
  const shipped = readModel(packageFile('models/cnn-lstm/receiver'), 'cnn-lstm', { [name]: features });
  const { folder: _, version: __, files, settings, ...description } = shipped;
  const model = join(scratchFolder(), 'eager');
  writeModel(model, { ...description, settings: { ...settings, threshold: -1e3, quietScore: -2e3 } }, files);
  const records = injectAttack(simulateReceiver({ profile: 'ublox', seed: 5, durationS: 160 }), takeover);
  const timesS = (await watch(records, { 'cnn-lstm': { model } })).crossedS('cnn-lstm');
  expect(timesS[0]).toBeGreaterThanOrEqual(takeover.startS);
  expect(timesS.length).toBeGreaterThan(40);
});

it('weak pulses on the move are called jamming, until they stop', async () => {
  const driven = simulateReceiver({ profile: 'ublox', seed: 5, durationS: 400, speedMps: 12 });
  const course = { shape: 'pulsed', onS: 4, offS: 4 };
  const pulses = jammingScript({ startS: 100, endS: 220, powerDb: 6, band: null, course });
  const { alerts } = await watch(distortAll(driven, pulses));
  expect(alerts[0]).toMatchObject({ state: 'firing', cause: 'jamming' });
  expect(alerts[0].timeS).toBeLessThan(150);
  expect(alerts.filter(({ state }) => state === 'resolved').map(({ timeS }) => timeS > 220)).toEqual([true]);
});

it("ranges that part from the rest get a vote, but on the move not for a street's detour", async () => {
  const healthy = [...simulateReceiver({ profile: 'ublox', seed: 5, durationS: 160 })];
  const delayed = new Set(
    healthy
      .findLast(({ epoch }) => epoch)
      .epoch.signals.map(({ satellite }) => satellite)
      .slice(0, 4),
  );
  const detour = (codeM) => (timeS) =>
    timeS >= 100 ? { changeOf: ({ satellite }) => (delayed.has(satellite) ? { codeM } : null) } : null;
  const votesAt = async (fixed, codeM) =>
    (await watch(distortAll(healthy, detour(codeM)), undefined, { fixed })).votes.filter(crossed);
  expect((await votesAt(true, 150)).length).toBeGreaterThan(30);
  expect((await votesAt(false, 150)).length).toBeGreaterThan(10);
  expect(await votesAt(false, 15)).toEqual([]);
});

it('a spoofer that is switched off is no jammer', async () => {
  const healthy = simulateReceiver({ profile: 'geodetic', seed: 5, durationS: 300 });
  const louder = (timeS) => (timeS >= 100 && timeS < 200 ? { changeOf: () => ({ gainDb: 7 }) } : null);
  const { votes } = await watch(distortAll(healthy, louder), undefined, { fixed: true });
  expect(votes.filter((vote) => crossed(vote) && vote.timeS < 200).length).toBeGreaterThan(100);
  expect(votes.filter((vote) => crossed(vote) && vote.timeS > 220)).toEqual([]);
});

describe.each(['multirotor', 'fixedWing'])('a %s', (airframe) => {
  const records = [...simulateFlight({ airframe, seed: 5, durationS: 220 })];

  it.each([
    ['the shipped model', 'models/cnn-lstm'],
    ['a model of release 0.1', 'test/detectors/learned/vehicle-0.1'],
  ])('is voted spoofed by %s within 6 s of a 3 m/s drift, and until it ends', async (_, folder) => {
    const drifting = injectFlight(records, drift({ startS: 120, endS: 170 }));
    const detectors = { 'cnn-lstm': { model: packageFile(folder) }, 'lr-trajectory': {} };
    const timesS = (await watch(drifting, detectors)).crossedS('cnn-lstm');
    expect(timesS[0]).toBeGreaterThan(120);
    expect(timesS[0]).toBeLessThan(126);
    expect(timesS.at(-1)).toBeGreaterThan(168);
    expect(timesS.at(-1)).toBeLessThan(175);
  });

  it('abstains while it has never had a fix', async () => {
    const { votes } = await watch(injectFlight(records, outage({ startS: 0 })));
    expect(votes.length).toBeGreaterThan(100);
    expect(votes.filter(({ abstains }) => abstains === null)).toEqual([]);
  });

  it('abstains while the receiver only reckons its position', async () => {
    const reckoned = records.map((record) =>
      record.epoch?.fix && record.uptimeS > 100
        ? { ...record, epoch: { ...record.epoch, fix: { ...record.epoch.fix, mode: 'deadReckoning' } } }
        : record,
    );
    const { votes } = await watch(reckoned);
    expect(votes.findLast(({ abstains }) => abstains === null).timeS).toBeCloseTo(101, -1);
  });

  it('abstains through an outage, and is clear after it', async () => {
    const { votes } = await watch(injectFlight(records, outage({ startS: 100, endS: 130 })));
    expect(votes.find(({ timeS }) => timeS > 110).abstains).toContain('needs the inertial filter');
    expect(votes.filter(crossed)).toEqual([]);
  });
});

it('a capture stays in alarm after the models fall quiet, until the true signals return', async () => {
  const healthy = simulateReceiver({ profile: 'ublox', seed: 5, durationS: 420 });
  function spoofed(timeS) {
    if (timeS < 100 || timeS >= 330) return null;
    if (timeS < 170) return { changeOf: () => ({ gainDb: Math.min(6, (170 - timeS) / 5) }) };
    // A step that is undone at once is the mark of a transmitter that is switched off.
    return timeS < 300 ? null : { codeDelayS: 1e-6, carrierDelayS: 1e-6 };
  }
  const { crossedS, alerts } = await watch(distortAll(healthy, spoofed), undefined, { fixed: true });
  expect([...crossedS('c-svm'), ...crossedS('cnn-lstm')].filter((timeS) => timeS > 200 && timeS < 300)).toEqual([]);
  expect(alerts[0].timeS).toBeLessThan(115);
  expect(alerts.filter(({ state }) => state === 'resolved').map(({ timeS }) => timeS > 330)).toEqual([true]);
});

describe('a model folder of release 0.1', () => {
  const records = [...simulateReceiver({ profile: 'septentrio', seed: 5, durationS: 200 })];

  it.each([
    ['c-svm', 'cn0', takeover],
    ['c-svm', 'observables', { ...takeover, kind: 'code-push' }],
    ['c-svm', 'septentrio', takeover],
    ['cnn-lstm', 'receiver', takeover],
  ])('%s on %s features catches what it caught, and still raises no alarm alone', async (type, name, attack) => {
    const { crossedS, votes, alerts } = await watch(injectAttack(records, attack), {
      [type]: { model: released(name) },
    });
    expect(crossedS(type)[0]).toBeGreaterThanOrEqual(100);
    expect(crossedS(type).length).toBeGreaterThan(40);
    expect(votes.filter((vote) => !crossed(vote) && vote.statistic > 0)).toEqual([]);
    expect(alerts).toEqual([]);
  });
});

describe('a model that a topology names', () => {
  const receiver = (profile) => injectAttack(simulateReceiver({ profile, durationS: 170 }), takeover);

  it('votes under its own name in shadow', async () => {
    const trial = { type: 'c-svm', model: released('cn0'), shadow: true };
    expect((await watch(receiver('ublox'), { trial, 'cnn-lstm': {} })).crossedS('trial').length).toBeGreaterThan(45);
  });

  it('abstains, naming what is missing, on a feed that lacks its inputs', async () => {
    const { votes } = await watch(receiver('nmea'), { 'c-svm': { model: released('observables') } });
    expect(new Set(votes.map(({ abstains }) => abstains))).toEqual(new Set(['no raw measurements']));
  });

  it.each([
    ['manifest.json', '"group-spread"', '"latitude"', 'expects latitude as feature 2, and would get group-spread'],
    ['manifest.json', '"cn0"', '"table"', 'it learned from the features "table"'],
    ['manifest.json', '"c-svm"', '"cnn-lstm"', 'it is a cnn-lstm model'],
    ['svm.json', '"gamma":', '"gamma":1,"was":', 'damaged or were edited'],
  ])('is refused at start-up when its %s has %s changed', async (file, before, after, message) => {
    const folder = scratchFolder();
    const path = join(folder, 'own', file);
    cpSync(released('cn0'), join(folder, 'own'), { recursive: true });
    writeFileSync(path, readFileSync(path, 'utf8').replace(before, after));
    await expect(compile({ 'c-svm': { model: 'own' } }, folder)).rejects.toThrow(message);
  });

  it('is refused when it is not there', () =>
    expect(compile({ 'cnn-lstm': { model: 'missing' } })).rejects.toThrow('no model in'));
});
