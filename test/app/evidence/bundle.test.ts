import { spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { copyFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { checkSignature, signBundle } from '../../../src/app/evidence/signature.ts';
import { openMonitor } from '../../../src/app/live/monitor.ts';
import { alertJson, isAlarm } from '../../../src/domain/alerts.ts';
import { packageFile } from '../../../src/domain/package-files.ts';
import { newSite } from '../../../src/domain/records.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../../src/sources/stamper.ts';
import { filesUnder } from '../../../src/topology/detection-settings.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { describeWith, program } from '../../support/needs.ts';
import { fixwatch, jsonLines, scratchFolder } from '../../support/pipeline.ts';

const home = mkdtempSync(join(tmpdir(), 'fixwatch-'));
const [state, bundle] = [join(home, 'state'), join(home, 'bundle')];
const evidence = (...args) => fixwatch(['evidence', ...args], { env: { ...process.env, XDG_STATE_HOME: home } });
const alarmAtS = 700;
const clean = simulateReceiver({ device: 'roof', profile: 'ublox', durationS: 900 });
const records = [...injectAttack(clean, { kind: 'position-step', startS: alarmAtS, endS: 780 })].filter(
  ({ epoch }) => epoch,
);
let told;
let exported;

/** One run of `watch`, with arrival times finer than the capture spells them. */
async function watchOver(stateFolder, topology, some) {
  const monitor = await openMonitor({ topology, stateFolder });
  const stamper = new Stamper(`from-${some[0].gnssTimeMs}`, () => newSite({ fixed: true }));
  const lines = some.flatMap((record, monotonicS) => {
    const stamped = stamper.stamp({ ...record, monotonicS, receivedAtMs: record.gnssTimeMs + 80.1234 });
    return monitor.process([stamped]).alerts;
  });
  await monitor.close();
  return lines;
}

function copyOfBundle() {
  const copy = join(scratchFolder(), 'copy');
  cpSync(bundle, copy, { recursive: true });
  return copy;
}

beforeAll(async () => {
  const topology = join(home, 'topology.yaml');
  const sources = ['ntrip://me:hunter2@127.0.0.1/MOUNT'];
  writeFileSync(topology, JSON.stringify({ sources, detectors: { site: { toleranceM: 40 } }, fusion: { clearS: 20 } }));
  told = [];
  for (const [fromS, toS] of [
    [0, 600],
    [605, 730],
    [735, 900],
  ])
    told.push(...(await watchOver(state, loadTopology(topology), records.slice(fromS, toS))));
  rmSync(topology);
  exported = evidence('export', told[0].id, '--state', state, '--out', bundle);
});
afterAll(() => rmSync(home, { recursive: true }));

it('a bundle holds the input from five minutes before an alarm to its end, and replays to it through restarts', () => {
  expect([isAlarm(told[0]), told.at(-1).state]).toEqual([true, 'resolved']);
  expect(jsonLines(evidence('list', '--json', '--state', state).stdout)).toMatchObject([{ id: told[0].id }]);
  expect(exported).toMatchObject({ status: 0, stdout: expect.stringContaining('same alert, in every field') });
  expect(jsonLines(readFileSync(join(bundle, 'alert.jsonl'), 'utf8'))).toEqual(told.map(alertJson));
  const timesS = jsonLines(gunzipSync(readFileSync(join(bundle, 'capture.jsonl.gz'))).toString()).map(
    ({ gnssTime }) => (Date.parse(gnssTime) - records[0].gnssTimeMs) / 1000,
  );
  expect(timesS[0]).toBeGreaterThan(0);
  expect(timesS[0]).toBeLessThanOrEqual(alarmAtS - 300);
  expect(timesS.at(-1)).toBeGreaterThanOrEqual(told.at(-1).timeS);
  expect(readFileSync(join(bundle, 'report.html'), 'utf8')).toContain('on roof');
  for (const name of filesUnder(bundle)) expect(readFileSync(join(bundle, name), 'latin1')).not.toContain('hunter2');

  const [signer] = /[\da-f]{64}/.exec(exported.stdout);
  const verified = fixwatch(['evidence', 'verify', copyOfBundle(), '--signer', signer]);
  expect(verified).toMatchObject({ status: 0, stdout: expect.stringContaining(told[0].summary) });
  expect(fixwatch(['scan', join(bundle, 'capture.jsonl.gz')]).status).toBe(1);
});

it('one changed byte in any file fails it, as does a file more or less', async () => {
  const copy = copyOfBundle();
  for (const name of filesUnder(copy)) {
    const path = join(copy, name);
    const sound = readFileSync(path);
    const changes = fc.sample(fc.tuple(fc.nat(sound.length - 1), fc.integer({ min: 1, max: 255 })), {
      seed: 1,
      numRuns: 6,
    });
    for (const [at, bits] of [...changes, [0, 1], [sound.length - 1, 1]]) {
      writeFileSync(path, sound.with(at, sound[at] ^ bits));
      expect(await checkSignature(copy), `${name} at ${at}`).toHaveProperty('problem');
    }
    rmSync(path);
    expect(await checkSignature(copy)).toEqual({ problem: `${name} is missing` });
    writeFileSync(path, sound);
  }
  expect(await checkSignature(copy)).toHaveProperty('signer');
  writeFileSync(join(copy, 'extra'), '');
  expect(evidence('verify', copy)).toMatchObject({ status: 1, stdout: 'FAILED: extra has been added.\n' });
});

it('a bundle that someone has edited and signed anew fails by its key, and by its replay', async () => {
  const copy = copyOfBundle();
  const capture = join(copy, 'capture.jsonl.gz');
  const lines = jsonLines(gunzipSync(readFileSync(capture)).toString());
  writeFileSync(capture, gzipSync(lines.map((line) => JSON.stringify({ ...line, fix: null, signals: [] })).join('\n')));
  await signBundle(copy, generateKeyPairSync('ed25519').privateKey);
  expect(evidence('verify', copy, '--signer', join(bundle, 'signer.pem')).stdout).toContain('another key');
  expect(evidence('verify', copy)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('does not give line 0'),
  });
});

it("carries a user's module and model as they were, and runs the module only when told to", async () => {
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  copyFileSync(packageFile('examples/geofence.mjs'), at('own.js'));
  cpSync(packageFile('models/c-svm'), at('mine'), { recursive: true });
  writeFileSync(at('t.yaml'), 'detectors: { low: { module: own.js, radiusM: 1 }, c-svm: { model: mine } }');
  const [{ id }] = await watchOver(at('state'), loadTopology(at('t.yaml')), records.slice(0, 5));
  writeFileSync(at('own.js'), 'edited since');
  const args = ['export', id, '--state', at('state'), '--out', at('out')];
  expect(evidence(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('--run-modules') });
  expect(existsSync(at('out'))).toBe(false);
  expect(evidence(...args, '--run-modules').status).toBe(0);
  rmSync(at('mine'), { recursive: true });
  expect(evidence('verify', at('out'))).toMatchObject({ status: 2, stderr: expect.stringContaining('--run-modules') });
  expect(evidence('verify', at('out'), '--run-modules').status).toBe(0);
});

describeWith([program('openssl'), program('sha256sum')], 'without fixwatch', () => {
  it('OpenSSL and sha256sum verify a bundle', () => {
    const run = (command) => spawnSync('sh', ['-c', command], { cwd: bundle }).status;
    expect(run('openssl pkeyutl -verify -rawin -pubin -inkey signer.pem -in SHA256SUMS -sigfile SHA256SUMS.sig')).toBe(
      0,
    );
    expect(run('sha256sum -c SHA256SUMS')).toBe(0);
  });
});
