import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { speedOfLightMps } from '../../../src/domain/geodesy.ts';
import { wavelengthM } from '../../../src/domain/signals.ts';
import { alarmSpans, scoreAttack } from '../../../src/evaluation/scoring.ts';
import { injectAttack, takesHoldS } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { injectEvent } from '../../support/innocent-events.ts';
import { causesOf, edited, lastVote, timingAlerts, withEpoch, withSignals } from './support.ts';

const receiver = (options = {}) => simulateReceiver({ durationS: 330, ephemerides: false, ...options });

async function score(records, attack) {
  const alerts = await timingAlerts(records);
  return { alerts, ...scoreAttack(alerts, { fromS: takesHoldS(attack), toS: attack.endS ?? 300 }) };
}

describe.each([
  { kind: 'code-push', withinS: 24, cause: 'spoofing' },
  { kind: 'time-pull', withinS: 10, cause: 'spoofing' },
  { kind: 'meaconing', withinS: 5, cause: 'meaconing' },
  { kind: 'time-step', withinS: 3, cause: 'spoofing' },
])('$kind', ({ kind, withinS, cause }) => {
  const feeds = {
    'a u-blox feed': () => receiver(),
    'a steered receiver without Doppler': () =>
      edited(receiver({ profile: 'geodetic' }), (record) => withSignals(record, () => ({ dopplerHz: null }))),
  };

  it.each(Object.keys(feeds).flatMap((feed) => [0, 8].map((recoveryS) => [feed, recoveryS])))(
    'is caught on %s, stays open, and resolves after a loss of %d s',
    async (feed, recoveryS) => {
      const attack = { kind, startS: 60, endS: 260, recoveryS };
      const result = await score(injectAttack(feeds[feed](), attack), attack);
      expect(result.delayS).toBeLessThanOrEqual(withinS);
      expect(result).toMatchObject({ held: true, first: { cause, affects: ['time'] } });
      expect(result.recoveryS).toBeLessThan(45);
      expect(result.recoveryS).not.toBeNull();
    },
  );
});

describe('a pull of 100 ns/s', () => {
  const attack = { kind: 'time-pull', startS: 60 };

  it('turns critical once past the tolerance, and its size is known after minutes', async () => {
    const records = [...injectAttack(receiver(), attack)];
    const alerts = await timingAlerts(records);
    expect(alerts.map(({ severity }) => severity)).toEqual(['warning', 'critical', 'critical']);
    expect(alerts[2].timeErrorS).toBeGreaterThan(10 * alerts[1].timeErrorS);
    expect((await lastVote(records, 'ranges')).error / 26.9e-6).toBeCloseTo(1, 1);
  });

  it('is only a warning at a site that tolerates a millisecond', async () => {
    const alerts = await timingAlerts(injectAttack(receiver({ profile: 'geodetic' }), attack), {
      timeToleranceS: 1e-3,
    });
    expect(alerts[0].severity).toBe('warning');
    expect(alerts.flatMap(({ evidence }) => evidence).some(({ weight }) => weight === 'decisive')).toBe(false);
  });

  it('stays open when the pull stops and the offset remains', async () => {
    const stopped = injectAttack(injectAttack(receiver(), attack), { ...attack, startS: 100, size: -100 });
    expect(alarmSpans(await timingAlerts(stopped))).toMatchObject([{ toS: Number.POSITIVE_INFINITY }]);
  });

  it('resolves when time is led back at the same pace', async () => {
    const legs = [attack, { ...attack, startS: 120, size: -200 }, { ...attack, startS: 180 }];
    const [span, ...others] = alarmSpans(await timingAlerts(legs.reduce(injectAttack, receiver())));
    expect(others).toEqual([]);
    expect(span.toS).toBeGreaterThan(180);
    expect(span.toS).toBeLessThan(220);
  });

  it.each([
    ['the clock bias alone', (record) => withEpoch(record, { signals: [] })],
    ['the ranges alone', (record) => withEpoch(record, { clockBiasS: null, clockDriftSps: null })],
  ])('is caught from %s', async (_, keep) => {
    expect((await score(edited(injectAttack(receiver(), attack), keep), attack)).delayS).toBeLessThanOrEqual(10);
  });

  it.each([{ rateHz: 10 }, { speedMps: 20 }, { profile: 'phone' }])('is caught with %o', async (options) => {
    const alerts = await timingAlerts(injectAttack(receiver({ ...options, durationS: 80 }), attack), {});
    expect(scoreAttack(alerts, { fromS: 60, toS: 70 }).first).not.toBeNull();
  });

  it('is caught within three epochs of a 30 s feed', async () => {
    const records = injectAttack(receiver({ profile: 'geodetic', rateHz: 1 / 30, durationS: 2400 }), {
      ...attack,
      startS: 2000,
    });
    expect(scoreAttack(await timingAlerts(records), { fromS: 2000, toS: 2090 }).first).not.toBeNull();
  });
});

describe('the slowest pull that it reports', () => {
  const slowest = async (oscillator) =>
    (await lastVote(receiver({ oscillator, durationS: 600 }), 'ranges')).smallestError;

  it.each(['tcxo', 'ocxo'])('is really caught on a %s', async (oscillator) => {
    const attack = { kind: 'time-pull', startS: 600, endS: 700, size: 1e9 * (await slowest(oscillator)) };
    expect((await score(injectAttack(receiver({ oscillator, durationS: 700 }), attack), attack)).first).not.toBeNull();
  });

  it('is smaller for the better oscillator', async () => {
    expect(await slowest('ocxo')).toBeLessThan((await slowest('tcxo')) / 2);
  });
});

describe('meaconing', () => {
  const attack = { kind: 'meaconing', startS: 60 };

  it('is caught when the feed fell silent and only the pseudoranges were changed', async () => {
    const records = edited(receiver(), (record, index) => {
      if (index < 60 || index >= 200) return record;
      return index < 70 ? null : withSignals(record, ({ pseudorangeM }) => ({ pseudorangeM: pseudorangeM + 300 }));
    });
    const result = await score(records, { ...attack, lossS: 10, endS: 200 });
    expect(result).toMatchObject({ delayS: 1, held: true, first: { cause: 'meaconing', severity: 'critical' } });
    expect(result.recoveryS).toBeGreaterThan(0);
  });

  it('is caught under the noise of a phone', async () => {
    const noisy = edited(injectAttack(receiver({ profile: 'phone' }), { ...attack, endS: 200 }), (record, index) =>
      withSignals(record, ({ pseudorangeM }) => ({ pseudorangeM: pseudorangeM + 5 * Math.sin(index * index) })),
    );
    const result = await score(noisy, { ...attack, endS: 200 });
    expect(result.delayS).toBeLessThanOrEqual(5);
    expect(result).toMatchObject({ held: true, recoveryS: expect.any(Number) });
  });

  it('stays open through an outage after which the delay is still there', async () => {
    const records = [
      ...injectEvent(injectAttack(receiver({ durationS: 900 }), attack), { kind: 'tunnel', startS: 150, endS: 160 }),
    ];
    expect(alarmSpans(await timingAlerts(records))).toMatchObject([{ toS: Number.POSITIVE_INFINITY }]);
    expect((await lastVote(records, 'code-carrier')).error).toBeCloseTo(1e-6, 7);
  });
});

describe('whole milliseconds', () => {
  const resetting = [...receiver({ profile: 'septentrio', seed: 13, durationS: 450 })];
  const resetAt = resetting.findIndex(({ epoch }) => epoch.clockReset);
  const around = resetting.slice(Math.max(0, resetAt - 60), resetAt + 40);
  const bare = (record) => withEpoch(record, { clockReset: false, clockBiasS: null });

  it.each([
    ['flagged', (record) => record],
    ['shown by the bias alone', (record) => withEpoch(record, { clockReset: false, signals: [] })],
    ['shown by the ranges alone', bare],
    [
      'shown by the code alone',
      (record) => withSignals(bare(record), () => ({ carrierPhaseCycles: null, dopplerHz: null })),
    ],
  ])('are no fault when the receiver resets its clock, %s', async (_, keep) => {
    expect(resetAt).toBeGreaterThan(40);
    expect(await timingAlerts(edited(around, keep))).toEqual([]);
  });

  it('are no fault when the time tag moves with them', async () => {
    const records = edited(receiver({ profile: 'geodetic', durationS: 120 }), (record, index) =>
      index < 60
        ? record
        : {
            ...withSignals(record, ({ pseudorangeM }) => ({ pseudorangeM: pseudorangeM + 3e-3 * speedOfLightMps })),
            gnssTimeMs: record.gnssTimeMs + 3,
          },
    );
    expect(await timingAlerts(records)).toEqual([]);
  });

  it.each(['geodetic', 'ublox'])('are an alarm while they last when the %s did not sample anew', async (profile) => {
    const attack = { kind: 'time-step', size: 1000, startS: 60, endS: 260 };
    const result = await score(edited(injectAttack(receiver({ profile }), attack), bare), attack);
    expect(result).toMatchObject({
      delayS: 1,
      held: true,
      first: { severity: 'critical' },
      recoveryS: expect.any(Number),
    });
  });
});

describe('healthy receivers', () => {
  it('raise nothing, whatever their kind, rate and motion', async () => {
    const options = fc.record({
      seed: fc.nat(1e6),
      profile: fc.constantFrom('ublox', 'geodetic', 'septentrio', 'phone'),
      rateHz: fc.constantFrom(1 / 30, 0.2, 1, 5),
      speedMps: fc.constantFrom(0, 15, 150),
    });
    async function quiet(given) {
      const records = receiver({ ...given, durationS: 300 / given.rateHz });
      expect(await timingAlerts(records, { fixed: given.speedMps === 0 })).toEqual([]);
    }
    await fc.assert(fc.asyncProperty(options, quiet), { seed: 1, numRuns: 25 });
  });

  it.each([3, 30, 150, 400])('raise nothing after %d s in a tunnel', async (lengthS) => {
    const records = injectEvent(receiver({ speedMps: 20, durationS: lengthS + 160 }), {
      kind: 'tunnel',
      startS: 100,
      endS: 100 + lengthS,
    });
    expect(await timingAlerts(records, {})).toEqual([]);
  });

  it('raise nothing for one epoch whose ranges are all wrong', async () => {
    const glitch = injectAttack(receiver({ durationS: 120 }), { kind: 'time-step', startS: 60, endS: 61 });
    expect(await timingAlerts(glitch)).toEqual([]);
  });

  it.each([1, 4].flatMap((everyS) => [1, 2, -1].map((wrongS) => [everyS, wrongS])))(
    'are not called spoofed by their bias, sent every %d s, when a count of leap seconds that is %d off is mended',
    async (everyS, wrongS) => {
      const records = edited(receiver(), (record, index) => ({
        ...withEpoch(record, { signals: [], leapSeconds: null, ...(index % everyS > 0 && { clockBiasS: null }) }),
        gnssTimeMs: record.gnssTimeMs + (index < 101 ? 1000 * wrongS : -0.01),
        uptimeS: null,
      }));
      expect(causesOf(await timingAlerts(records))).not.toContain('spoofing');
    },
  );

  it('raise nothing when they restart with another clock bias', async () => {
    const records = edited(injectAttack(receiver(), { kind: 'time-step', size: 317, startS: 100 }), (record, index) =>
      index >= 100 && index < 130 ? null : withEpoch(record, { clockReset: index === 130 }),
    );
    expect(await timingAlerts(records)).toEqual([]);
  });

  it('are watched closely after a reset in their first epochs, also without Doppler', async () => {
    const slow = receiver({ profile: 'geodetic', rateHz: 1 / 30, durationS: 2400 });
    const reset = injectAttack(
      edited(slow, (record) => withSignals(record, () => ({ dopplerHz: null }))),
      { kind: 'time-step', size: 1000, startS: 60 },
    );
    const alerts = await timingAlerts(injectAttack(reset, { kind: 'time-step', size: 10, startS: 1800 }));
    expect(alarmSpans(alerts).map(({ fromS }) => fromS)).toEqual([1830]);
  });

  it('are watched closely again soon after a wild start', async () => {
    const wild = injectAttack(receiver({ profile: 'geodetic', durationS: 900 }), {
      kind: 'time-step',
      size: 3,
      startS: 11,
    });
    expect((await lastVote(wild, 'ranges')).smallestError).toBeLessThan(1e-7);
  });

  it('are not told that their time is wrong when only the position is forged', async () => {
    const forged = injectAttack(receiver({ ephemerides: true }), { kind: 'position-step', startS: 60, endS: 200 });
    expect((await timingAlerts(forged)).flatMap(({ affects }) => affects)).not.toContain('time');
  });
});

describe('the code against the carrier', () => {
  it('learns a steady slope, and sees a push on top of it', async () => {
    const sloped = () => injectAttack(receiver({ profile: 'geodetic' }), { kind: 'code-push', size: 2, startS: 0 });
    expect(await timingAlerts(sloped())).toEqual([]);
    expect(causesOf(await timingAlerts(injectAttack(sloped(), { kind: 'code-push', startS: 100 })))).toEqual([
      'spoofing',
    ]);
  });

  it('lets the slope settle after a cold start, where each carrier begins at its code', async () => {
    const firstCycles = new Map();
    const aligned = edited(receiver({ profile: 'geodetic' }), (record) =>
      withSignals(record, (signal) => {
        const key = signal.satellite + signal.code;
        if (!firstCycles.has(key))
          firstCycles.set(key, signal.carrierPhaseCycles - signal.pseudorangeM / wavelengthM(signal));
        return { carrierPhaseCycles: signal.carrierPhaseCycles - firstCycles.get(key) };
      }),
    );
    expect(await timingAlerts(injectAttack(aligned, { kind: 'code-push', size: 3, startS: 20 }))).toEqual([]);
  });

  it('falls back on the Doppler', async () => {
    const attack = { kind: 'code-push', startS: 60 };
    const records = edited(injectAttack(receiver(), attack), (record) =>
      withSignals(record, () => ({ carrierPhaseCycles: null })),
    );
    expect((await score(records, attack)).first.evidence).toMatchObject([{ check: 'code-carrier' }]);
  });

  it('names single satellites that are dragged off', async () => {
    const records = [...receiver({ profile: 'geodetic', durationS: 200 })];
    const dragged = records[0].epoch.signals
      .filter(({ code, cn0DbHz }) => code === '1C' && cn0DbHz > 44)
      .slice(0, 2)
      .map(({ satellite }) => satellite);
    const drag = (record, index) =>
      withSignals(record, ({ satellite, pseudorangeM }) => ({
        pseudorangeM: pseudorangeM + (dragged.includes(satellite) ? 1.2 * Math.max(0, index - 150) : 0),
      }));
    const [line] = await timingAlerts(edited(records, drag));
    expect(line).toMatchObject({ cause: 'spoofing', summary: expect.stringContaining(dragged.join(', ')) });
    expect(1.2 * (line.timeS - 150)).toBeLessThan(30);
  });
});

it('says what is missing on an NMEA feed', async () => {
  const vote = await lastVote(receiver({ profile: 'nmea', durationS: 30 }), 'ranges');
  expect(vote.abstains).toContain('needs the pseudoranges of four satellites');
});
