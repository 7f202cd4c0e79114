import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { newInputRecord, newSite } from '../../src/domain/records.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { restoreSnapshot, unpack } from '../../src/store/saved-state.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';

const newPipeline = await compileTopology(loadTopology());
const site = newSite({ fixed: true });

/** Version 0.1.0 saved these after 200 s of a simulated fixed receiver, which is attacked from 120 s on. */
function resume(kind, profile, keep = () => true) {
  const snapshot = unpack(gunzipSync(readFileSync(packageFile(`test/store/saved-by-0.1.0/${kind}.gz`))));
  const { id } = snapshot.stages.find(([name]) => name === 'fuse')[2].alerting.open;
  const pipeline = newPipeline();
  restoreSnapshot(pipeline.stages, { ...snapshot, stages: snapshot.stages.filter(keep) });
  const clean = simulateReceiver({ profile, ephemerides: false, durationS: 560 });
  const records = [...injectAttack(clean, { kind, startS: 120, endS: 400 })].slice(200);
  return { id, pipeline, ...pipeline.process(records.map((record) => ({ ...record, site }))) };
}

describe.each([
  ['position-step', 'nmea'],
  ['jamming', 'ublox'],
  ['time-pull', 'ublox'],
  ['meaconing', 'geodetic'],
  ['code-push', 'geodetic'],
])('state that 0.1.0 saved during %s', (kind, profile) => {
  it('keeps the device untrusted under the same id, and recovers when the attack ends', () => {
    const { id, alerts, statuses, judged } = resume(kind, profile);
    expect(judged.flatMap(({ ballots }) => ballots.flatMap(({ failure }) => failure ?? []))).toEqual([]);
    const during = statuses.filter(({ timeS }) => timeS < 400);
    expect(new Set(during.map(({ alert }) => alert?.id))).toEqual(new Set([id]));
    expect(during.every(({ trust }) => Object.values(trust).includes('untrusted'))).toBe(true);
    expect(alerts.filter(({ state }) => state === 'resolved')).toMatchObject([{ id }]);
    expect(statuses.at(-1).alert).toBeNull();
  });
});

it('a fuser that 0.1.0 saved apart from its detectors holds the alert until it is accepted', () => {
  const { id, pipeline, statuses } = resume('position-step', 'nmea', ([name]) => name === 'fuse' || name === 'prepare');
  expect(new Set(statuses.map(({ alert }) => alert?.id))).toEqual(new Set([id]));
  const { alerts } = pipeline.process([newInputRecord({ device: 'receiver', control: 'accept' })]);
  expect(alerts).toMatchObject([{ id, state: 'resolved' }]);
});
