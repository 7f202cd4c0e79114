import { expect, it } from 'vitest';
import { alarmSpans, scoreAttack } from '../../../src/evaluation/scoring.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { readAll } from '../../../src/sources/recording.ts';
import { describeWith, recording, recordings } from '../../support/needs.ts';
import { lastVote, timingAlerts } from './support.ts';

describeWith([recordings], 'timing detectors on real recordings', () => {
  it.each([
    ['32 resets of several milliseconds in a street canyon', 'receivers/COM3_190428_124409.obs.gz'],
    ['a phone that steps by 100 ns', 'receivers/GEOP092I.24o.gz'],
    ['a phone whose code drifts, with long gaps', 'receivers/NMBUS_SAMSUNG_S20.20o.gz'],
    ['a phone that has too few satellites for minutes', 'attacks/jammertest-2024-phone-a.24o.gz'],
    ['a phone that saves power', 'receivers/gnss_log_2019_12_12_11_17_47.txt.gz'],
    ['a free-running clock at 30 s', 'receivers/delf0010.21d.gz'],
    ['the end of a GPS week', 'receivers/week-rollover-STR17.rtcm3.gz'],
  ])('raise nothing for %s', async (_, file) => {
    expect(await timingAlerts(await readAll(recording(file)), {})).toEqual([]);
  });

  it('raise no alarm when code and carrier begin to part at the first fix', async () => {
    const records = await readAll(recording('receivers/16dBatt_no_interference_coldstart.ubx.gz'));
    expect(alarmSpans(await timingAlerts(records))).toEqual([]);
  });

  it('do not take a forged millisecond on a phone for a reset', async () => {
    const records = await readAll(recording('receivers/GEOP092I.24o.gz'));
    const alerts = await timingAlerts(injectAttack(records, { kind: 'time-step', size: 1000, startS: 200 }), {});
    expect(scoreAttack(alerts, { fromS: 200, toS: Number.POSITIVE_INFINITY }).delayS).toBeLessThan(2.5);
    expect(alarmSpans(alerts)).toMatchObject([{ toS: Number.POSITIVE_INFINITY }]);
  });

  it('see no error of the clock after the Jammertest attack, though it has wandered', async () => {
    const records = await readAll(recording('attacks/jammertest-2024-drive.ubx.gz'));
    expect(alarmSpans(await timingAlerts(records, {})).filter(({ fromS }) => fromS < 340)).toEqual([]);
    for (const check of ['ranges', 'code-carrier'])
      expect(await lastVote(records, check, {})).toMatchObject({ statistic: 0 });
  });

  it.each([
    ['code-push', 24, undefined],
    ['time-pull', 10, undefined],
    ['meaconing', 10, undefined],
    ['time-step', 3, 1000],
  ])('catch %s in a timing receiver within %d s', async (kind, withinS, size) => {
    const records = await readAll(recording('receivers/F9T-L2-5min.ubx.gz'));
    const alerts = await timingAlerts(injectAttack(records, { kind, size, startS: 80, endS: 230 }));
    const score = scoreAttack(alerts, { fromS: 80, toS: 230 });
    expect(score.delayS).toBeLessThanOrEqual(withinS);
    expect(score).toMatchObject({ held: true, recoveryS: expect.any(Number) });
  });
});
