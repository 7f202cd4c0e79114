import { expect, it } from 'vitest';
import { Random } from '../../../src/domain/random.ts';
import { scoreAttack } from '../../../src/evaluation/scoring.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../../support/pipeline.ts';
import { lastVote, timingAlerts } from './support.ts';

const site = () => [...simulateReceiver({ profile: 'nmea', referenceClock: true, durationS: 900 })];

const withOffsets = (change) =>
  site().flatMap((record, index) => {
    const fields = record.clockOffset && change(index / 2);
    if (record.clockOffset === null) return record;
    return fields === null ? [] : { ...record, clockOffset: { ...record.clockOffset, ...fields } };
  });

it.each([
  [1e-6, 450],
  [3e-7, 135],
])('catches a pull of 2 ns/s just before a tolerance of %d s', async (timeToleranceS, afterS) => {
  const pulled = injectAttack(site(), { kind: 'time-pull', size: 2, startS: 100, endS: 800 });
  const score = scoreAttack(await timingAlerts(pulled, { timeToleranceS }), { fromS: 100, toS: 800 });
  expect(Math.abs(score.delayS - afterS)).toBeLessThan(20);
  expect(score).toMatchObject({ held: true, recoveryS: expect.any(Number), first: { severity: 'critical' } });
  expect(score.first.summary).toContain('behind the second clock "rubidium"');
});

it('catches an offset that is there from the start', async () => {
  expect(await timingAlerts(withOffsets(() => ({ offsetS: 13.7e-6 })))).toMatchObject([
    { severity: 'critical', cause: 'time_fault' },
  ]);
});

it.each([
  [13.7e-6, ['unknown', 'untrusted']],
  [0, ['unknown', 'trusted']],
])('trusts the time beside a new clock that is %d s off: %j', async (offsetS, levels) => {
  const seen = new Set();
  await alertsOf(withOffsets(() => ({ offsetS })).slice(0, 80), {}, ({ statuses }) => {
    for (const { trust } of statuses) seen.add(trust.time);
  });
  expect([...new Set(['unknown', ...seen])]).toEqual(levels);
});

it('asks no more of a reference than its noise or its stated uncertainty allows', async () => {
  const random = new Random(1);
  expect(await timingAlerts(withOffsets(() => ({ offsetS: random.normal(0, 1e-3) })))).toEqual([]);
  expect(await timingAlerts(withOffsets(() => ({ offsetS: 2e-4, uncertaintyS: 1e-3 })))).toEqual([]);
});

it('sets one stray reading aside', async () => {
  expect(await timingAlerts(withOffsets((timeS) => (timeS === 100 ? { offsetS: 1 } : {})))).toEqual([]);
});

it('takes a reference that falls silent for no recovery', async () => {
  const records = withOffsets((timeS) => (timeS < 200 ? { offsetS: 5e-6 } : null));
  expect((await timingAlerts(records)).map(({ state }) => state)).toEqual(['firing']);
  expect((await lastVote(records, 'offset')).abstains).toBe('the second clock has stopped reporting');
});
