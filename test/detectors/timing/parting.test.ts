import { expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { distortAll } from '../../../src/simulation/attacks/distorter.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../../support/pipeline.ts';

const phone = (speedMps) => simulateReceiver({ profile: 'phone', durationS: 260, speedMps, ephemerides: false });
const isGalileo = ({ satellite }) => satellite[0] === 'E';

it.each([
  [400, ['spoofing']],
  [60, []],
])('on the move, a constellation that parts by %d m raises %j', async (lengthM, causes) => {
  const ranges = [...phone(14)].map((record) => ({ ...record, epoch: { ...record.epoch, fix: null } }));
  const changeOf = (signal) => (isGalileo(signal) ? { codeM: lengthM, carrierM: lengthM } : null);
  const lines = await alertsOf(distortAll(ranges, (timeS) => (timeS > 150 ? { changeOf } : null)));
  expect([...new Set(lines.filter(isAlarm).map(({ cause }) => cause))]).toEqual(causes);
});

it('carriers that stand still are left out, so their loss of lock is no parting', async () => {
  const frozen = (signal, index) => ({ ...signal, carrierPhaseCycles: 1682.8, slipped: index === 150 });
  const records = [...phone(0)].map(({ epoch, ...record }, index) => ({
    ...record,
    epoch: { ...epoch, signals: epoch.signals.map((signal) => (isGalileo(signal) ? frozen(signal, index) : signal)) },
  }));
  expect(await alertsOf(records, { fixed: true })).toEqual([]);
});
