import { describe, expect, it } from 'vitest';
import { itReadsRobustly, readBytes } from '../../support/readers.ts';
import {
  bitFields,
  joined,
  msm7,
  noonMs,
  noonTowS,
  rtcm,
  sbf,
  sbfMeasurements,
  struct,
} from '../../support/receiver-messages.ts';

describe('RTCM 3', () => {
  const epoch = (second, leapSeconds = 18) => [
    msm7(1077, 1000 * (noonTowS + second), true),
    msm7(1087, 1000 * (15 * 3600 + 18 - leapSeconds + second), true),
    msm7(1127, 1000 * (noonTowS - 14 + second)),
  ];

  itReadsRobustly('MSM7', joined([0, 1, 2, 3].map((second) => epoch(second))));

  it('joins GPS, GLONASS and BeiDou time in one epoch, with no date unless one is given', async () => {
    const { records } = await readBytes(joined(epoch(0), epoch(1)));
    expect(records).toMatchObject([
      { gnssTimeMs: null, epoch: { timeOfDayS: 43_200 } },
      { epoch: { timeOfDayS: 43_201 } },
    ]);
    const [gps, glonass, beidou] = records[0].epoch.signals;
    expect([gps.satellite, glonass.glonassChannel, beidou.code, gps.cn0DbHz]).toEqual(['G05', 1, '2I', 45.5]);
    expect(gps.pseudorangeM).toBeCloseTo(70.5 * 299_792.458, 4);
    expect(gps.carrierPhaseCycles).toBeCloseTo(70.5 * 1_575_420, 4);
    expect(gps.dopplerHz).toBeCloseTo(525.5, 1);
    expect((await readBytes(joined(epoch(0)), { date: Date.UTC(2024, 8, 11) })).records[0].gnssTimeMs).toBe(noonMs);
  });

  it('keeps an epoch together in a recording from before the last leap second', async () => {
    const { epochs } = await readBytes(joined(epoch(0, 16), epoch(1, 16)));
    expect(epochs.map(({ signals }) => signals.length)).toEqual([3, 3]);
  });

  it('takes the week from an ephemeris', async () => {
    const ephemeris = rtcm(1019, [
      [6, 5],
      [10, 2331],
      [260, 0],
      [16, 388_800 / 16],
      [184, 0],
    ]);
    const { records } = await readBytes(joined(ephemeris, epoch(0)));
    expect(records).toMatchObject([{ navigation: { ephemeris: { satellite: 'G05' } } }, { gnssTimeMs: noonMs }]);
  });

  it('learns that a constellation comes at a lower rate', async () => {
    const log = Array.from({ length: 10 }, (_, second) =>
      epoch(second).filter((_, index) => index !== 1 || second % 3 === 0),
    );
    const { epochs } = await readBytes(joined(log));
    expect(epochs.slice(6).map(({ signalsPartial }) => signalsPartial)).toEqual([false, true, true, false]);
  });
});

describe('SBF', () => {
  const pvt = (towS, mode) =>
    sbf(
      4007,
      towS,
      struct(82, { u1_0: mode, f8_2: 0.5, f8_10: -0.25, f8_18: 100, f4_26: 40, f4_38: 2, f8_46: 0.25, u1_60: 21 }),
    );
  const rfStatus = (towS, mode) => sbf(4092, towS, struct(6, { u1_0: 1, u1_1: 8, u1_2: 1 }), struct(8, { u1_6: mode }));

  itReadsRobustly(
    'SBF',
    joined([0, 1, 2].map((second) => [...sbfMeasurements(noonTowS + second), pvt(noonTowS + second, 1)])),
  );

  it('joins measurements, their extras and the solution', async () => {
    const { records } = await readBytes(
      joined(sbfMeasurements(noonTowS), pvt(noonTowS, 4), sbfMeasurements(noonTowS + 1, 1)),
    );
    expect(records.map(({ gnssTimeMs, epoch }) => [gnssTimeMs - noonMs, epoch.clockReset])).toEqual([
      [0, false],
      [1000, true],
    ]);
    expect(records[0].epoch).toMatchObject({
      fix: { altitudeM: 60, mode: 'rtkFixed', velDownMps: -2, satellites: 21 },
      clockBiasS: 0.000_25,
      signals: [
        {
          satellite: 'G07',
          code: '1C',
          pseudorangeM: 21_474_837.48,
          dopplerHz: 1540,
          cn0DbHz: 45.125,
          multipathCorrectionM: -0.12,
          codeVarianceM2: 0.04,
          carrierVarianceCycles2: 9e-6,
          carrierMultipathCorrectionCycles: 0.125,
        },
        { code: '2W', pseudorangeM: 21_474_835.48, dopplerHz: expect.closeTo(1200, 6), cn0DbHz: 30 },
      ],
    });
  });

  it.each([
    [1, 'clear'],
    [2, 'mitigated'],
    [8, 'indicated'],
  ])('maps RF mode %i to %s', async (mode, jamming) => {
    const [epoch] = (await readBytes(joined(pvt(noonTowS, 0), rfStatus(noonTowS, mode)))).epochs;
    expect(epoch).toMatchObject({ fixLost: true, health: { jamming, spoofing: 'indicated' } });
  });

  it.each([
    [0b110, false],
    [0b010, true],
  ])('compares the authentic satellites %i with the active ones', async (authentic, failed) => {
    const [epoch] = (await readBytes(sbf(4245, noonTowS, struct(38, { u2_0: 6, u4_6: 0b110, u4_14: authentic }))))
      .epochs;
    expect(epoch.health.authenticationFailed).toBe(failed);
  });
});

it('reads a Meas3 reference epoch, and the differences from it', async () => {
  const lowFirst = (...fields) => bitFields(fields.toReversed()).reverse();
  const ranges = (second, ...body) => sbf(4109, noonTowS + 2 + second, struct(6, { u1_2: 1, u1_4: 0x58 }), ...body);
  const reference = ranges(
    0,
    lowFirst([3, 1], [5, 0], [8, 1 << 6]),
    // G07 at 21,000 km and 44 dB-Hz, receding at 64 m/s, and 2 m further on L2C at 40 dB-Hz.
    lowFirst([1, 1], [18, 2 ** 17], [1, 0], [3, 1], [5, 20], [4, 1], [32, 2e9], [16, 1000]),
    lowFirst([1, 1], [16, 2 ** 15], [15, 12_000], [3, 1], [5, 16]),
  );
  const difference = ranges(
    1,
    Buffer.of(0),
    lowFirst([2, 2], [2, 2], [14, 8692], [14, 8192]),
    lowFirst([2, 2], [12, 2048], [2, 2], [8, 128]),
  );
  const doppler = sbf(4111, noonTowS + 3, struct(2), lowFirst([2, 2], [1, 0], [13, 500]), Buffer.of(0));
  const { epochs } = await readBytes(joined(difference, reference, difference, doppler));
  const values = epochs.map(({ signals }) =>
    signals.map(({ code, pseudorangeM, cn0DbHz }) => `${code} ${pseudorangeM.toFixed(3)} ${cn0DbHz}`),
  );
  expect(values).toEqual([
    ['1C 21000000.000 44', '2L 21000002.000 40'],
    ['1C 21000064.500 45', '2L 21000066.500 40'],
  ]);
  expect(epochs[1].signals[0].dopplerHz).toBeCloseTo(-64.5 / 0.190294, 2);
});
