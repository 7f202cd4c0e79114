import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { newHealth } from '../../src/domain/records.ts';
import { isAttack } from '../../src/domain/votes.ts';
import { scoreAttack } from '../../src/evaluation/scoring.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { injectEvent } from '../support/innocent-events.ts';
import { alertsOf } from '../support/pipeline.ts';

const fixed = { fixed: true };
const receiver = (profile = 'nmea', more = {}) =>
  simulateReceiver({ profile, durationS: 400, ephemerides: false, ...more });
const during = (startS, endS, distortion) => (timeS) =>
  timeS >= startS && timeS < endS ? distortion(timeS - startS) : null;
const checksOf = (line) => line.evidence.map(({ detector, check }) => `${detector}/${check}`);

function* edited(records, edit) {
  let index = 0;
  for (const record of records)
    yield record.epoch ? { ...record, epoch: { ...record.epoch, ...edit(record.epoch, index++) } } : record;
}

describe('jamming', () => {
  it.each(['nmea', 'ublox', 'geodetic'])(
    'is caught on a fixed %s feed although the weak signals drop out',
    async (profile) => {
      const alerts = await alertsOf(
        injectAttack(receiver(profile), { kind: 'jamming', startS: 150, endS: 250 }),
        fixed,
      );
      const score = scoreAttack(alerts, { fromS: 150, toS: 250 });
      expect(score).toMatchObject({ held: true, first: { cause: 'jamming' } });
      expect(score.delayS).toBeLessThanOrEqual(5);
      expect(alerts.at(-1).state).toBe('resolved');
    },
  );

  it('is caught when it ramps up by 2 dB a minute', async () => {
    const ramp = during(600, 1500, (sinceS) => ({ fadeDb: () => sinceS / 30 }));
    const alerts = await alertsOf(distortAll(receiver('nmea', { durationS: 1100 }), ramp), fixed);
    expect(alerts.find(isAlarm)).toMatchObject({ cause: 'jamming' });
  });

  it('is caught on one epoch in 30 s, stays open for an hour, and then resolves', async () => {
    const records = receiver('geodetic', { rateHz: 1 / 30, durationS: 7200 });
    const alerts = await alertsOf(injectAttack(records, { kind: 'jamming', startS: 1800, endS: 5400 }), fixed);
    const score = scoreAttack(alerts, { fromS: 1800, toS: 5400 });
    expect(score).toMatchObject({ held: true, delayS: 30 });
    expect(score.recoveryS).toBeLessThan(200);
  });

  it('is caught on a moving receiver whose gain falls too', async () => {
    const alerts = await alertsOf(injectAttack(receiver('ublox', { speedMps: 15 }), { kind: 'jamming', startS: 150 }));
    expect(alerts.find(isAlarm)).toMatchObject({ cause: 'jamming' });
  });

  it('stays open on a moving receiver for as long as the jammer is on', async () => {
    const records = receiver('ublox', { speedMps: 15, durationS: 600 });
    const alerts = await alertsOf(injectAttack(records, { kind: 'jamming', startS: 150, endS: 450 }));
    expect(scoreAttack(alerts, { fromS: 150, toS: 450 })).toMatchObject({ held: true });
    expect(alerts.at(-1).state).toBe('resolved');
  });

  it('is caught within 10 s when it is on for two seconds in seven', async () => {
    const pulses = during(150, 300, (sinceS) => ({ fadeDb: () => (sinceS % 7 < 2 ? 6 : 0) }));
    const alerts = await alertsOf(distortAll(receiver('ublox'), pulses), fixed);
    const score = scoreAttack(alerts, { fromS: 150, toS: 300 });
    expect(score).toMatchObject({ held: true, first: { cause: 'jamming' } });
    expect(score.delayS).toBeLessThanOrEqual(10);
  });

  it('stays open when a slow fade has taken the last signal of a band', async () => {
    const ramp = during(150, 700, (sinceS) => {
      const lossDb = Math.min(35, sinceS / 8);
      return { fadeDb: ({ code }) => (code[0] === '2' ? lossDb : 0), bandPowerDb: { L2: lossDb } };
    });
    const alerts = await alertsOf(distortAll(receiver('ublox', { speedMps: 15, durationS: 850 }), ramp));
    expect(scoreAttack(alerts, { fromS: 150, toS: 700 })).toMatchObject({ held: true });
    expect(alerts.at(-1).state).toBe('resolved');
  });

  it('is caught when it empties one band and spares another', async () => {
    const oneBand = during(150, 400, () => ({ fadeDb: ({ code }) => (code[0] === '1' ? 0 : 40) }));
    const line = (await alertsOf(distortAll(receiver('ublox'), oneBand), fixed)).find(isAlarm);
    expect(line.summary).toContain('another band goes on');
  });
});

describe('spoofing', () => {
  it('is caught from the first record by equal powers', async () => {
    const line = (await alertsOf(injectAttack(receiver(), { kind: 'overpowered', startS: 0 }))).find(isAlarm);
    expect(line.cause).toBe('spoofing');
    expect(checksOf(line)).toContain('signal-pattern/equal-power');
    expect(line.timeS).toBeLessThanOrEqual(5);
  });

  it('is caught when GPS grows stronger and drowns the rest', async () => {
    const drown = during(150, 400, () => ({ fadeDb: ({ satellite }) => (satellite[0] === 'G' ? -4 : 18) }));
    const alerts = await alertsOf(distortAll(receiver(), drown), fixed);
    expect(alerts.at(-1)).toMatchObject({ state: 'firing', cause: 'spoofing' });
  });

  it('is caught from the first record when GPS towers over Galileo', async () => {
    const lone = during(0, 400, () => ({ fadeDb: ({ satellite }) => (satellite[0] === 'G' ? -6 : 14) }));
    expect((await alertsOf(distortAll(receiver('ublox'), lone))).flatMap(checksOf)).toContain(
      'signal-pattern/lone-gps',
    );
  });

  it('is caught when all signals rise together', async () => {
    const alerts = await alertsOf(
      distortAll(
        receiver(),
        during(150, 400, () => ({ fadeDb: () => -9 })),
      ),
      fixed,
    );
    expect(alerts.flatMap(checksOf)).toContain('signal-power/rise');
    expect(alerts.at(-1)).toMatchObject({ state: 'firing', cause: 'spoofing' });
  });

  it('is no antenna work when stronger signals come back with another time, even once that is put right', async () => {
    const takeover = during(150, 400, (sinceS) => {
      const delayS = sinceS < 100 ? 2e-6 : 0;
      return { lost: sinceS < 12, fadeDb: () => -8, codeDelayS: delayS, carrierDelayS: delayS };
    });
    const alerts = await alertsOf(distortAll(receiver('ublox'), takeover), fixed);
    expect(alerts.flatMap(checksOf)).not.toContain('signal-power/antenna');
    expect(isAlarm(alerts.at(-1))).toBe(true);
  });
});

describe('innocent events', () => {
  const cases = ['tunnel', 'covered-antenna', 'street-canyon', 'scintillation', 'noisy-cable'].flatMap((kind) =>
    ['nmea', 'ublox'].flatMap((profile) => [true, false].map((isFixed) => [kind, profile, isFixed])),
  );

  it.each(cases)('%s on a %s feed (fixed: %s) is never called an attack', async (kind, profile, isFixed) => {
    const records = injectEvent(receiver(profile, { speedMps: isFixed ? 0 : 12 }), { kind, startS: 150, endS: 260 });
    const alerts = await alertsOf(records, { fixed: isFixed });
    expect(alerts.filter((line) => isAttack(line.cause))).toEqual([]);
  });

  it('a tunnel is a warning of signal loss that resolves', async () => {
    const alerts = await alertsOf(
      injectEvent(receiver('nmea', { speedMps: 12 }), { kind: 'tunnel', startS: 150, endS: 200 }),
    );
    expect(alerts).toMatchObject([
      { state: 'firing', severity: 'warning', cause: 'signal_loss' },
      { state: 'resolved' },
    ]);
  });

  it('an antenna that goes open is named as the reason', async () => {
    const lost = injectEvent(receiver(), { kind: 'tunnel', startS: 150, endS: 400 });
    const alerts = await alertsOf(
      edited(lost, (_, index) => ({ health: newHealth({ antenna: index < 150 ? 'ok' : 'open' }) })),
      fixed,
    );
    expect(alerts[0]).toMatchObject({
      cause: 'signal_loss',
      summary: expect.stringContaining('antenna circuit is open'),
    });
  });

  it("a vendor's flag alone is only information", async () => {
    const alerts = await alertsOf(
      edited(receiver(), () => ({ health: newHealth({ spoofing: 'indicated' }) })),
      fixed,
    );
    expect(alerts).toMatchObject([{ severity: 'info', cause: 'spoofing' }]);
  });

  it('a constellation that is switched off raises nothing', async () => {
    const gpsOnly = ({ signals }, index) => ({
      signals: signals.filter(({ satellite }) => index < 150 || satellite[0] === 'G'),
    });
    expect(await alertsOf(edited(receiver(), gpsOnly), fixed)).toEqual([]);
  });

  it('a constellation that was switched off does not make later jamming look like spoofing', async () => {
    const gpsOnly = ({ signals }, index) => ({
      signals: signals.filter(({ satellite }) => index < 100 || satellite[0] === 'G'),
    });
    const jammed = injectAttack(edited(receiver(), gpsOnly), { kind: 'jamming', startS: 200, endS: 240 });
    const alerts = await alertsOf(jammed, fixed);
    expect(new Set(alerts.map(({ cause }) => cause))).toEqual(new Set(['jamming']));
  });

  it('GPS flex power raises nothing', async () => {
    const flex = ({ signals }, index) => ({
      signals: signals.map((signal) =>
        signal.satellite[0] === 'G' && signal.code[0] === '2'
          ? { ...signal, code: '2W', cn0DbHz: signal.cn0DbHz - (index < 150 ? 0 : 11) }
          : signal,
      ),
    });
    expect(await alertsOf(edited(receiver('geodetic'), flex), fixed)).toEqual([]);
  });
});

it('takes one constant for all C/N0 for a placeholder', async () => {
  const constant = ({ signals }) => ({ signals: signals.map((signal) => ({ ...signal, cn0DbHz: 45 })) });
  expect(await alertsOf(edited(receiver(), constant), fixed)).toEqual([]);
  const generator = ({ signals }) =>
    constant({ signals: signals.filter(({ satellite, code }) => satellite[0] === 'G' && code === '1C') });
  expect((await alertsOf(edited(receiver(), generator), fixed))[0]).toMatchObject({ cause: 'spoofing' });
});
